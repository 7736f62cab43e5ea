import { formatRef, gapOver, getOrCreate, type Subject } from "@rolegraph/rbac";
import { accountExists, accountOf, areAlike, idleAccountsIn, isBoundByName } from "../../accounts.ts";
import { boundAccount, deployment, documents } from "../examples.ts";
import { isUnbuilt } from "../from-problems.ts";
import type { LintRule } from "../rule.ts";

export const workloadAccountMissing: LintRule = {
  name: "workload-account-missing",
  finds:
    "A workload whose service account is not there, so that no pod is created. In manifests the account may be defined elsewhere, so it is reported only beside a bound account that no workload uses.",
  bad: documents(boundAccount("shop-manager"), deployment("web", "web-manager")),
  good: documents(boundAccount("shop-manager"), deployment("web", "shop-manager")),
  *check(policy) {
    const { workloads, fromCluster } = policy.snapshot;
    const idleIn = new Map<string, Subject[]>();
    for (const object of workloads) {
      const [account, { namespace }] = [accountOf(object), object];
      if (accountExists(policy, account) || gapOver(policy, "serviceaccounts", namespace)) continue;
      const isUnbound = !isBoundByName(policy, account);
      const idle = isUnbound ? getOrCreate(idleIn, namespace, () => idleAccountsIn(policy, namespace)) : [];
      const alike = idle.find(({ name }) => areAlike(name, account.name) || areAlike(name, object.name));
      const meant = alike ?? (idle.length === 1 ? idle[0] : undefined);
      if (!meant && !fromCluster) continue;
      const hint = meant
        ? ` ${formatRef(meant)} is bound, and no workload uses it. Did you mean serviceAccountName: ${meant.name}?`
        : "";
      yield {
        object,
        severity: isUnbuilt(policy) ? "note" : "warning",
        message: `${formatRef(object)} runs as ${account.name}, which ${fromCluster ? "does not exist" : "is neither defined nor bound here"}. Without that account no pod is created.${hint}`,
      };
    }
  },
};
