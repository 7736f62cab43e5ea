/** Turns prescriptions into manifests. */
import { objectsToYaml, toYaml } from "@rolegraph/manifests";
import {
  append,
  generateRoles,
  getOrCreate,
  keyOf,
  type Policy,
  subjectOfUser,
  unique,
  userNameOf,
  type PolicyRule,
  type RbacObject,
  type Role,
  type Subject,
} from "@rolegraph/rbac";
import { capabilitiesOf } from "../risks/capability-index.ts";
import type { Prescription } from "./diagnose.ts";

/** The titles of the risks that a new role with these rules would bring. */
export function risksOfGrant(policy: Policy, rules: readonly PolicyRule[], namespace: string | undefined): string[] {
  const role: Role = { kind: "ClusterRole", name: "", rules };
  const found = capabilitiesOf(policy).ofRole(role, namespace);
  return unique(found.map(({ riskRule }) => riskRule.title));
}

/** The objects that remedies change, whole, and then new accounts, roles and bindings. */
export function manifestsFor(
  policy: Policy,
  prescriptions: readonly (Prescription & { readonly namespace: string | undefined })[],
): string | undefined {
  const changed = new Map<string, RbacObject>();
  const accounts = new Map<string, Subject>();
  const wanted = new Map<string, Map<string | undefined, PolicyRule[]>>();
  for (const { remedies, grant, namespace } of prescriptions) {
    for (const remedy of remedies) {
      remedy.edit?.(changed);
      if (typeof remedy.grantTo === "object") accounts.set(keyOf(remedy.grantTo), remedy.grantTo);
    }
    if (!grant) continue;
    const scopes = getOrCreate(wanted, userNameOf(grant.subject), () => new Map<string | undefined, PolicyRule[]>());
    // Only a ClusterRoleBinding gives a URL.
    for (const rule of grant.rules) append(scopes, rule.nonResourceURLs ? undefined : namespace, rule);
  }
  const generated = [...wanted].flatMap(([user, rules]) => generateRoles(policy, subjectOfUser(user), rules, "access"));
  const documents = [
    ...[...accounts.values()].map(({ kind, name, namespace }) =>
      toYaml({ apiVersion: "v1", kind, metadata: { name, namespace } }),
    ),
    ...[...changed.values(), ...generated].map((object) => objectsToYaml([object])),
  ];
  return documents.join("---\n") || undefined;
}
