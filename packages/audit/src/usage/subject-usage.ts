import { objectsToYaml } from "@rolegraph/manifests";
import { count, type Policy, type RbacObject, signedIn, signedInTo, subjectOfUser, unique } from "@rolegraph/rbac";
import type { LogSummary, Usage, Used } from "./log.ts";
import { type UnloggedPermission, unloggedPermissionsOf } from "./unlogged-permissions.ts";
import { actorsOf, loggedGroups, rolesForUsage, usedThrough } from "./used.ts";

export interface SubjectUsage {
  readonly used: readonly Used[];
  /** The groups that were given, and those that the log has for the user. */
  readonly groups: readonly string[];
  /** Permissions that leave no event, and so stay in the roles. */
  readonly kept: readonly UnloggedPermission[];
  readonly requests: number;
  readonly denied: number;
  /** Roles and bindings that allow what was used. Absent if it takes none. */
  readonly yaml?: string;
  readonly objects: readonly RbacObject[];
}

/** They never allow more than the group has. */
function rolesForGroup(policy: Policy, usage: Usage, name: string): RbacObject[] {
  const [identity, members] = [signedIn(undefined, [name]), actorsOf(usage, undefined, [name])];
  const used = members.flatMap((actor) => actor.used);
  const kept = used.length > 0 ? unloggedPermissionsOf(policy, identity, members, usage) : [];
  return rolesForUsage(policy, { kind: "Group", name }, usedThrough(policy, identity, used), kept);
}

export function usageOf(
  policy: Policy,
  usage: Usage,
  { user, group = [] }: { user?: string; group?: readonly string[] },
): SubjectUsage {
  const actors = actorsOf(usage, user, group);
  const used = actors.flatMap((actor) => actor.used);
  const groups = unique([...group, ...loggedGroups(usage, user)]);
  const kept = used.length > 0 ? unloggedPermissionsOf(policy, signedInTo(policy, user, groups), actors, usage) : [];
  const objects =
    user === undefined
      ? group.flatMap((name) => rolesForGroup(policy, usage, name))
      : rolesForUsage(policy, subjectOfUser(user), used, kept);
  return {
    used,
    groups,
    kept,
    requests: actors.reduce((sum, each) => sum + each.allowed, 0),
    denied: actors.reduce((sum, each) => sum + each.denied, 0),
    objects,
    yaml: objects.length > 0 ? objectsToYaml(objects) : undefined,
  };
}

/** What the log covers, and that anything rarer is not in it. */
export function periodOf({ from, to, requests, skipped, ignored, cutOff, lacksReads }: LogSummary): string {
  const time = (stamp: string): string => `${stamp.slice(0, 16).replace("T", " ")} UTC`;
  const period = from && to ? ` from ${time(from)} to ${time(to)}` : "";
  return [
    `The log holds ${count(requests, "request")}${period}.`,
    lacksReads && "None of them is a read.",
    ignored && `Ignored: ${count(ignored, "record")} of other logs.`,
    skipped > 0 && `It is partial: ${count(skipped, "record")} could not be used.`,
    cutOff && "The export is cut off.",
  ]
    .filter(Boolean)
    .join(" ");
}
