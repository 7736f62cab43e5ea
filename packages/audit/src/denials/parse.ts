/** Finds Kubernetes' refusals in any text: a terminal's output, an event, a JSON log. */
import { RBAC_GROUP, ruleFor, splitResource, type PolicyRule, type Request } from "@rolegraph/rbac";

export interface Denial {
  /** The message alone, without the log around it. Reading it again gives the same denial. */
  readonly text: string;
  /** `hidden`: admission refused the request for want of an RBAC permission. `other`: RBAC played no part. */
  readonly kind: "request" | "escalation" | "hidden" | "other";
  readonly user?: string;
  readonly groups?: readonly string[];
  readonly request?: Request;
  readonly rules?: readonly PolicyRule[];
  /** The permission is wanted in a namespace, whether or not the message names one. */
  readonly namespaced?: boolean;
  readonly namespace?: string;
  /** The permission is on the finalizers of an owner that the message does not name. */
  readonly needsOwner?: boolean;
  readonly explanation?: string;
}

type Groups = Readonly<Record<string, string | undefined>>;

const OBJECT = String.raw`(?:(?<type>[a-z][\w.-]{0,200})(?: "(?<name>[^"\n]{1,300})")? is )?[Ff]orbidden: `;
const USER = String.raw`[Uu]ser "(?<user>[^"\n]{1,300})"`;
const SCOPE = String.raw`(?: in (?:the namespace|project) "(?<namespace>[^"\n]{1,63})"| at the cluster scope)`;
const PATCHED = String.raw`(?:Namespace: "(?<namespace>[^"\n]{1,63})"\s(?:(?!Namespace: ")[^{}]){0,400}?)?`;

function splitType(type = ""): { group: string; resource: string; subresource?: string } {
  const { resource: dotted, subresource } = splitResource(type);
  const [resource = "", ...group] = dotted.split(".");
  return { group: group.join("."), resource, subresource };
}

function wordsOf(list = ""): string[] {
  return [...list.matchAll(/"([^"]*)"/g)].map(([, word = ""]) => word);
}

function rulesIn(text = ""): PolicyRule[] {
  return [...text.matchAll(/\{[^{}]*\}/g)].map(([rule]) => {
    const field = (name: string): string[] | undefined => {
      const list = new RegExp(String.raw`[{ ]${name}:\[([^\]]*)\]`).exec(rule)?.[1];
      return list === undefined ? undefined : wordsOf(list);
    };
    const [apiGroups, resources] = [field("APIGroups"), field("Resources")];
    const [resourceNames, nonResourceURLs] = [field("ResourceNames"), field("NonResourceURLs")];
    return { apiGroups, resources, resourceNames, nonResourceURLs, verbs: field("Verbs") ?? [] };
  });
}

function refused(
  { user, verb = "", name, namespace }: Groups,
  target: ReturnType<typeof splitType>,
): Omit<Denial, "text"> {
  // A POST carries no name, whatever the object is called.
  const named = verb === "create" && !target.subresource ? undefined : name;
  return { kind: "request", user, namespace, request: { verb, ...target, name: named, namespace } };
}

function hidden(explanation: string, request: Request, namespaced = true): Omit<Denial, "text"> {
  return { kind: "hidden", explanation, rules: [ruleFor(request)], namespaced };
}

const other = (pattern: string, explanation: string): [string, () => Omit<Denial, "text">] => [
  pattern,
  () => ({ kind: "other", explanation }),
];

