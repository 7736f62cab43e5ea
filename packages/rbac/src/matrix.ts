import type { EffectiveRule } from "./aggregation.ts";
import type { Catalog } from "./catalog.ts";
import { compareText, getOrCreate, memoize, unique } from "./collections.ts";
import { gapsOverAccess } from "./gaps.ts";
import { type Identity, isSuperuser } from "./identity.ts";
import type { Gap, PolicyRule, Role } from "./model.ts";
import type { Policy } from "./policy.ts";
import { roleBindingScope } from "./real-request.ts";
import {
  EVERYTHING,
  matchesGroup,
  matchesName,
  matchesResource,
  matchesUrl,
  matchesVerb,
  splitResource,
} from "./rule.ts";
import type { SubjectBinding } from "./subject-index.ts";
import { bindingsFor, candidateRules, type Match } from "./traversal.ts";

export const STANDARD_VERBS: readonly string[] = [
  "get",
  "list",
  "watch",
  "create",
  "update",
  "patch",
  "delete",
  "deletecollection",
];
export const URL_VERBS: readonly string[] = ["get", "head", "post", "put", "patch", "delete"];

/** What a row is about. `resource` is spelled as in a rule, so it may be `pods/log` or a wildcard. */
export type MatrixTarget = { readonly group: string; readonly resource: string } | { readonly url: string };

export interface MatrixCell {
  readonly verb: string;
  /** `wildcard`: allowed, but only by rules that do not spell it out. `named`: allowed for `names` alone. */
  readonly state: "allowed" | "wildcard" | "named";
  readonly names?: readonly string[];
  /** A RoleBinding gives the verb, at least for some names. */
  readonly local?: boolean;
}

/** A verb without a cell is allowed only if the row has a cell for `*`, and only as far as that one. */
export interface MatrixRow {
  readonly target: MatrixTarget;
  readonly clusterScoped: boolean;
  readonly cells: readonly MatrixCell[];
}

export interface Matrix {
  readonly rows: readonly MatrixRow[];
  /** With any gap, what has no cell is unknown, not refused. */
  readonly gaps: readonly Gap[];
}

/** A role that is held, and the namespace that it is confined to. */
interface ScopedRole {
  readonly role: Role;
  readonly namespace: string | undefined;
}

const SUPERUSER: Role = { kind: "ClusterRole", name: "", rules: EVERYTHING };

/** All that an identity may do cluster-wide or, with a namespace, all that it may do there too. */
export function matrixOf(policy: Policy, identity: Identity, namespace: string | undefined): Matrix {
  const subjectBindings = bindingsFor(policy, identity, namespace);
  const held = heldRoles(subjectBindings);
  if (isSuperuser(identity)) held.push({ role: SUPERUSER, namespace: undefined });
  const rows = rowsOf(policy, held);
  return { rows, gaps: isSuperuser(identity) ? [] : gapsOverAccess(policy, identity, namespace) };
}

const MATRICES_KEPT = 32;
const kept = memoize(
  (_: Policy["graph"] | Catalog) =>
    [] as { catalog: Catalog; held: readonly ScopedRole[]; rows: readonly (MatrixRow | MatrixTarget)[] }[],
);

/** Thousands of namespaces bind the same few roles. Only the rows of Namespace objects depend on which one it is. */
function rowsOf(policy: Policy, held: readonly ScopedRole[]): MatrixRow[] {
  // Only an aggregated role's rules depend on the policy. Without one, the views of many viewers share their rows.
  const recent = kept(held.some(({ role }) => role.selectors) ? policy.graph : policy.catalog);
  const isAlike = (other: readonly ScopedRole[]): boolean =>
    other.length === held.length &&
    other.every(
      ({ role, namespace }, index) =>
        role === held[index]?.role && (namespace === undefined) === (held[index].namespace === undefined),
    );
  let entry = recent.find((each) => each.catalog === policy.catalog && isAlike(each.held));
  if (!entry) {
    const rows = targetsOf(policy, held).flatMap<MatrixRow | MatrixTarget>((target) =>
      "group" in target && target.resource.startsWith("namespaces") ? target : (rowOf(policy, held, target) ?? []),
    );
    recent.unshift((entry = { catalog: policy.catalog, held, rows }));
    recent.splice(MATRICES_KEPT);
  }
  return entry.rows
    .map((each) => ("cells" in each ? each : rowOf(policy, held, each)))
    .filter((row) => row !== undefined);
}

/** What stands behind one cell or, without a verb, behind a whole row. Name-limited rules are included. */
export function matchesBehind(
  policy: Policy,
  subjectBindings: readonly SubjectBinding[],
  target: MatrixTarget,
  verb?: string,
): Match[] {
  const matches: Match[] = [];
  for (const subjectBinding of subjectBindings) {
    if (!subjectBinding.role) continue;
    const held = { role: subjectBinding.role, namespace: subjectBinding.binding.namespace };
    const rules = rulesOn(policy, held.role, target).filter(({ rule }) =>
      (verb !== undefined ? [verb] : rule.verbs.includes("*") ? verbsOf([rule], target) : rule.verbs).some((each) =>
        reach(policy, held, rule, target, each),
      ),
    );
    if (rules.length > 0) matches.push({ subjectBinding, rules });
  }
  return matches;
}

