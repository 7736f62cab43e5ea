/**
 * An endless set of requests, and finitely many that stand for all of it. Rules tell values apart only by naming them, so the
 * values that a rule names, and one that it does not, are all that need trying.
 */
import type { Catalog } from "./catalog.ts";
import { getOrCreate, memoize, unique } from "./collections.ts";
import { Glob } from "./glob.ts";
import { STANDARD_VERBS, URL_VERBS } from "./matrix.ts";
import type { PolicyRule } from "./model.ts";
import { realRequest, roleBindingScope } from "./real-request.ts";
import {
  allowsSomeName,
  joinResource,
  matchesGroup,
  matchesResource,
  matchesUrl,
  matchesVerb,
  type Request,
  type ResourceRequest,
  ruleAllows,
  ruleKey,
  splitResource,
} from "./rule.ts";

/** Each field may be `*`. As in a rule, the resource `*` takes in subresources, and `pods` does not. */
export type ResourcePattern = Pick<ResourceRequest, "group" | "resource" | "subresource">;

export interface RequestPatterns {
  /** `*` is every verb. */
  readonly verbs: readonly string[];
  readonly resources: readonly ResourcePattern[];
  readonly except?: readonly ResourcePattern[];
  /** As in a rule: a path, or a prefix and a star. */
  readonly urls?: readonly string[];
  /** Without names: every object, and requests that name none. */
  readonly names?: readonly Glob[];
  /** Without namespaces: every namespace, and the cluster scope. */
  readonly namespaces?: readonly Glob[];
}

/** Stands for the verbs, resources and names that no rule spells out. */
const UNNAMED = "example";

export function fitsPattern(pattern: ResourcePattern, { group, resource, subresource }: ResourcePattern): boolean {
  if (pattern.group !== "*" && pattern.group !== group) return false;
  if (pattern.resource !== "*" && pattern.resource !== resource) return false;
  if (pattern.subresource === undefined) return pattern.resource === "*" || subresource === undefined;
  return pattern.subresource === "*" ? subresource !== undefined : pattern.subresource === subresource;
}

export function isWildPattern({ group, resource, subresource }: ResourcePattern): boolean {
  return group === "*" || resource === "*" || subresource === "*";
}

function plain(words: readonly (string | undefined)[] = []): string[] {
  return unique(words).filter((word): word is string => word !== undefined && word !== "*");
}

export class RequestSet {
  private readonly served: readonly ResourcePattern[];
  private readonly ordinary = new Map<string, Map<string, boolean>>();
  private readonly namespaceVerdicts = new Map<string, boolean>();
  private bindingScopes?: (string | undefined)[];

  /** `known` has the namespaces that exist, which make the better examples. */
  constructor(
    readonly patterns: RequestPatterns,
    private readonly catalog: Catalog,
    private readonly known: ReadonlySet<string>,
  ) {
    const listed = patterns.resources.some(isWildPattern)
      ? catalog.resources.map(({ group, name }) => ({ group, ...splitResource(name) }))
      : [];
    this.served = patterns.resources.flatMap((pattern) =>
      isWildPattern(pattern) ? listed.filter((each) => fitsPattern(pattern, each)) : pattern,
    );
  }

  hasNamespace(namespace: string): boolean {
    const globs = this.patterns.namespaces;
    if (!globs) return true;
    if (globs.length === 1 && globs[0]?.literal !== undefined) return globs[0].literal === namespace;
    let verdict = this.namespaceVerdicts.get(namespace);
    if (verdict === undefined)
      this.namespaceVerdicts.set(namespace, (verdict = globs.some((glob) => glob.matches(namespace))));
    return verdict;
  }

  /** The set's namespaces that exist or are spelled out and then, if `future`, one that does not exist for each wildcard. */
  *namespaces(future = true): Generator<string> {
    const globs = this.patterns.namespaces ?? [];
    for (const { literal } of globs) if (literal !== undefined) yield literal;
    const wild = globs.filter(({ literal }) => literal === undefined);
    if (wild.length > 0) for (const name of this.known) if (wild.some((glob) => glob.matches(name))) yield name;
    if (future) yield* wild.flatMap((glob) => glob.instance((name) => this.known.has(name)) ?? []);
  }

  /** The same, but a set that names no namespace has all. */
  *allNamespaces(future = true): Generator<string> {
    const isAny = !this.patterns.namespaces;
    yield* isAny ? this.known : this.namespaces(future);
    if (isAny && future) yield new Glob("*").instance((name) => this.known.has(name)) ?? "";
  }

