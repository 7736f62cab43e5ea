/** Whether an operator's step is open for an object in one namespace. */
import {
  Glob,
  getOrCreate,
  groupBy,
  memoize,
  type OperatorObject,
  type OperatorTest,
  type Policy,
  unique,
} from "@rolegraph/rbac";
import { operatorKindsOf } from "@rolegraph/manifests";
import { type Installation, installationsIn } from "./installations.ts";

/** True, false, or what cannot be seen and must be so, as a sentence. */
export type Outcome = boolean | string;

const itemsOf = (list: string): string[] => list.split(",").flatMap((each) => each.trim() || []);

const globs = memoize((_: Policy) => new Map<string, Glob>());

/** Argo CD takes /regular expressions/ and [classes]. Only those that are plain text with `.*` are evaluated. */
function fits(policy: Policy, pattern: string, namespace: string): boolean | undefined {
  const [, start, expression, end] = /^\/(\^?)(.*?)(\$?)\/$/.exec(pattern) ?? [];
  if (/[^\w*?-]/.test(expression?.replaceAll(".*", "").replace(/[*?]/, "!") ?? pattern)) return undefined;
  const text =
    expression === undefined ? pattern : `${start ? "" : "*"}${expression.replaceAll(".*", "*")}${end ? "" : "*"}`;
  return getOrCreate(globs(policy), text, () => new Glob(text)).matches(namespace);
}

function isListed(policy: Policy, patterns: readonly string[], namespace: string, where: string): Outcome {
  const results = patterns.map((each) => fits(policy, each, namespace));
  return results.includes(true) || (results.includes(undefined) && `A pattern in ${where} matches the namespace.`);
}

const objectsByKind = memoize(({ snapshot }: Policy) => groupBy(snapshot.operatorObjects ?? [], ({ kind }) => kind));
const byNamespace = memoize((objects: readonly OperatorObject[]) => groupBy(objects, ({ namespace }) => namespace));

export function objectsOfKind(policy: Policy, kind: string, namespace?: string): readonly OperatorObject[] {
  const all = objectsByKind(policy).get(kind) ?? [];
  return namespace === undefined || all.length === 0 ? all : (byNamespace(all).get(namespace) ?? []);
}

function isUnread({ snapshot }: Policy, kind: string): boolean {
  const kinds = operatorKindsOf(snapshot.operators).filter((each) => each.kind === kind);
  return snapshot.gaps.some(
    (gap) => gap.type === "operator" && kinds.some(({ resource }) => resource === gap.resource),
  );
}

/** Null if it cannot be seen. */
export function flagOf({ description, flags }: Installation, flag: string): string | null {
  return flags && Object.hasOwn(flags, flag) ? (flags[flag] ?? null) : (description.flags?.[flag]?.default ?? "");
}

const listsOf = memoize((_: readonly OperatorObject[]) => new Map<string, string[]>());

export function anyOf(outcomes: readonly Outcome[]): Outcome {
  return outcomes.includes(true) || (outcomes.find((each) => each !== false) ?? false);
}

export function allOf(outcomes: readonly Outcome[]): Outcome {
  const unseen = [...new Set(outcomes.filter((each) => typeof each === "string"))];
  return !outcomes.includes(false) && (unseen.length === 0 || unseen.join(" "));
}

export function outcomeOf(policy: Policy, installation: Installation, test: OperatorTest, namespace: string): Outcome {
  const inner = (each: OperatorTest): Outcome => outcomeOf(policy, installation, each, namespace);
  const ofFlag = (owner: Installation, flag: string, judge: (value: string) => Outcome): Outcome => {
    const value = flagOf(owner, flag);
    return value === null ? `The setting ${flag}, whose value cannot be seen, allows it.` : judge(value);
  };
  if ("any" in test) return anyOf(test.any.map(inner));
  if ("all" in test) return allOf(test.all.map(inner));
  if ("not" in test) {
    const outcome = inner(test.not);
    return typeof outcome === "string" ? outcome.replace("matches the", "does not exclude the") : !outcome;
  }
  if ("ownNamespace" in test)
    return installation.namespace === undefined
      ? "The operator runs in that namespace."
      : installation.namespace === namespace;
  if ("flag" in test)
    return ofFlag(installation, test.flag, (value) =>
      test.is === ""
        ? value === ""
        : itemsOf(value.toLowerCase()).some((each) => new Glob(test.is.toLowerCase()).matches(each)),
    );
  if ("watchedBy" in test)
    return ofFlag(
      installation,
      test.watchedBy,
      (value) => value === "" || isListed(policy, itemsOf(value), namespace, test.watchedBy),
    );
  if ("listedIn" in test) {
    const owners =
      test.flagOf === undefined
        ? [installation]
        : installationsIn(policy).filter(({ description }) => description.name === test.flagOf);
    return anyOf(
      owners.map((owner) =>
        ofFlag(owner, test.listedIn, (value) => isListed(policy, itemsOf(value), namespace, test.listedIn)),
      ),
    );
  }
  if ("object" in test) {
    const objects = objectsOfKind(policy, test.object);
    const listed = getOrCreate(listsOf(objects), test.listsIn, () => [
      ...new Set(objects.flatMap(({ fields }) => fields[test.listsIn] ?? [])),
    ]);
    const unseen = isUnread(policy, test.object) && `Some ${test.object} lists the namespace in ${test.listsIn}.`;
    return anyOf([isListed(policy, listed, namespace, test.listsIn), unseen]);
  }
  const { objectHere: kind, without } = test;
  return (
    objectsOfKind(policy, kind, namespace).some(
      ({ fields }) => without === undefined || !Object.hasOwn(fields, without),
    ) ||
    (isUnread(policy, kind) &&
      `The namespace has an object ${kind}${without === undefined ? "" : ` without ${without}`}.`)
  );
}

function patternsOf(policy: Policy, { flags = {} }: Installation): string[] {
  return [
    ...Object.values(flags).flatMap((value) => itemsOf(value ?? "")),
    ...(policy.snapshot.operatorObjects ?? []).flatMap(({ fields }) => Object.values(fields).flat()),
  ];
}

/** False for a namespace in which every test of every operator comes out as in one that nothing names. */
export function notableTestOf(policy: Policy): (namespace: string) => boolean {
  const installations = installationsIn(policy);
  const named = new Set(installations.flatMap((each) => notableNamespaces(policy, each)));
  const wild = unique([
    ...installations.flatMap((each) => patternsOf(policy, each)),
    ...installations.flatMap(({ description: { flags = {} } }) =>
      Object.values(flags).flatMap((each) => itemsOf(each.default ?? "")),
    ),
  ]).filter((each) => !named.has(each));
  return (namespace) => named.has(namespace) || wild.some((each) => fits(policy, each, namespace) === true);
}

/** The namespaces for which the installation's tests may come out otherwise than for any other. */
export function notableNamespaces(policy: Policy, installation: Installation): string[] {
  const [{ namespace }, patterns] = [installation, patternsOf(policy, installation)];
  const objects = policy.snapshot.operatorObjects ?? [];
  return [
    ...new Set([
      ...(namespace === undefined ? [] : [namespace]),
      ...objects.flatMap((each) => each.namespace ?? []),
      ...patterns.flatMap((each) => new Glob(each.replace(/^\/\^?|\$?\/$|\.(?=\*)/g, "")).instance() ?? []),
    ]),
  ];
}
