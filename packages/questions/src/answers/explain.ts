import { parseDenials, type Denial } from "@rolegraph/audit";
import { objectsToYaml } from "@rolegraph/manifests";
import {
  append,
  bindingsFor,
  denialHints,
  formatResource,
  generateRoles,
  getOrCreate,
  hidesIn,
  joinWords,
  requestsOf,
  ruleFor,
  signedIn,
  subjectOfUser,
  unique,
  verdictOf,
  type Gap,
  type Identity,
  type Policy,
  type PolicyRule,
} from "@rolegraph/rbac";
import { verdictIn, type State } from "@rolegraph/sources";
import * as z from "zod/mini";
import { identityParams, optional } from "../params/common.ts";
import { resolveRequest } from "../params/request.ts";
import { question, RBAC_LISTS, type Call } from "../question.ts";
import type { Schemas } from "../schemas.ts";

/** The requests of one denial that are looked at for near misses. */
const MAX_REQUESTS = 200;

const explained = (t: Schemas) =>
  t.object({
    ...{ text: t.text, kind: t.oneOf(["request", "escalation", "hidden", "other"]), explanation: t.maybeText },
    ...{ user: t.maybeText, namespace: t.maybeText, request: t.optional(t.request), rules: t.rules },
    /** Neither the message nor the parameters name the namespace. `namespace` is then the one for which `yaml` is written. */
    namespaceUnknown: t.flag,
    /** In this State, which may be newer than the message. Absent if the message leaves too much open. */
    verdict: t.optional(t.verdict),
    nearMisses: t.hints,
    /** What had to be assumed, or is still needed. */
    notes: t.texts,
  });

type Explained = z.output<ReturnType<typeof explained>>;

interface Hints {
  readonly user?: string;
  readonly group?: readonly string[];
  readonly namespace?: string;
  readonly owner?: string;
}

/** A controller writes the status of the kinds that it manages, and those are the owners of what it creates. */
function ownerRules(
  policy: Policy,
  identity: Identity,
  namespace: string | undefined,
  owner: string | undefined,
  notes: string[],
): PolicyRule[] {
  if (owner !== undefined)
    return [ruleFor(resolveRequest(policy, { verb: "update", resource: owner, subresource: "finalizers" }).request)];
  const held = bindingsFor(policy, identity, namespace).flatMap(({ role }) => (role ? policy.rulesOf(role) : []));
  const owners = held
    .flatMap(({ rule }) =>
      (rule.apiGroups ?? []).flatMap((group) =>
        (rule.resources ?? [])
          .filter((name) => name.endsWith("/status"))
          .map((name) => ({ group, resource: name.slice(0, -7) })),
      ),
    )
    .map((target) => ({ verb: "update", ...target, subresource: "finalizers", namespace }))
    .filter((request) => request.group.includes(".") && verdictOf(policy, identity, request) !== "yes");
  const names = unique(owners.map(({ group, resource }) => formatResource(group, resource)));
  notes.push(
    names.length === 1
      ? `The message does not name the owner. ${names.join()} was assumed, since the subject writes its status.`
      : `The message does not name the owner. Give the owner's resource${names.length > 0 ? `, such as ${joinWords(names, 3, "or")}` : ""}.`,
  );
  return names.length === 1 ? owners.slice(0, 1).map(ruleFor) : [];
}

function explainOne(state: State, denial: Denial, hints: Hints): Explained {
  const { policy } = state;
  const { text, kind, request, explanation } = denial;
  if (kind === "other") return { text, kind, explanation, rules: [], nearMisses: [], notes: [] };
  const notes: string[] = [];
  const user = denial.user ?? hints.user;
  const identity = signedIn(user, [...(denial.groups ?? []), ...(hints.group ?? [])]);
  let namespace = denial.namespace ?? (denial.namespaced ? hints.namespace : undefined);
  const namespaceUnknown = (denial.namespaced && namespace === undefined) || undefined;
  if (namespaceUnknown) {
    namespace = subjectOfUser(user ?? "").namespace ?? "default";
    notes.push(
      `The message names no namespace, so it was not judged. Give the namespace. Until then the roles are written for ${namespace}.`,
    );
  }
  const rules = denial.needsOwner
    ? ownerRules(policy, identity, namespace, hints.owner, notes)
    : (denial.rules ?? (request ? [ruleFor(request)] : []));
  if (user === undefined)
    notes.push("The message does not say who was refused. Name the user to get a role that allows the request.");
  if (user === undefined || rules.length === 0 || namespaceUnknown)
    return { text, kind, explanation, user, namespace, namespaceUnknown, rules, nearMisses: [], notes };

  const requests = request
    ? [request]
    : rules.flatMap((rule) => requestsOf(rule, namespace, MAX_REQUESTS)).slice(0, MAX_REQUESTS);
  const refused = requests.filter((each) => verdictIn(state, identity, each) !== "yes");
  const verdict = refused[0] ? verdictIn(state, identity, refused[0]) : "yes";
  if (verdict === "yes") notes.push("The request is allowed here. The message may be older, or from another cluster.");
  const misses = refused.slice(0, 10).flatMap((each) => denialHints(policy, identity, each));
  const nearMisses = [...new Map(misses.map((each) => [each.message, each])).values()];
  return { text, kind, explanation, user, namespace, request, rules, verdict, nearMisses, notes };
}

function affectsDenials(gap: Gap, _: Call, answer: { items: readonly Explained[] }): boolean {
  return answer.items.some(
    ({ kind, verdict = "unknown", namespace }) => kind !== "other" && verdict === "unknown" && hidesIn(gap, namespace),
  );
}

export const explain = question({
  summary:
    "Why the denials in `text` happened, and roles that allow what was refused. The other parameters fill in what a message leaves out.",
  params: { text: z.string(), ...identityParams, namespace: optional, owner: optional },
  cost: "quick",
  dependsOn: { lists: RBAC_LISTS, isAffectedBy: affectsDenials },
  // `yaml` has roles and bindings that would allow what is still refused.
  answer: (t) => t.object({ items: t.list(explained(t)), yaml: t.maybeText }),
  handler(state, { text, ...hints }) {
    const items = parseDenials(text).map((denial) => explainOne(state, denial, hints));
    const wanted = new Map<string, Map<string | undefined, PolicyRule[]>>();
    for (const { user, namespace, rules, verdict } of items) {
      if (user === undefined || verdict === "yes") continue;
      // Only a ClusterRoleBinding gives a URL.
      const scopes = getOrCreate(wanted, user, () => new Map<string | undefined, PolicyRule[]>());
      for (const rule of rules) append(scopes, rule.nonResourceURLs ? undefined : namespace, rule);
    }

    const objects = [...wanted].flatMap(([user, rules]) =>
      generateRoles(state.policy, subjectOfUser(user), rules, "access"),
    );
    return { items, yaml: objects.length > 0 ? objectsToYaml(objects) : undefined };
  },
});
