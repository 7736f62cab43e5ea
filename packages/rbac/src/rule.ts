import { memoize } from "./collections.ts";
import type { PolicyRule } from "./model.ts";

export interface ResourceRequest {
  readonly verb: string;
  readonly group: string;
  readonly resource: string;
  readonly subresource?: string;
  readonly name?: string;
  readonly namespace?: string;
}

export interface UrlRequest {
  readonly verb: string;
  readonly path: string;
}

export type Request = ResourceRequest | UrlRequest;

export function isUrlRequest(request: Request): request is UrlRequest {
  return "path" in request;
}

/** The namespace whose RoleBindings count for a request, if any. */
export function namespaceOf(request: Request): string | undefined {
  return isUrlRequest(request) ? undefined : request.namespace || undefined;
}

/** Splits a rule's spelling, `pods/log`, at its first slash. */
export function splitResource(text: string): { resource: string; subresource?: string } {
  const slash = text.indexOf("/");
  if (slash < 0 || slash === text.length - 1) return { resource: text };
  return { resource: text.slice(0, slash), subresource: text.slice(slash + 1) };
}

export function joinResource({ resource, subresource }: { resource: string; subresource?: string }): string {
  return subresource ? `${resource}/${subresource}` : resource;
}

function hasOrStar(words: readonly string[], word: string): boolean {
  for (const each of words) if (each === word || each === "*") return true;
  return false;
}

export function matchesVerb(rule: PolicyRule, verb: string): boolean {
  return hasOrStar(rule.verbs, verb);
}

export function matchesGroup({ apiGroups = [] }: PolicyRule, group: string): boolean {
  return hasOrStar(apiGroups, group);
}

export function matchesResource(
  { resources = [] }: PolicyRule,
  target: { resource: string; subresource?: string },
): boolean {
  if (hasOrStar(resources, joinResource(target))) return true;
  return Boolean(target.subresource) && resources.includes(`*/${target.subresource ?? ""}`);
}

/** A request without a name has the name "". */
export function matchesName({ resourceNames }: PolicyRule, name = ""): boolean {
  return !resourceNames?.length || resourceNames.includes(name);
}

export function matchesUrl({ nonResourceURLs = [] }: PolicyRule, path: string): boolean {
  return nonResourceURLs.some((url) => url === path || (url.endsWith("*") && path.startsWith(trimStars(url))));
}

function trimStars(url: string): string {
  let end = url.length;
  while (url[end - 1] === "*") end--;
  return url.slice(0, end);
}

/** Whether the rule would allow the request if it had no `resourceNames`. */
export function allowsSomeName(rule: PolicyRule, request: Request): boolean {
  if (!matchesVerb(rule, request.verb)) return false;
  if (isUrlRequest(request)) return matchesUrl(rule, request.path);
  return matchesGroup(rule, request.group) && matchesResource(rule, request);
}

export function ruleAllows(rule: PolicyRule, request: Request): boolean {
  return allowsSomeName(rule, request) && (isUrlRequest(request) || matchesName(rule, request.name));
}

/** Equal for rules that the aggregation controller takes for the same: order counts, an absent list is an empty one. */
export const ruleKey = memoize((rule: PolicyRule): string =>
  JSON.stringify([
    rule.verbs,
    rule.apiGroups ?? [],
    rule.resources ?? [],
    rule.resourceNames ?? [],
    rule.nonResourceURLs ?? [],
  ]),
);

/** The rules of cluster-admin. */
export const EVERYTHING: readonly PolicyRule[] = [
  { apiGroups: ["*"], resources: ["*"], verbs: ["*"] },
  { nonResourceURLs: ["*"], verbs: ["*"] },
];

/** The narrowest rule that allows the request. */
export function ruleFor(request: Request): PolicyRule {
  const verbs = [request.verb];
  if (isUrlRequest(request)) return { nonResourceURLs: [request.path], verbs };
  const names = request.name ? { resourceNames: [request.name] } : {};
  return { apiGroups: [request.group], resources: [joinResource(request)], ...names, verbs };
}

/** The first requests that a rule spells out. */
export function requestsOf(rule: PolicyRule, namespace: string | undefined, limit: number): Request[] {
  const { apiGroups = [], resources = [], resourceNames = [undefined], nonResourceURLs, verbs } = rule;
  const cross = <A, B>(left: readonly A[], right: readonly B[]): (A & B)[] =>
    left.flatMap((a) => right.slice(0, limit).map((b) => ({ ...a, ...b }))).slice(0, limit);
  const asked = verbs.slice(0, limit).map((verb) => ({ verb }));
  if (nonResourceURLs)
    return cross(
      asked,
      nonResourceURLs.map((path) => ({ path })),
    );
  const targets = cross(
    cross(
      asked,
      apiGroups.map((group) => ({ group })),
    ),
    resources.map(splitResource),
  );
  return cross(
    targets,
    resourceNames.map((name) => ({ name, namespace })),
  );
}
