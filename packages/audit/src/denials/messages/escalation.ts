/** What the API server says to someone who writes a role or binding. */
import { RBAC_GROUP, ruleFor, type PolicyRule } from "@rolegraph/rbac";
import { FORBIDDEN, type Captures, type Message, type ParsedDenial } from "../message.ts";
import { either, inQuotes, maybe, nameIn, namesIn, regex, userIn, wording } from "../pattern.ts";

const EXPLANATION =
  "Whoever writes a role or binding must hold every permission that it gives, or hold escalate or bind.";
const FIELDS = ["Verbs", "APIGroups", "Resources", "ResourceNames", "NonResourceURLs"];
/** kubectl names the namespace of an object that it failed to patch. */
const PATCHED = maybe(
  wording`Namespace: ${inQuotes("namespace")}${regex(String.raw`\s(?:(?!Namespace: ")[^{}]){0,700}?`)}`,
);

/** Each rule has named fields with quoted words or, in Kubernetes 1.11, five bare lists. */
function rulesIn(text = ""): PolicyRule[] {
  return [...text.replaceAll("\n", "").matchAll(/\{[^{}]*\}/g)].map(([rule]) => {
    const bare = rule.startsWith("{[") ? [...rule.matchAll(/\[([^\]]*)\]/g)] : undefined;
    const [verbs = [], apiGroups, resources, resourceNames, nonResourceURLs] = FIELDS.map((field, index) => {
      if (bare) return bare[index]?.[1] ? bare[index][1].split(" ") : undefined;
      const list = new RegExp(String.raw`[{, ]${field}:\[([^\]]*)\]`).exec(rule)?.[1];
      return list === undefined ? undefined : namesIn(list);
    });
    return { apiGroups: apiGroups ?? (resources && [""]), resources, resourceNames, nonResourceURLs, verbs };
  });
}

function escalation({ type = "roles", user, rules, namespace }: Captures, groups: readonly string[]): ParsedDenial {
  const namespaced = !type.replaceAll("\n", "").includes("clusterrole");
  return {
    kind: "escalation",
    user: userIn(user),
    groups,
    rules: rulesIn(rules),
    namespaced,
    namespace: nameIn(namespace),
    explanation: EXPLANATION,
  };
}

export const ESCALATION_MESSAGES: readonly Message[] = [
  {
    pattern: wording`${PATCHED}${maybe(FORBIDDEN)}user ${inQuotes("user")} (groups=[${regex(String.raw`(?<groups>[^\]]{0,20000})`)}]) is attempting to grant RBAC permissions not currently held:${regex(String.raw`(?<rules>(?:(?:\s|\\n){0,200}\{\n?[AN][^{}]{0,20000}\})+)`)}`,
    hasQuotes: true,
    read: (found) => escalation(found, namesIn(found.groups)),
  },
  // Before Kubernetes 1.12.
  {
    pattern: wording`attempt to grant extra privileges: [${regex(String.raw`(?<rules>(?:[\w\s]{0,20}\{[^{}]{0,2000}\})+)`)}] user=&{${regex(String.raw`(?<user>[^ ]{1,300}) [^[]{0,300}\[(?<groups>[^\]]{0,20000})\]`)}`,
    read: (found) => escalation(found, found.groups?.split(/\s+/).filter(Boolean) ?? []),
  },
  {
    pattern: wording`must have cluster-admin privileges to use the aggregationRule`,
    read: () => ({
      kind: "hidden",
      explanation: "Writing a role with an aggregationRule takes escalate on ClusterRoles.",
      rules: [ruleFor({ verb: "escalate", group: RBAC_GROUP, resource: "clusterroles" })],
    }),
  },
  {
    pattern: wording`${maybe(wording`${regex(String.raw`\b[\w.]{0,11}[Bb]inding[\w.]{0,30}`)} ${inQuotes("binding")} is invalid: `)}roleRef: Invalid value: ${regex(String.raw`[^{}]{0,40}\{[^{}]{0,600}\}`)}: ${either(wording`cannot change roleRef`, wording`field is immutable`)}`,
    read: () => ({
      kind: "invalid",
      explanation:
        "A binding's roleRef cannot change, whoever writes it. Delete the binding first and apply it again, or use kubectl auth reconcile, which does both.",
    }),
  },
];
