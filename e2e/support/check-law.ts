/** Random checks, and the law that their verdicts must obey, with matching of its own and any judge of single requests. */
import { ask } from "@rolegraph/questions";
import { identityOf, keyOf, qualifiedName, realRequest } from "@rolegraph/rbac";
import fc from "fast-check";
import { expect } from "vitest";
import * as any from "../../packages/rbac/src/testing/arbitraries.ts";
import { subject } from "../../packages/rbac/src/testing/build.ts";
import { policyText } from "./checks.ts";
import { reviewOf } from "./objects.ts";

const TARGETS = [
  "pods",
  "pods/log",
  "secrets",
  "nodes",
  "namespaces",
  "deployments.apps",
  "deployments.apps/scale",
  "roles.rbac.authorization.k8s.io",
];
const VERBS = ["get", "list", "create", "patch", "bind"];
const NAMES = [undefined, "one", "east"];
/** `eastern` does not exist. */
const SCOPES = [undefined, "east", "west", "eastern"];
const PEOPLE = [
  ...any.SUBJECTS.filter(({ name }) => !name.startsWith("system:serviceaccount:")),
  ...["carol", "west/other", "eastern/app", "Group others"].map(subject),
];
const PATTERNS = [
  "User/ann",
  "User/b*",
  "User/\\*",
  "User/carol",
  "Group/devs",
  "Group/*s",
  "ServiceAccount/east/app",
  "ServiceAccount/*/app",
  "ServiceAccount/west/*",
];

const some = (values, maxLength = 2) => fc.uniqueArray(fc.constantFrom(...values), { minLength: 1, maxLength });
const sometimes = (values, freq) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: freq }, { arbitrary: some(values), weight: 1 });

export const randomChecks = fc
  .tuple(
    fc.record({
      verbs: some([...VERBS, "get", "*"]),
      resources: some([...TARGETS, "*", "*.apps", "pods/*", "*/scale", "/metrics", "/logs/*"]),
      exceptResources: sometimes(["pods", "*.apps"], 6),
      resourceNames: sometimes(["one", "e*"], 4),
      namespaces: sometimes(["east", "west", "east*"], 1),
    }),
    fc.constantFrom("only", "never", "must"),
    some(PATTERNS, 3),
  )
  .map(([can, kind, subjects]) => ({ can, [kind]: subjects }));

const like = (pattern, text) => new RegExp(`^${pattern.replace(/(?<!\\)\*/g, ".*")}$`).test(text);
const textOf = (each) => `${each.kind}/${qualifiedName(each)}`;
/** No wildcard takes in the groups that signing in adds. */
const isListed = (patterns, each) =>
  patterns.some(
    (pattern) =>
      like(pattern, textOf(each)) ||
      (pattern === "ServiceAccount/west/*" && each.name === "system:serviceaccounts:west"),
  );

function fits(pattern, { group, resource, subresource }) {
  const [, type, inGroup, sub] = /^([^./]+)(?:\.([^/]+))?(?:\/(.+))?$/.exec(pattern) ?? [];
  const hasSub =
    sub === undefined ? type === "*" || !subresource : sub === "*" ? Boolean(subresource) : sub === subresource;
  return (type === "*" || type === resource) && (inGroup ?? (type === "*" ? group : "")) === group && hasSub;
}

function isIn({ verbs, resources, exceptResources = [], resourceNames, namespaces }, request) {
  if (!verbs.includes("*") && !verbs.includes(request.verb)) return false;
  if (request.path) return resources.some((each) => each.startsWith("/") && like(each, request.path));
  const within = (patterns, text) => !patterns || (text !== undefined && patterns.some((each) => like(each, text)));
  return (
    resources.some((each) => fits(each, request)) &&
    !exceptResources.some((each) => fits(each, request)) &&
    within(resourceNames, request.name) &&
    within(namespaces, request.namespace)
  );
}

function universeIn(catalog) {
  const targets = TARGETS.map((text) => /^([^./]+)(?:\.([^/]+))?(?:\/(.+))?$/.exec(text)).map(
    ([, resource, group = "", subresource]) => ({ group, resource, subresource }),
  );
  const all = VERBS.flatMap((verb) =>
    targets.flatMap((target) =>
      NAMES.flatMap((name) => SCOPES.map((namespace) => realRequest(catalog, { verb, ...target, name, namespace }))),
    ),
  );
  return [
    ...new Map(all.map((each) => [JSON.stringify(each), each])).values(),
    ...["/metrics", "/logs/a"].map((path) => ({ verb: "get", path })),
  ];
}

/** `allowsAll` gives the verdicts on SubjectAccessReview specs. Returns how many checks of each kind had each verdict. */
export async function checkLaw(state, specs, allowsAll) {
  const { checks, items } = ask(state, "check", { policy: policyText(...specs) });
  const universe = universeIn(state.policy.catalog);
  const tally = {};
  for (const [index, spec] of specs.entries()) {
    const { name, verdict } = checks[index];
    const [kind, where] = [Object.keys(spec)[1], JSON.stringify(spec)];
    tally[`${kind} ${verdict}`] = (tally[`${kind} ${verdict}`] ?? 0) + 1;
    if (verdict === "invalid") continue;
    const own = items.filter(({ check }) => check === name);
    expect(await allowsAll(own.map(({ request }) => request)), where).toEqual(own.map(() => kind !== "must"));
    for (const { subject: who, request, grants } of own) {
      expect(
        isIn(spec.can, request.resourceAttributes ?? request.nonResourceAttributes),
        where + JSON.stringify(request),
      ).toBe(true);
      expect([request.user, request.groups], where).toEqual([identityOf(who).user, identityOf(who).groups]);
      expect(grants.length > 0, where).toBe(kind !== "must");
      if (!who.name.startsWith("system:serviceaccounts"))
        expect(isListed(spec[kind], who), where + textOf(who)).toBe(kind !== "only");
    }

    const reported = (each) => own.some(({ subject: who }) => keyOf(who) === keyOf(each));
    const named = new Set(state.policy.snapshot.bindings.flatMap(({ subjects }) => subjects.map(keyOf)));
    // Someone who has nothing but a group's access is stood for by that group, or by another such subject.
    const isCovered = (each) =>
      reported(each) ||
      (kind === "only"
        ? identityOf(each).groups.some((group) => reported({ kind: "Group", name: group }))
        : !named.has(keyOf(each)) && own.length > 0);
    const isMeant = (each) =>
      kind === "only"
        ? !isListed(spec.only, each)
        : spec[kind].some((pattern) => like(pattern, textOf(each))) && (kind === "never" || named.has(keyOf(each)));
    const reviews = PEOPLE.filter((each) => isMeant(each) && !isCovered(each)).flatMap((each) =>
      universe.filter((request) => isIn(spec.can, request)).map((request) => reviewOf(identityOf(each), request)),
    );
    const verdicts = await allowsAll(reviews);
    expect(reviews.filter((_, at) => verdicts[at] !== (kind === "must")).slice(0, 1), where).toEqual([]);
  }
  return tally;
}
