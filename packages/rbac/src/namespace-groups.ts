import { append, getOrCreate, memoize, unique } from "./collections.ts";
import { gapOver, isViewer } from "./gaps.ts";
import type { Identity } from "./identity.ts";
import type { ObjectRef, Role, RoleKind } from "./model.ts";
import type { Policy } from "./policy.ts";
import { keyOf, roleRefOf } from "./refs.ts";
import type { SubjectBinding } from "./subject-index.ts";

/** Namespaces in which RoleBindings give an identity the same permissions. */
export interface NamespaceGroup {
  readonly namespaces: readonly string[];
  /** The roles that are bound in the first of them. */
  readonly roles: readonly ObjectRef<RoleKind>[];
}

/** Beyond this many resources a role is compared by its rules as written, which may fold less but never wrongly. */
const MAX_TARGETS = 50_000;

const keyOfRole = memoize(keyOf);
const signatures = memoize((_: Policy) => ({
  ofRoles: new Map<Role | string | undefined, number>(),
  ids: new Map<string, number>(),
}));

/** The namespaces in which the identity is bound, folded by equal access, the largest fold first. */
export function namespaceGroupsOf(policy: Policy, identity: Identity): NamespaceGroup[] {
  const byNamespace = new Map<string, SubjectBinding[]>();
  for (const scopes of policy.bindingsByScope(identity)) {
    for (const [namespace, subjectBindings] of scopes) {
      if (namespace !== undefined)
        for (const subjectBinding of subjectBindings) append(byNamespace, namespace, subjectBinding);
    }
  }
  const { ofRoles, ids } = signatures(policy);
  const folds = new Map<number | string, { namespaces: string[]; roles: ObjectRef<RoleKind>[] }>();
  const hasGaps = policy.snapshot.gaps.length > 0 && !isViewer(policy, identity);
  for (const namespace of [...byNamespace.keys()].sort()) {
    const subjectBindings = byNamespace.get(namespace) ?? [];
    const unread = hasGaps && (gapOver(policy, "rolebindings", namespace) ?? subjectBindings.some(({ role }) => !role));
    const roles = (): Role[] => unique(subjectBindings.flatMap(({ role }) => role ?? []));
    // Most namespaces have one binding of a subject, and need no key built.
    const key = subjectBindings.length === 1 ? subjectBindings[0]?.role : roles().map(keyOfRole).sort().join("\n");
    const id = getOrCreate(ofRoles, key, () => getOrCreate(ids, signatureOf(policy, roles()), () => ids.size));
    const fold = getOrCreate(folds, unread ? namespace : id, () => ({
      namespaces: [],
      roles: [
        ...new Map(subjectBindings.map(({ binding }) => [keyOf(roleRefOf(binding)), roleRefOf(binding)])).values(),
      ],
    }));
    fold.namespaces.push(namespace);
  }
  return [...folds.values()].sort((a, b) => b.namespaces.length - a.namespaces.length);
}

/** Equal for sets of roles that give the same verbs on the same resources, however their rules are cut. */
function signatureOf(policy: Policy, roles: readonly Role[]): string {
  const rules = unique(roles.flatMap((role) => policy.rulesOf(role))).map(({ rule }) => rule);
  const size = rules.reduce((sum, rule) => sum + (rule.apiGroups?.length ?? 0) * (rule.resources?.length ?? 0), 0);
  if (size > MAX_TARGETS) return JSON.stringify(rules);
  const verbs = new Map<string, string[]>();
  for (const { apiGroups = [], resources = [], resourceNames = [], verbs: given } of rules) {
    const names = resourceNames.length > 0 ? JSON.stringify(resourceNames.toSorted()) : "";
    for (const group of apiGroups) {
      for (const resource of resources) {
        const key = JSON.stringify([group, resource]) + names;
        verbs.set(key, [...(verbs.get(key) ?? []), ...given]);
      }
    }
  }
  return [...verbs]
    .map(([key, given]) => key + JSON.stringify(unique(given).sort()))
    .sort()
    .join();
}
