import { loadDefaults } from "@rolegraph/defaults";
import { binding, role, snapshotOf } from "../../../rbac/src/testing/build.ts";
import { overlay, Policy, signedIn } from "@rolegraph/rbac";
import { describePath, pathsOf } from "../escalations/paths.ts";
import { describeRisk, groupRisks } from "../risks/risks.ts";
import { allSubjectRisks, isDefaultRisk } from "../risks/subject-risks.ts";

export * from "../../../rbac/src/testing/build.ts";

export const DEFAULTS = await loadDefaults();
export const overDefaults = (objects, extra = {}) =>
  new Policy(overlay(DEFAULTS, snapshotOf(objects, { resources: [], ...extra })), undefined, DEFAULTS);

/** Gives ann the rules cluster-wide, or in a namespace. */
export const everywhere = (...rules) => [role("given", rules), binding("given", "given", "ann")];
export const within = (namespace, ...rules) => [
  role(`${namespace}/local`, rules),
  binding(`${namespace}/local`, `${namespace}/local`, "ann"),
];

export function escalationsOf(objects, extra?) {
  const policy = overDefaults(objects, extra);
  return pathsOf(policy, signedIn("ann")).map((path) => describePath(policy, path));
}

export function risksIn(objects, extra?) {
  const policy = overDefaults(objects, extra);
  return groupRisks(allSubjectRisks(policy).filter((each) => !isDefaultRisk(policy, each))).map((members) =>
    describeRisk(policy, members),
  );
}