/** Where two patterns take the same text, the earlier one has it. */
const PATTERNS: readonly (readonly [string, (groups: Groups) => Omit<Denial, "text">])[] = [
  other(
    String.raw`${OBJECT}User "system:node:[^\n]{0,400}?(?:no relationship found between node|can only access)`,
    "The Node authorizer refused the request: a kubelet may read only what its own pods use.",
  ),
  [
    String.raw`(?:${OBJECT})?${USER} cannot (?<verb>[\w:-]{1,60}) resource "(?<resource>[^"\n]{1,300})" in API group "(?<group>[^"\n]{0,253})"${SCOPE}`,
    (found) => refused(found, { group: found.group ?? "", ...splitResource(found.resource ?? "") }),
  ],
  [
    String.raw`(?:${OBJECT})?${USER} cannot (?<verb>\w{1,20}) path "(?<path>/[^"\n]{0,500})"`,
    ({ user, verb = "", path = "" }) => ({ kind: "request", user, request: { verb, path } }),
  ],
  [
    String.raw`(?:${OBJECT})?${USER} cannot (?<verb>\w{1,20}) (?<resource>[a-z][\w./-]{0,300})${SCOPE}`,
    (found) => refused(found, splitType(found.resource)),
  ],
  [
    String.raw`${PATCHED}(?:${OBJECT})?${USER} \(groups=\[(?<groups>[^\]]{0,5000})\]\) is attempting to grant RBAC permissions not currently held:(?<rules>(?:\s{0,200}\{(?:APIGroups|NonResourceURLs):[^{}]{0,5000}\})+)`,
    ({ type = "roles", user, groups, rules, namespace }) => ({
      kind: "escalation",
      user,
      groups: wordsOf(groups),
      rules: rulesIn(rules),
      namespaced: !type.startsWith("cluster"),
      namespace,
      explanation:
        "Whoever writes a role or binding must hold every permission that it gives, or hold escalate or bind.",
    }),
  ],
  [
    `(?:${OBJECT})?must have cluster-admin privileges to use the aggregationRule`,
    () =>
      hidden(
        "Writing a role with an aggregationRule takes escalate on ClusterRoles.",
        { verb: "escalate", group: RBAC_GROUP, resource: "clusterroles" },
        false,
      ),
  ],
  [
    String.raw`(?:Forbidden: )?you do not have permission to (?<change>set|update|change) (?:the )?(?:host|subdomain|certificate) fields?`,
    ({ change }) =>
      hidden("OpenShift lets only holders of routes/custom-host choose a route's host or certificate.", {
        verb: change === "set" ? "create" : "update",
        group: "route.openshift.io",
        resource: "routes",
        subresource: "custom-host",
      }),
  ],
  [
    `(?:${OBJECT})?cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on`,
    () => ({
      kind: "hidden",
      namespaced: true,
      needsOwner: true,
      explanation: "Setting blockOwnerDeletion takes update on the finalizers of the owner.",
    }),
  ],
  [
    `${OBJECT}cannot set an ownerRef on a resource you can't delete`,
    ({ type }) =>
      hidden("Changing an object's owners takes delete on that object.", { verb: "delete", ...splitType(type) }),
  ],
  other(
    `(?:${OBJECT})?violates PodSecurity`,
    "Pod Security admission refused the pod. Change the pod, or the namespace's pod-security labels.",
  ),
  other(`(?:${OBJECT})?(?:exceeded|failed) quota`, "A ResourceQuota refused the request."),
  other(
    String.raw`(?:${OBJECT})?admission webhook "[^"\n]{1,253}" denied the request`,
    "An admission webhook refused the request, after RBAC had allowed it.",
  ),
  other(
    String.raw`(?:${OBJECT})?ValidatingAdmissionPolicy '[^'\n]{1,253}'`,
    "An admission policy refused the request, after RBAC had allowed it.",
  ),
  other(
    `(?:${OBJECT})?unable to validate against any security context constraint`,
    "No OpenShift SCC that the pod's account may use admits the pod. Change the pod, or give use on an SCC that does.",
  ),
  other(
    String.raw`(?:${OBJECT})?unable to create new content in namespace \S{1,63} because it is being terminated`,
    "The namespace is being deleted.",
  ),
  other(
    String.raw`You must be logged in to the server|\(Unauthorized\)|: Unauthorized\b`,
    "The credentials were refused, before any permission was looked at.",
  ),
  other(
    String.raw`[a-z][\w.-]{0,200}(?: "[^"\n]{1,300}")? is forbidden: \w[^\n:"]{0,120}`,
    "This is not one of RBAC's messages. An admission plugin or another authorizer refused the request.",
  ),
];

const HINT =
  /orbidden|" cannot |not currently held|permission to|aggregationRule|blockOwnerDeletion|PodSecurity|quota|denied the request|AdmissionPolicy|security context|being terminated|logged in|Unauthorized/g;
/** How far a message reaches around its keyword. Only these stretches of a long log are searched. */
const [BEFORE, AFTER] = [900, 40_000];
const MAX_DENIALS = 500;

function unescape(text: string): string {
  return text
    .replace(/\\+(?:"|u0022)|&(?:quot|#34);|[“”]/g, '"')
    .replace(/\\+n/g, "\n")
    .replace(/\\+u0027|&#39;|’/g, "'");
}

/** Each distinct denial, in the order of the text. */
export function parseDenials(raw: string): Denial[] {
  const text = unescape(raw);
  const patterns = PATTERNS.map(([pattern, read]) => [new RegExp(pattern, "g"), read] as const);
  const denials = new Map<string, Denial>();
  let done = 0;
  for (const { index: at } of text.matchAll(HINT)) {
    if (at < done) continue;
    if (denials.size >= MAX_DENIALS) break;
    const start = Math.max(done, at - BEFORE);
    const stretch = text.slice(
      start,
      at + (text.slice(at, at + 6000).includes("not currently held") ? AFTER : BEFORE * 2),
    );
    for (const [pattern, read] of patterns) {
      let found: RegExpExecArray | null;
      pattern.lastIndex = 0;
      do found = pattern.exec(stretch);
      while (found && start + found.index + found[0].length <= at);
      if (!found || start + found.index > at) continue;
      denials.set(found[0], { text: found[0], ...read(found.groups ?? {}) });
      done = start + found.index + found[0].length;
      break;
    }
  }
  return [...denials.values()];
}
