import {
  formatRef,
  gapOver,
  groupBy,
  memoize,
  type Policy,
  qualifiedName,
  type Snapshot,
  type Subject,
  userNameOf,
  type Workload,
} from "@rolegraph/rbac";
import { accountExists, accountOf, areAlike, runsUnbound, workloadsByNamespace, workloadsOf } from "../../accounts.ts";
import { isDefaultObject } from "../../default-policy.ts";
import { bindingOf, documents, manifest } from "../examples.ts";
import { isUnbuilt } from "../from-problems.ts";
import { fixOf, type LintRule } from "../rule.ts";

const ACCOUNT = manifest("ServiceAccount", "name: app, namespace: shop");

/** Kubernetes makes these in kube-system for its own controllers, so no manifest defines them. */
const controllerAccounts = memoize(
  ({ bindings }: Snapshot) =>
    new Set(
      bindings.flatMap(({ subjects }) =>
        subjects.flatMap(({ name, namespace }) => (namespace === "kube-system" ? name : [])),
      ),
    ),
);

/** The namesakes that a binding could have meant. One that is bound cluster-wide is another installation's. */
function likely(policy: Policy, namesakes: readonly Subject[]): readonly Subject[] {
  if (namesakes.length > 10) return [];
  return namesakes.filter((each) => !policy.bindingsByScope({ user: userNameOf(each), groups: [] })[0]?.has(undefined));
}

/** A workload beside the absent account, whose own account has nearly that name and no binding. */
function strandedWorkload(policy: Policy, absent: Subject): Workload | undefined {
  if (workloadsOf(policy, absent).length > 0) return undefined;
  const isStranded = (each: Workload): boolean =>
    areAlike(each.serviceAccount, absent.name) && accountExists(policy, accountOf(each)) && runsUnbound(policy, each);
  return workloadsByNamespace(policy)
    .get(absent.namespace ?? "")
    ?.find(isStranded);
}

export const missingServiceAccount: LintRule = {
  name: "missing-service-account",
  finds:
    "A binding to a service account that is not there, with any namesake in another namespace, or a workload whose unbound account has nearly that name. In manifests, an account without either may be defined elsewhere, so that is a note.",
  bad: documents(
    ACCOUNT,
    bindingOf("kind: ClusterRole, name: view", "kind: ServiceAccount, name: app, namespace: default"),
  ),
  good: documents(
    ACCOUNT,
    bindingOf("kind: ClusterRole, name: view", "kind: ServiceAccount, name: app, namespace: shop"),
  ),
  *check(policy) {
    const { serviceAccounts, bindings, fromCluster } = policy.snapshot;
    // A slice leaves the accounts out.
    if (policy.snapshot.gaps.some(({ type }) => type === "slice")) return;
    const byName = groupBy(serviceAccounts, ({ name }) => name);
    for (const object of bindings) {
      if (isDefaultObject(policy, object)) continue;
      for (const [index, subject] of object.subjects.entries()) {
        if (
          subject.kind !== "ServiceAccount" ||
          accountExists(policy, subject) ||
          (!fromCluster &&
            subject.namespace === "kube-system" &&
            controllerAccounts(policy.defaults).has(subject.name)) ||
          gapOver(policy, "serviceaccounts", subject.namespace)
        )
          continue;
        const lead = `The ServiceAccount ${qualifiedName(subject)} ${fromCluster ? "does not exist" : "is not defined here"}. Whoever creates the account gets this access.`;
        const stranded = strandedWorkload(policy, subject);
        if (stranded) {
          const actual = qualifiedName(accountOf(stranded));
          yield {
            object,
            severity: isUnbuilt(policy) ? "note" : "warning",
            message: `${lead} ${formatRef(stranded)} runs as ${actual}, which no binding names.`,
            fix: fixOf(object, `Bind ${actual}`, {
              op: "replace",
              path: ["subjects", index, "name"],
              value: stranded.serviceAccount,
            }),
          };
          continue;
        }
        const namesakes = byName.get(subject.name) ?? [];
        const isListed = (each: Subject): boolean =>
          object.subjects.some(({ name, namespace }) => name === each.name && namespace === each.namespace);
        const [meant, ...others] = likely(
          policy,
          namesakes.filter(({ unplaced }) => !unplaced),
        ).filter((each) => !isListed(each));
        const namesake = meant ?? namesakes[0];
        const hint = namesakes.some(({ unplaced }) => unplaced)
          ? ` One of that name has no namespace: set the default namespace to ${subject.namespace ?? ""}.`
          : namesake
            ? ` There is a ${qualifiedName(namesake)}.`
            : "";
        const edit = { op: "replace", path: ["subjects", index, "namespace"], value: meant?.namespace } as const;
        yield {
          object,
          severity: fromCluster || meant ? "warning" : "note",
          message: lead + hint,
          fix: meant && others.length === 0 ? fixOf(object, `Bind ${qualifiedName(meant)}`, edit) : undefined,
        };
      }
    }
  },
};
