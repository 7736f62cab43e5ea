/** Whose access a plan must leave alone, and whose nobody can be using. */
import { allowsSomeName, isUnlisted, memoize, type Policy, type Subject, userNameOf } from "@rolegraph/rbac";
import { workloadsOf } from "../accounts.ts";
import type { Permission } from "../risks/permission.ts";
import { mayExist } from "../risks/reachable-accounts.ts";
import { addOnOf } from "../triage/add-ons.ts";
import { gapsOfLog, type Usage } from "../usage/log.ts";
import { usageOf } from "../usage/subject-usage.ts";
import { actorsOf } from "../usage/used.ts";

/** An operator's account, one with a ClusterRole of its own, or one that an add-on or a workload has with a Role or cluster-wide. A tenant's account with `edit` is none. */
export const isAddOnIn = memoize((policy: Policy) =>
  memoize((subject: Subject): boolean => {
    if (subject.kind !== "ServiceAccount") return false;
    const workloads = workloadsOf(policy, subject);
    if (workloads.some(({ operators }) => operators)) return true;
    const held = [...(policy.bindingsOf(subject)?.values() ?? [])].flat();
    // Its workload may not have been read, or may run outside the cluster.
    const hasClusterRole = held.some(({ binding, role }) => binding.namespace === undefined && role && !role.builtIn);
    if (hasClusterRole && mayExist(policy, subject)) return true;
    const isWide = held.some(({ binding, role }) => binding.namespace === undefined || !role?.builtIn);
    return isWide && (workloads.length > 0 || addOnOf(policy, subject) !== undefined);
  }),
);

/** Why nobody can be using the subject's access, if that is so. */
export function whyDead(policy: Policy, subject: Subject): string | undefined {
  if (subject.kind === "ServiceAccount" && !mayExist(policy, subject)) return "does not exist";
  return isUnlisted(policy, subject) ? "is in no member list" : undefined;
}

/** Only a log that is whole, and in which the account is active, can show that. */
export function isUnused(policy: Policy, log: Usage, account: Subject, wanted: Permission): boolean {
  const user = userNameOf(account);
  const actors = actorsOf(log, user, []);
  if (gapsOfLog(log).length > 0 || !actors.some(({ allowed }) => allowed > 0)) return false;
  const seen = actors.flatMap(({ used, doubtful }) => [...used, ...doubtful]).map(({ request }) => request);
  const kept = usageOf(policy, log, { user }).kept.flatMap(({ rules }) => rules);
  return wanted.every(
    (request) =>
      !kept.some((rule) => allowsSomeName(rule, request)) &&
      !seen.some(
        (each) =>
          "resource" in each &&
          (["verb", "group", "resource", "subresource"] as const).every(
            (key) => (each[key] ?? "") === (request[key] ?? ""),
          ),
      ),
  );
}
