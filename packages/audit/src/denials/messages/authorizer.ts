/** What the API server, the kubelet and client-go say of a request that was not authorized. */
import { joinResource, joinWords, namespaceOf, type Request, splitResource } from "@rolegraph/rbac";
import { type Captures, type Message, type ParsedDenial, splitType } from "../message.ts";
import {
  bareWord,
  either,
  inQuotes,
  maybe,
  nameIn,
  namesIn,
  type Pattern,
  regex,
  userIn,
  wording,
} from "../pattern.ts";

const USER = wording`${regex("[Uu]")}ser ${inQuotes("user")}`;
const SCOPE = either(
  wording` in ${either(wording`the namespace`, wording`project`)} ${inQuotes("namespace")}`,
  wording` at the cluster scope`,
  wording` in the cluster`,
);
/** Up to the end of the line, or of the log's field that holds the message. */
const REST = regex(String.raw`(?:(?!"[,}]|"$|" \w+=|\\n)[^\n]){0,300}`);
const ABSENT_ROLE = wording`${regex(String.raw`[\w.\n]{1,60}`)} ${regex(String.raw`"[^"]{1,300}"`)} not found`;
const named = (name: string, { source }: Pattern): Pattern => regex(`(?<${name}>${source})`);

/** Each authorizer may add its reason to the message. */
const REASON = maybe(
  wording`: ${either(
    wording`RBAC: ${maybe(wording`[`)}${ABSENT_ROLE}${regex(`(?:${wording`, ${ABSENT_ROLE}`.source}){0,50}`)}${maybe(wording`]`)}`,
    named("warden", wording`GKE${maybe(wording` `)}${either(wording`Warden`, wording`Autopilot`)} authz${REST}`),
    wording`${either(wording`requires one of`, wording`Required`)} ${regex(String.raw`\[?(?<iam>(?:"[^"]{1,200}"[,\s]{0,4}){1,10}?)\]?`)} permission${maybe(wording`(s)`)}`,
    named("azure", wording`User does not have access to the resource in Azure`),
    named("node", wording`${either(wording`no relationship found between node`, wording`can only `)}${REST}`),
  )}`,
);

function refused(captures: Captures, request: Request): ParsedDenial {
  const { iam, warden, azure, node } = captures;
  const user = userIn(captures.user);
  if (warden !== undefined)
    return { kind: "other", user, explanation: "GKE Warden refused the request. No role can lift that refusal." };
  if (node !== undefined)
    return {
      kind: "other",
      user,
      explanation:
        "The Node authorizer refused the request: a kubelet may use only what belongs to its own node and pods.",
    };
  const cloud = iam
    ? `The Cloud IAM permission ${joinWords(namesIn(iam), 4, "or")}`
    : azure && "An Azure role assignment";
  const explanation = cloud && `${cloud} is a second way in: either that or an RBAC rule allows the request.`;
  return { kind: "request", user, namespace: namespaceOf(request), request, explanation };
}

function refusedOn(captures: Captures, target: ReturnType<typeof splitType>): ParsedDenial {
  const [verb = "", namespace] = [nameIn(captures.verb), nameIn(captures.namespace)];
  // A POST carries no name, whatever the object is called.
  const name = verb === "create" && !target.subresource ? undefined : userIn(captures.name);
  return refused(captures, { verb, ...target, name, namespace });
}

/** kube-rbac-proxy words its refusals as the kubelet does. It names neither the API group, the namespace nor the URL. */
function refusedByProxy(found: Captures): ParsedDenial {
  const [verb = "", resource, subresource] = [found.verb, found.resource, found.subresources].map(nameIn);
  const denial = { kind: "request", user: userIn(found.user), isOfProxy: true } as const;
  if (resource === undefined)
    return {
      ...denial,
      request: { verb, path: "/metrics" },
      explanation:
        "kube-rbac-proxy asked whether the user may request a URL. The message does not name the URL, so the usual one, /metrics, was assumed.",
    };
  return {
    ...denial,
    request: { verb, group: "", resource, subresource: subresource || undefined },
    scopeUnknown: true,
    explanation:
      "kube-rbac-proxy asked for this permission, which the resourceAttributes of its configuration name. No API has to serve the resource.",
  };
}