function heldRoles(subjectBindings: readonly SubjectBinding[]): ScopedRole[] {
  const scopes = new Map<Role, Set<string | undefined>>();
  for (const { role, binding } of subjectBindings) {
    if (role) getOrCreate(scopes, role, () => new Set<string | undefined>()).add(binding.namespace);
  }
  return [...scopes].flatMap(([role, namespaces]) => [...namespaces].map((namespace) => ({ role, namespace })));
}

/** Every target that a rule spells out, and every known resource that a wildcard takes in. */
function targetsOf(policy: Policy, held: readonly ScopedRole[]): MatrixTarget[] {
  const resources = new Map<string, Set<string>>();
  const urls = new Set<string>();
  const add = (group: string, resource: string): unknown =>
    getOrCreate(resources, group, () => new Set<string>()).add(resource);

  for (const { rule } of unique(held.flatMap(({ role }) => policy.rulesOf(role)))) {
    for (const url of rule.nonResourceURLs ?? []) urls.add(url);
    for (const group of rule.apiGroups ?? []) {
      for (const resource of rule.resources ?? []) add(group, resource);
      if (group !== "*" && !rule.resources?.some((resource) => resource.startsWith("*"))) continue;
      for (const known of group === "*" ? policy.catalog.resources : policy.catalog.inGroup(group)) {
        if (matchesResource(rule, splitResource(known.name))) add(known.group, known.name);
      }
    }
  }
  return [
    ...[...resources]
      .sort(([a], [b]) => compareGroups(a, b))
      .flatMap(([group, names]) => [...names].sort(compareResources).map((resource) => ({ group, resource }))),
    ...[...urls].sort(compareText).map((url) => ({ url })),
  ];
}

function compareGroups(a: string, b: string): number {
  return Number(b === "*") - Number(a === "*") || compareText(a, b);
}

/** Keeps subresources right below their resource. */
function compareResources(a: string, b: string): number {
  return compareText(a.replace("/", "\0"), b.replace("/", "\0"));
}

function rulesOn(policy: Policy, role: Role, target: MatrixTarget): EffectiveRule[] {
  if ("url" in target)
    return candidateRules(policy, role, undefined).filter(({ rule }) => matchesUrl(rule, target.url));
  const resource = splitResource(target.resource);
  return candidateRules(policy, role, target.group).filter(
    ({ rule }) => matchesGroup(rule, target.group) && matchesResource(rule, resource),
  );
}

function verbsOf(rules: readonly PolicyRule[], target: MatrixTarget): string[] {
  const written = unique(rules.flatMap((rule) => rule.verbs));
  if (!written.includes("*")) return written;
  if ("url" in target) return unique([...URL_VERBS, ...written]);
  // These two reach further through a RoleBinding than `*` does, so they need cells of their own.
  const special = target.resource === "clusterroles" ? ["bind"] : USED.has(target.resource) ? ["use"] : [];
  return unique([...STANDARD_VERBS, ...special, ...written]);
}

const USED = new Set(["securitycontextconstraints", "podsecuritypolicies"]);

/** The names for which a rule on the target gives the verb: `true` for all, `false` for none. */
function reach(
  policy: Policy,
  held: ScopedRole,
  rule: PolicyRule,
  target: MatrixTarget,
  verb: string,
): boolean | readonly string[] {
  if (!matchesVerb(rule, verb)) return false;
  if ("url" in target) return held.namespace === undefined;
  if (held.namespace !== undefined) {
    const { resource } = splitResource(target.resource);
    const extent = roleBindingScope(policy.catalog, { verb, group: target.group, resource });
    if (extent === "none") return false;
    if (extent === "own-namespace") return matchesName(rule, held.namespace) && [held.namespace];
  }
  return rule.resourceNames?.length ? rule.resourceNames : true;
}

function spellsOut(rule: PolicyRule, target: MatrixTarget, verb: string): boolean {
  if (verb === "*" || !rule.verbs.includes(verb)) return false;
  if ("url" in target) return !target.url.endsWith("*") && Boolean(rule.nonResourceURLs?.includes(target.url));
  const { group, resource } = target;
  if (group === "*" || resource === "*" || resource.startsWith("*/")) return false;
  return Boolean(rule.apiGroups?.includes(group) && rule.resources?.includes(resource));
}

function rowOf(policy: Policy, held: readonly ScopedRole[], target: MatrixTarget): MatrixRow | undefined {
  const found = held.flatMap((each) => rulesOn(policy, each.role, target).map(({ rule }) => ({ held: each, rule })));
  const cells: MatrixCell[] = [];
  for (const verb of verbsOf(
    found.map(({ rule }) => rule),
    target,
  )) {
    let state: MatrixCell["state"] | undefined;
    let local: true | undefined;
    const names: (readonly string[])[] = [];
    for (const { held: each, rule } of found) {
      const extent = reach(policy, each, rule, target, verb);
      if (extent === false) continue;
      if (each.namespace !== undefined) local = true;
      if (extent !== true) names.push(extent);
      else if (state !== "allowed") state = spellsOut(rule, target, verb) ? "allowed" : "wildcard";
    }
    if (state) cells.push({ verb, state, local });
    else if (names.length > 0) cells.push({ verb, state: "named", names: unique(names.flat()).sort(), local });
  }
  if (cells.length === 0) return undefined;
  const clusterScoped =
    "url" in target || policy.catalog.isClusterScoped(target.group, splitResource(target.resource).resource);
  return { target, clusterScoped, cells };
}
