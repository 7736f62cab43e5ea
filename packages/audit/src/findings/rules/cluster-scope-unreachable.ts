import {
  decide,
  formatRef,
  gapOver,
  identityOf,
  joinWords,
  memoize,
  plainRulesOf,
  type Policy,
  type PolicyRule,
  qualifiedName,
  type Request,
  type Role,
  roleBindingScope,
  splitResource,
  type Subject,
  unique,
  verdictOf,
} from "@rolegraph/rbac";
import { bindingOf, documents, roleWith } from "../examples.ts";
import { type LintRule, ownRoles } from "../rule.ts";

interface Unreachable {
  readonly name: string;
  readonly request: Request;
}

/** The resources and URLs of a rule on which a RoleBinding gives none of its verbs. */
function unreachableIn({ catalog }: Policy, rule: PolicyRule): Unreachable[] {
  const { apiGroups = [], resources = [], nonResourceURLs, resourceNames, verbs } = rule;
  const verb = verbs[0] ?? "";
  if (nonResourceURLs) return nonResourceURLs.map((path) => ({ name: path, request: { verb, path } }));
  return resources.flatMap((name) => {
    const target = splitResource(name);
    const groups = apiGroups.filter((group) => catalog.find(group, target.resource));
    const reaches = (group: string): boolean =>
      verbs
        .flatMap((each) => (each === "*" && name === "namespaces" ? "get" : each))
        .some((each) => roleBindingScope(catalog, { verb: each, group, ...target }) !== "none");
    return groups[0] === undefined || groups.some(reaches)
      ? []
      : { name, request: { verb, group: groups[0], ...target, name: resourceNames?.[0] } };
  });
}

/** A quick test that is true for every rule in which `unreachableIn` finds anything. */
function leavesNamespaces(
  { catalog }: Policy,
  { apiGroups = [], resources = [], nonResourceURLs }: PolicyRule,
): boolean {
  for (const name of resources)
    for (const group of apiGroups)
      if (
        catalog.isClusterScoped(group, name.includes("/") ? splitResource(name).resource : name) ||
        name === "namespaces"
      )
        return true;
  return nonResourceURLs !== undefined;
}

const candidatesIn = memoize((policy: Policy) =>
  ownRoles(policy).filter((role) => plainRulesOf(policy, role).some((rule) => leavesNamespaces(policy, rule))),
);

function isBoundClusterWide(policy: Policy, role: Role): boolean {
  return [...policy.graph.downstreamOf(role).keys()].some((each) =>
    policy.bindingsTo(each).some(({ namespace }) => namespace === undefined),
  );
}

/** Names a binding through which the first subject has the first of the lost permissions anyway. */
function heldElsewhere(
  policy: Policy,
  [subject, ...others]: readonly Subject[],
  [lost]: readonly Unreachable[],
): string {
  const [grant] = subject && lost ? decide(policy, identityOf(subject), lost.request).grants : [];
  if (!subject || !grant) return "";
  return `${qualifiedName(subject)} already has these permissions through ${formatRef(grant.binding)}${others.length > 0 ? ", and the other subjects have them too" : ""}.`;
}

const NODES = roleWith('apiGroups: [""], resources: [nodes], verbs: [list]');

export const clusterScopeUnreachable: LintRule = {
  name: "cluster-scope-unreachable",
  finds:
    "Cluster-scoped resources or URLs in a Role, or in a ClusterRole that only RoleBindings name. It is a note where the subjects have that access another way, or where the rest of a ClusterRole does work in a namespace.",
  bad: documents(NODES, bindingOf("kind: ClusterRole, name: reader", "kind: User, name: ann", "shop")),
  good: documents(NODES, bindingOf("kind: ClusterRole, name: reader", "kind: User, name: ann")),
  *check(policy) {
    for (const object of candidatesIn(policy.withoutBindings)) {
      const rules = plainRulesOf(policy, object);
      const lost = rules.map((rule) => unreachableIn(policy, rule));
      const first = lost.findIndex(({ length }) => length > 0);
      if (first < 0) continue;
      const bindings = policy.bindingsTo(object);
      const isCluster = object.kind === "ClusterRole";
      if (
        isCluster &&
        (bindings.length === 0 ||
          isBoundClusterWide(policy, object) ||
          gapOver(policy, "clusterrolebindings") ||
          gapOver(policy, "clusterroles"))
      )
        continue;

      const named = bindings.flatMap((binding) => binding.subjects);
      const subjects = named.map(identityOf);
      const lacking = lost
        .flat()
        .filter(
          ({ request }) => subjects.length === 0 || subjects.some((each) => verdictOf(policy, each, request) !== "yes"),
        );
      // Whether the subjects need another binding is not known while some of theirs are unread.
      const isNeeded = lacking.some(
        ({ request }) => subjects.length === 0 || subjects.some((each) => verdictOf(policy, each, request) === "no"),
      );
      const partlyWorks = rules.some((rule, index) => (rule.resources?.length ?? 0) > (lost[index]?.length ?? 0));
      const names = joinWords(unique((lacking.length > 0 ? lacking : lost.flat()).map(({ name }) => name)), 4);
      const line = object.selectors ? undefined : object.ruleLines?.[first];
      yield {
        object,
        source: object.source && line ? { ...object.source, line } : undefined,
        severity: !isNeeded || (isCluster && partlyWorks) ? "note" : "warning",
        message: `${isCluster ? "Only RoleBindings name this role, and they" : "A Role"} cannot give what lies outside namespaces: ${names}. ${lacking.length > 0 ? "That takes a ClusterRole and a ClusterRoleBinding." : heldElsewhere(policy, named, lost.flat())}`,
      };
    }
  },
};