  /** Where a binding must be to count: undefined for the cluster, and then each of the set's namespaces that exists. */
  scopes(): (string | undefined)[] {
    return (this.bindingScopes ??= [
      undefined,
      ...(this.patterns.namespaces ? unique(this.namespaces(false)) : this.known),
    ]);
  }

  /** A quick test that is true for every rule that allows a request of the set, and for few others. */
  mayMeet(rule: PolicyRule): boolean {
    const { verbs, resources, urls = [] } = this.patterns;
    let hasVerb = false;
    for (const verb of verbs) hasVerb ||= verb === "*" || matchesVerb(rule, verb);
    if (!hasVerb) return false;
    if (rule.nonResourceURLs?.length) return urls.length > 0;
    for (const each of resources)
      if (
        (each.group === "*" || matchesGroup(rule, each.group)) &&
        (isWildPattern(each) || matchesResource(rule, each))
      )
        return true;
    return false;
  }

  /** Whether `allowedBy` gives any request. This is asked of every rule of a cluster, and most spell out an ordinary resource. */
  isMetBy(rule: PolicyRule, boundIn: string | undefined): boolean {
    if (!this.mayMeet(rule) || (boundIn !== undefined && !this.hasNamespace(boundIn))) return false;
    const { apiGroups = [], resources = [], resourceNames } = rule;
    if (!resourceNames?.length && !this.patterns.names)
      for (const group of apiGroups) for (const name of resources) if (this.isOrdinary(group, name)) return true;
    return !this.allowedBy(rule, boundIn).next().done;
  }

  /**
   * Real requests of the set that the rule allows when it is bound in a namespace or, without one, cluster-wide. There is
   * one if there is any, and the likeliest come first.
   */
  *allowedBy(rule: PolicyRule, boundIn: string | undefined): Generator<Request> {
    if (!this.mayMeet(rule) || (boundIn !== undefined && !this.hasNamespace(boundIn))) return;
    if (rule.nonResourceURLs?.length) {
      if (boundIn === undefined)
        for (const request of this.urlRequests(rule, UNNAMED)) if (ruleAllows(rule, request)) yield request;
      return;
    }
    const isNamed = Boolean(rule.resourceNames?.length);
    const names = isNamed
      ? rule.resourceNames?.filter((name) => this.hasName(name)).map((name) => name || undefined)
      : this.names(UNNAMED);
    for (const kind of this.kinds(rule, UNNAMED)) {
      if (!allowsSomeName(rule, kind)) continue;
      for (const name of names ?? []) {
        // A request for a Namespace is in that namespace, so the rule's names say where to look.
        const isPlaced =
          name !== undefined && boundIn === undefined && roleBindingScope(this.catalog, kind) === "own-namespace";
        const places = isPlaced
          ? [name]
          : boundIn !== undefined || !this.patterns.namespaces
            ? [boundIn]
            : this.namespaces();
        for (const namespace of places) {
          const request = this.real({ ...kind, name, namespace });
          if (request && ruleAllows(rule, request)) yield request;
          else break;
        }
      }
    }
  }

  /** Requests that stand for the whole set in one scope: if `rules` allow these, they allow all. */
  *representatives(rules: readonly PolicyRule[], namespace: string | undefined): Generator<Request> {
    const unnamed = unnamedIn(rules);
    yield* this.urlRequests(undefined, unnamed);
    for (const kind of this.kinds(undefined, unnamed)) {
      for (const name of this.names(unnamed, (each) =>
        rules.some(({ resourceNames }) => resourceNames?.includes(each)),
      )) {
        const isPlaced = namespace === undefined && roleBindingScope(this.catalog, kind) === "own-namespace";
        const request = this.real({ ...kind, name, namespace: isPlaced ? name : namespace });
        if (request) yield request;
      }
    }
  }

  /** The request as a client would make it in that scope, if a client can and it is in the set. */
  private real(asked: ResourceRequest): ResourceRequest | undefined {
    const isOwn = roleBindingScope(this.catalog, asked) === "own-namespace";
    const request = realRequest(this.catalog, isOwn ? { ...asked, name: asked.name ?? asked.namespace } : asked);
    const { name = "", namespace } = request;
    const isInScope = namespace === undefined ? !this.patterns.namespaces : this.hasNamespace(namespace);
    return namespace === asked.namespace && isInScope && this.hasName(name) ? request : undefined;
  }

