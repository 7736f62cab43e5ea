import {
  allPaths,
  cutsOf,
  describePath,
  entryOfPath,
  type Path,
  pathsOf,
  pathStandings,
  TARGETS,
  withoutDefaultPaths,
} from "@rolegraph/audit";
import { formatRef, groupBy, memoize } from "@rolegraph/rbac";
import { auditPage, auditParams, sift } from "../params/audit.ts";
import { filtering, matcher, optional, optionalIdentity, pageOf } from "../params/common.ts";
import { checkNames } from "../params/lookup.ts";
import { OBJECT_LISTS, question } from "../question.ts";

const byTarget = memoize((paths: readonly Path[]) => groupBy(paths, ({ target }) => target));
const cuts = memoize(cutsOf);

export const escalations = question({
  summary:
    "The shortest chain from each subject to cluster-admin and to each other target. With a user or group, that subject's alone.",
  params: { ...auditParams, target: optional },
  refinements: filtering,
  cost: "slow",
  dependsOn: { lists: OBJECT_LISTS },
  answer: (t) =>
    t.object({
      ...auditPage(t, t.escalation),
      /** How many subjects reach each target, before `target` narrows them. */
      targets: t.list(t.object({ name: t.text, title: t.text, count: t.number })),
      /** The bindings whose removal leaves the most subjects without a path to cluster-admin, of those that `q` keeps. */
      cuts: t.list(t.object({ binding: t.ref, paths: t.number })),
    }),
  handler({ policy }, params) {
    const { target, q } = params;
    checkNames(
      target === undefined ? [] : [target],
      Object.keys(TARGETS).map((name) => ({ name })),
      "target",
    );
    const identity = optionalIdentity(policy, params);
    const all = identity ? pathsOf(policy, identity) : allPaths(policy);
    const wanted = params.builtIn ? all : withoutDefaultPaths(all);
    const { fresh, tally } = sift(wanted, params, pathStandings, entryOfPath);
    const matches = matcher(q);
    const found = q === undefined ? fresh : fresh.filter(({ subject }) => matches(formatRef(subject)));
    const to = (name: string): readonly Path[] => byTarget(found).get(name) ?? [];
    const targets = Object.entries(TARGETS).map(([name, { title }]) => ({ name, title, count: to(name).length }));
    return {
      ...pageOf(target === undefined ? found : to(target), params, (path) => describePath(policy, path)),
      targets: targets.filter(({ count }) => count > 0),
      cuts: cuts(q === undefined ? wanted : found),
      builtIn: all.length - withoutDefaultPaths(all).length,
      ...tally,
    };
  },
});