const VERBS_OF_METHODS = new Map(Object.entries({ post: "create", put: "update" }));

export const AUTHORIZER_MESSAGES: readonly Message[] = [
  {
    pattern: wording`${USER} cannot ${bareWord("verb")} resource ${inQuotes("resource")} in API group ${inQuotes("group")}${SCOPE}${REASON}`,
    hasQuotes: true,
    read: (found) =>
      refusedOn(found, { group: nameIn(found.group) ?? "", ...splitResource(nameIn(found.resource) ?? "") }),
  },
  {
    pattern: wording`${USER} cannot ${either(wording`${bareWord("verb")} path`, wording`${inQuotes("method")} on`)} ${inQuotes("path")}${REASON}`,
    hasQuotes: true,
    read: (found) => refused(found, { verb: nameIn(found.verb ?? found.method) ?? "", path: nameIn(found.path) ?? "" }),
  },
  // Before Kubernetes 1.12, and OpenShift 3.
  {
    pattern: wording`${USER} cannot ${bareWord("verb")} ${maybe(wording`all `)}${bareWord("resource")}${SCOPE}${REASON}`,
    hasQuotes: true,
    read: (found) => refusedOn(found, splitType(nameIn(found.resource))),
  },
  {
    pattern: wording`Forbidden (user=${regex("(?<user>[^=]{1,300}|.{1,300}?)")}, verb=${bareWord("verb")}, resource=${maybe(bareWord("resource"))}, subresource${maybe(wording`(s)`)}=${regex(String.raw`(?<subresources>[\w\s/.[\]-]{0,260})`)})`,
    read({ user, verb, resource, subresources = "" }: Captures): ParsedDenial {
      if (nameIn(resource) !== "nodes") return refusedByProxy({ user, verb, resource, subresources });
      const names = subresources.replace(/[[\]]/g, "").replace(/\s(?!(?:\n?p\n?r\n?o\n?x\n?y)\s*$)/g, "");
      const [request, ...alternatives] = names
        .trim()
        .split(/\s+/)
        .map((name) => ({
          verb: nameIn(verb) ?? "",
          group: "",
          resource: nameIn(resource) ?? "",
          subresource: name || undefined,
        }));
      const others = joinWords(alternatives.map(joinResource), 3, "or");
      const explanation = `The kubelet, or a proxy that asks the API server in the same way, refused the request.${others && ` ${others} would do too, and gives far more.`}`;
      return { kind: "request", user: userIn(user), request, alternatives, explanation };
    },
  },
  {
    pattern: wording`Failed to watch${regex(String.raw`(?:(?!Failed)[^()]){1,200}?`)}unknown (get ${bareWord("resource")})`,
    read: ({ resource }) => ({
      kind: "hidden",
      request: { verb: "watch", ...splitType(nameIn(resource)) },
      scopeUnknown: true,
      explanation:
        'This is how client-go logs a refused watch. "get" is the HTTP method; the verb that RBAC checks is watch.',
    }),
  },
  {
    pattern: wording`the server does not allow access to the requested resource (${bareWord("method")} ${bareWord("resource")}${maybe(wording` ${bareWord("object")}`)})`,
    read(found: Captures): ParsedDenial {
      const [method = "", name] = [nameIn(found.method), nameIn(found.object)];
      const verb = method === "get" && name === undefined ? "list" : (VERBS_OF_METHODS.get(method) ?? method);
      const request = { verb, ...splitType(nameIn(found.resource)), name: verb === "create" ? undefined : name };
      return {
        kind: "hidden",
        request,
        scopeUnknown: true,
        explanation: "This is how client-go logs a refusal whose body it could not read.",
      };
    },
  },
];
