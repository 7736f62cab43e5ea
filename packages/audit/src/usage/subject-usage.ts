import { objectsToYaml } from "@rolegraph/manifests";
import { count, subjectOfIdentity, type Policy } from "@rolegraph/rbac";
import type { Usage, Used } from "./log.ts";
import { actorsOf, rolesForUsage } from "./used.ts";

export interface SubjectUsage {
  readonly used: readonly Used[];
  readonly requests: number;
  readonly denied: number;
  /** Roles and bindings that allow what was used. Absent if it takes none. */
  readonly yaml?: string;
}

export function usageOf(
  policy: Policy,
  usage: Usage,
  { user, group = [] }: { user?: string; group?: readonly string[] },
): SubjectUsage {
  const actors = actorsOf(usage, user, group);
  const used = actors.flatMap((actor) => actor.used);
  const objects = rolesForUsage(policy, subjectOfIdentity({ user, groups: group }), used);
  return {
    used,
    requests: used.reduce((sum, each) => sum + each.count, 0),
    denied: actors.reduce((sum, each) => sum + each.denied, 0),
    yaml: objects.length > 0 ? objectsToYaml(objects) : undefined,
  };
}

/** What the log covers, and that anything rarer is not in it. */
export function periodOf({ from, to, requests, skipped }: Usage): string {
  const time = (stamp: string): string => `${stamp.slice(0, 16).replace("T", " ")} UTC`;
  const period = from && to ? ` from ${time(from)} to ${time(to)}` : "";
  return `The log holds ${count(requests, "request")}${period}.${skipped > 0 ? ` It is partial: ${count(skipped, "line")} could not be used.` : ""}`;
}
