import {
  formatCommand,
  formatRef,
  identityOf,
  joinWords,
  verdictOf,
  type Subject,
  type Workload,
} from "@rolegraph/rbac";
import {
  accountExists,
  areAlike,
  gapOverWorkloads,
  isBoundByName,
  knownAccountsIn,
  workloadsOf,
} from "../../accounts.ts";
import { placeOf, type RefusedRequest, type Remedy } from "../diagnosis.ts";

function setAccount({ kind, name, namespace, derivedFrom }: Workload, account: string): string[] {
  // The account of a pod or a job cannot change, and an operator's deployment would be changed back.
  if (kind === "Pod" || kind === "Job" || derivedFrom !== undefined) return [];
  return [formatCommand("kubectl", "set", "serviceaccount", `${kind.toLowerCase()}/${name}`, account, "-n", namespace)];
}

/** The accounts beside `subject` that are allowed the request, and that no workload uses. */
function idleAccounts({ policy, subject, request }: RefusedRequest): Subject[] {
  if (gapOverWorkloads(policy, subject.namespace)) return [];
  return (knownAccountsIn(policy).get(subject.namespace) ?? []).filter(
    (account) =>
      workloadsOf(policy, account).length === 0 &&
      accountExists(policy, account) &&
      verdictOf(policy, identityOf(account), request) === "yes" &&
      verdictOf(policy, identityOf(account), { verb: "*", group: "*", resource: "*" }) !== "yes",
  );
}

/** A grant to `default` would reach every pod of the namespace that names no account. */
export function defaultAccountRemedy(refused: RefusedRequest): Remedy {
  const { policy, subject } = refused;
  const { namespace = "" } = subject;
  const [workloads, idle] = [workloadsOf(policy, subject), idleAccounts(refused)];
  const pairs = workloads.flatMap((workload) => idle.map((account) => ({ workload, account })));
  const pair =
    pairs.find(({ workload, account }) => areAlike(workload.name, account.name)) ??
    (pairs.length === 1 ? pairs[0] : undefined);
  const workload = pair?.workload ?? (workloads.length === 1 ? workloads[0] : undefined);
  const account = pair?.account ?? (idle.length === 1 ? idle[0] : undefined);
  const lead = workload
    ? `${formatRef(workload)} names no account of its own, so it runs as default.`
    : `The request came from a pod that names no account of its own, and so runs as default${workloads.length > 0 ? `: ${joinWords(workloads.map(formatRef), 4, "or")}` : ""}.`;
  let name = account?.name ?? workload?.name ?? "workload";
  while (
    !account &&
    knownAccountsIn(policy)
      .get(namespace)
      ?.some((each) => each.name === name)
  )
    name += "-own";
  const setting = `serviceAccountName: ${name} in ${workload ? `the pod spec of ${formatRef(workload)}` : "that pod's spec"}`;
  const common = {
    cause: "default-account",
    ...(workload && { ...placeOf(workload), commands: setAccount(workload, name) }),
  } as const;
  if (account) {
    const message = `${lead} ${formatRef(account)} is allowed the request, and no workload uses that account.`;
    return { ...common, message, fix: `Set ${setting}.`, grantTo: "nobody" };
  }
  return {
    ...common,
    message: `${lead} A grant to default would reach every such pod in ${namespace}.`,
    fix: `Create the account ${name} with the role below, and set ${setting}.`,
    grantTo: { kind: "ServiceAccount", name, namespace },
  };
}

/** Either account may be the one that was meant, so this only tells. */
export function otherAccount(refused: RefusedRequest): Remedy | undefined {
  const [workload] = workloadsOf(refused.policy, refused.subject);
  const [account] = workload && !isBoundByName(refused.policy, refused.subject) ? idleAccounts(refused) : [];
  if (!workload || !account) return undefined;
  return {
    cause: "other-account",
    message: `${formatRef(workload)} runs as ${workload.serviceAccount}, which no binding names. ${formatRef(account)} is allowed the request, and no workload uses that account.`,
    fix: `If the workload was meant to use that account, set serviceAccountName: ${account.name}. Otherwise apply the role below.`,
    ...placeOf(workload),
  };
}
