import {
  allBindingsFor,
  formatRef,
  keyOf,
  plainRulesOf,
  type Policy,
  type Subject,
  withoutImplicitGroups,
  type Workload,
} from "@rolegraph/rbac";
import { accountOf, gapOverWorkloads, workloadsOf } from "../../accounts.ts";
import { boundAccount, deployment, documents } from "../examples.ts";
import type { LintRule } from "../rule.ts";

const withAutomount = (value: boolean): string =>
  deployment("web", "web").replace("      containers", `      automountServiceAccountToken: ${value}\n$&`);

/** Admission checks `use` for a pod's account, which takes no token. A role that is not here may be such a one. */
function makesRequests(policy: Policy, account: Subject): boolean {
  return allBindingsFor(policy, withoutImplicitGroups(account)).some(
    ({ role }) => role && plainRulesOf(policy, role).some(({ verbs }) => verbs.some((verb) => verb !== "use")),
  );
}

export const tokenNotMounted: LintRule = {
  name: "token-not-mounted",
  finds:
    "A bound account none of whose workloads gets its token. The pod's `automountServiceAccountToken` wins over the account's, and a projected token counts.",
  bad: documents(boundAccount("web"), withAutomount(false)),
  good: documents(boundAccount("web"), withAutomount(true)),
  *check(policy) {
    const optedOut = new Set(policy.snapshot.serviceAccounts.filter(({ noToken }) => noToken).map(keyOf));
    const lacksToken = (workload: Workload): boolean =>
      !workload.ownToken &&
      (workload.noToken === true || (optedOut.size > 0 && optedOut.has(keyOf(accountOf(workload)))));
    for (const object of policy.snapshot.workloads.filter(lacksToken)) {
      const account = accountOf(object);
      const all = workloadsOf(policy, account);
      if (all[0] !== object || !all.every(lacksToken) || gapOverWorkloads(policy, object.namespace)) continue;
      if (!makesRequests(policy, account)) continue;
      yield {
        object,
        severity: "warning",
        message: `${formatRef(account)} is bound, and ${formatRef(object)} gets no token of it: the ${object.noToken ? "pod" : "account"} sets automountServiceAccountToken: false. Set that to true in the pod's spec, or remove the bindings if the pod makes no requests.`,
      };
    }
  },
};
