import { gapOver, groupBy, qualifiedName, userNameOf, type Policy, type Subject } from "@rolegraph/rbac";
import { accountExists } from "../../accounts.ts";
import { bindingOf, documents, manifest } from "../examples.ts";
import { fixOf, type LintRule } from "../rule.ts";

const ACCOUNT = manifest("ServiceAccount", "name: app, namespace: shop");

/** The namesakes that a binding could have meant. One that is bound cluster-wide is another installation's. */
function likely(policy: Policy, namesakes: readonly Subject[]): readonly Subject[] {
  if (namesakes.length > 10) return [];
  return namesakes.filter((each) => !policy.bindingsByScope({ user: userNameOf(each), groups: [] })[0]?.has(undefined));
}

export const missingServiceAccount: LintRule = {
  name: "missing-service-account",
  finds:
    "A binding to a service account that is not there, with any namesake in another namespace. In manifests, an account without a namesake may be defined elsewhere, so that is a note.",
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
    const byName = groupBy(serviceAccounts, ({ name }) => name);
    for (const object of bindings) {
      if (object.builtIn) continue;
      for (const [index, subject] of object.subjects.entries()) {
        if (
          subject.kind !== "ServiceAccount" ||
          accountExists(policy, subject) ||
          gapOver(policy, "serviceaccounts", subject.namespace)
        )
          continue;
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
          message: `The ServiceAccount ${qualifiedName(subject)} ${fromCluster ? "does not exist" : "is not defined here"}. Whoever creates the account gets this access.${hint}`,
          fix: meant && others.length === 0 ? fixOf(object, `Bind ${qualifiedName(meant)}`, edit) : undefined,
        };
      }
    }
  },
};
