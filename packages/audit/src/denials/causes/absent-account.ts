import { formatRef, gapOver, type Policy, type Subject } from "@rolegraph/rbac";
import { accountExists, workloadsOf } from "../../accounts.ts";
import { hookFaultOf } from "../../hooks.ts";
import { type Diagnosis, placeOf } from "../diagnosis.ts";

/** Why a pod found no service account. */
export function diagnoseAbsentAccount(policy: Policy, account: Subject): Diagnosis[] {
  for (const workload of workloadsOf(policy, account)) {
    const fault = hookFaultOf(policy, workload);
    if (fault) return [{ cause: "hook-order", ...fault, ...placeOf(workload) }];
  }
  if (gapOver(policy, "serviceaccounts", account.namespace)) return [];
  const [message, fix] = accountExists(policy, account)
    ? ["is here, so the pod came before the account", "Apply the account first. The pod's controller tries again."]
    : ["is not here", "Create the account, or correct serviceAccountName."];
  return [{ cause: "missing-account", message: `${formatRef(account)} ${message}.`, fix }];
}
