/** Turns prescriptions into manifests. */
import { manifestOf, objectsToYaml, privateMetadataOf, toYaml } from "@rolegraph/manifests";
import {
  append,
  formatCommand,
  generateRoles,
  getOrCreate,
  isRole,
  keyOf,
  type Policy,
  type PolicyRule,
  type RbacObject,
  type Role,
  type Subject,
  subjectOfUser,
  unique,
  userNameOf,
} from "@rolegraph/rbac";
import { capabilitiesOf } from "../risks/capability-index.ts";
import type { Prescription } from "./diagnose.ts";

/** The titles of the risks that a new role with these rules would bring. */
export function risksOfGrant(policy: Policy, rules: readonly PolicyRule[], namespace: string | undefined): string[] {
  const role: Role = { kind: "ClusterRole", name: "", rules };
  const found = capabilitiesOf(policy).ofRole(role, namespace);
  return unique(found.map(({ riskRule }) => riskRule.title));
}

function patchCommand(object: RbacObject): string {
  const { rules, subjects } = manifestOf(object);
  const patch = JSON.stringify({ metadata: { labels: object.labels }, rules, subjects });
  const scope = object.namespace === undefined ? [] : ["-n", object.namespace];
  return formatCommand(
    "kubectl",
    "patch",
    object.kind.toLowerCase(),
    ...scope,
    "--type=merge",
    "-p",
    patch,
    "--",
    object.name,
  );
}

/**
 * The objects that remedies change, whole, and then new accounts, roles and bindings. Where an object is not known whole,
 * applying it would remove the rest, so a command patches it instead.
 */
export function manifestsFor(
  policy: Policy,
  prescriptions: readonly (Prescription & { readonly namespace: string | undefined })[],
): { yaml: string | undefined; patches: string[]; objects: RbacObject[] } {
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
  const patches: string[] = [];
  const whole = [...changed.values()].flatMap((object) => {
    const original = isRole(object) ? policy.role(object.name, object.namespace) : policy.binding(object);
    const metadata = privateMetadataOf(original ?? object);
    if (metadata ?? !original) return { ...object, ...metadata };
    patches.push(patchCommand(object));
    return [];
  });
  const documents = [
    ...[...accounts.values()].map(({ kind, name, namespace }) =>
      toYaml({ apiVersion: "v1", kind, metadata: { name, namespace } }),
    ),
    ...[...whole, ...generated].map((object) => objectsToYaml([object])),
  ];
  return { yaml: documents.join("---\n") || undefined, patches, objects: [...changed.values(), ...generated] };
}
