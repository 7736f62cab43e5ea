import { formatRef } from "@rolegraph/rbac";
import { idleAccountsIn, runsUnbound, workloadsByNamespace } from "../../accounts.ts";
import { boundAccount, deployment, documents } from "../examples.ts";
import { isUnbuilt } from "../from-problems.ts";
import type { LintRule } from "../rule.ts";

export const workloadOmitsAccount: LintRule = {
  name: "workload-omits-account",
  finds:
    "A workload that names no service account, and so runs as `default`, beside a bound account that no workload uses. It is a warning if the account is named for the workload, and a note if they are only the sole such pair in their namespace.",
  bad: documents(boundAccount("web"), deployment("web")),
  good: documents(boundAccount("web"), deployment("web", "web")),
  *check(policy) {
    for (const [namespace, all] of workloadsByNamespace(policy)) {
      const workloads = all.filter((each) => each.serviceAccount === "default" && runsUnbound(policy, each));
      const idle = workloads.length > 0 ? idleAccountsIn(policy, namespace) : [];
      const byName = new Map(idle.map((account) => [account.name.replace(/-(?:sa|service-?account)$/, ""), account]));
      for (const object of workloads) {
        const namesake = byName.get(object.name);
        const account =
          namesake ??
          (workloads.length === 1 && idle.length === 1 && !policy.snapshot.fromCluster ? idle[0] : undefined);
        if (!account) continue;
        yield {
          object,
          severity: namesake && !isUnbuilt(policy) ? "warning" : "note",
          message: `${formatRef(object)} names no account, so it runs as default. ${formatRef(account)} is bound, and no workload uses it. To give the pods that access, set serviceAccountName: ${account.name}.`,
        };
      }
    }
  },
};