  /** Whether a rule's words spell out a resource of the set that is in namespaces, so that any binding in scope gives it. */
  private isOrdinary(group: string, name: string): boolean {
    const known = this.ordinary.get(group)?.get(name);
    if (known !== undefined) return known;
    const target = { group, ...splitResource(name) };
    const isIn = this.patterns.resources.some((each) => fitsPattern(each, target)) && !this.isExcepted(target);
    const verdict =
      isIn &&
      joinResource(target) === name &&
      !(group + name).includes("*") &&
      !this.catalog.isClusterScoped(group, target.resource);
    getOrCreate(this.ordinary, group, () => new Map<string, boolean>()).set(name, verdict);
    return verdict;
  }

  private isExcepted(target: ResourcePattern): boolean {
    return this.patterns.except?.some((each) => fitsPattern(each, target)) === true;
  }

  private hasName(name: string): boolean {
    return this.patterns.names?.some((glob) => name !== "" && glob.matches(name)) ?? true;
  }

  private names(unnamed: string, isTaken?: (name: string) => boolean): (string | undefined)[] {
    const { names, resources } = this.patterns;
    if (!names) return [undefined, unnamed];
    const own = names.flatMap((glob) => glob.literal ?? glob.instance(isTaken) ?? []);
    // A Namespace takes its name from the scope.
    return resources.some((each) =>
      fitsPattern(each, { group: "", resource: "namespaces", subresource: each.subresource }),
    )
      ? [...own, undefined]
      : own;
  }

  private verbs(rule: PolicyRule | undefined, usual: readonly string[], unnamed: string): string[] {
    return unique(
      this.patterns.verbs.flatMap((verb) => (verb === "*" ? [...usual, ...plain(rule?.verbs), unnamed] : verb)),
    );
  }

  /** Each verb with each resource, those that the API server serves first. */
  private *kinds(rule: PolicyRule | undefined, unnamed: string): Generator<ResourceRequest> {
    const verbs = this.verbs(rule, STANDARD_VERBS, unnamed);
    for (const wantsServed of [true, false]) {
      for (const target of wantsServed ? this.served : this.targets(rule, unnamed)) {
        if ((rule && !(matchesGroup(rule, target.group) && matchesResource(rule, target))) || this.isExcepted(target))
          continue;
        const served = this.catalog.find(target.group, joinResource(target))?.verbs ?? [];
        for (const verb of verbs) if (served.includes(verb) === wantsServed) yield { verb, ...target };
      }
    }
  }

  private *targets(rule: PolicyRule | undefined, unnamed: string): Generator<ResourcePattern> {
    yield* this.served;
    const named = (rule?.resources ?? []).map(splitResource);
    for (const pattern of this.patterns.resources.filter(isWildPattern)) {
      const groups = pattern.group === "*" ? [...plain(rule?.apiGroups), `${unnamed}.test`] : [pattern.group];
      for (const each of [...named, { resource: "*" }]) {
        const resource =
          pattern.resource !== "*" ? pattern.resource : each.resource === "*" ? `${unnamed}s` : each.resource;
        const subresource = plain([pattern.subresource, each.subresource, pattern.subresource && unnamed])[0];
        for (const group of groups)
          if (fitsPattern(pattern, { group, resource, subresource })) yield { group, resource, subresource };
      }
    }
  }

  private *urlRequests(rule: PolicyRule | undefined, unnamed: string): Generator<Request> {
    const { urls = [] } = this.patterns;
    // Any letter after a prefix could be the start of a longer prefix in some rule. A star cannot.
    const tail = rule ? unnamed : "*";
    const paths = [...urls, ...(rule?.nonResourceURLs ?? [])].map((url) =>
      url.replace(/^\*+$/, "/*").replace(/\*+$/, tail),
    );
    for (const path of unique(paths)) {
      if (!matchesUrl({ nonResourceURLs: urls, verbs: [] }, path)) continue;
      for (const verb of this.verbs(rule, URL_VERBS, unnamed)) yield { verb, path };
    }
  }
}

const unnamedIn = memoize((rules: readonly PolicyRule[]): string => {
  const text = rules.map(ruleKey).join();
  let word = UNNAMED;

  while (text.includes(word)) word = `x${word}`;
  return word;
});
