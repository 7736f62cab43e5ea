import { closest, formatGap, formatRef, gapOver, type Policy, type Role } from "@rolegraph/rbac";
import { QuestionError } from "../question.ts";
import { optional, required } from "./common.ts";

/** A ClusterRole, or with a namespace a Role. */
export const roleParams = { role: required, namespace: optional };

export function findRole(policy: Policy, { role: name, namespace }: { role: string; namespace?: string }): Role {
  const role = policy.role(name, namespace);
  if (role) return role;
  const wanted = formatRef({ kind: namespace === undefined ? "ClusterRole" : "Role", name, namespace });
  const gap = gapOver(policy, namespace === undefined ? "clusterroles" : "roles", namespace);
  if (gap)
    throw new QuestionError(404, `${wanted} may exist, but ${formatGap(gap)}.`, "Ask for permission to list them.");
  const { roles } = policy.snapshot;
  const spelling = roles.some((each) => each.name === name)
    ? name
    : closest(
        name,
        roles.map((each) => each.name),
      );
  const meant = roles.find((each) => each.name === spelling);
  throw new QuestionError(
    404,
    `There is no ${wanted}.`,
    meant ? `Did you mean ${formatRef(meant)}?` : "Check the name in the list of roles.",
  );
}
