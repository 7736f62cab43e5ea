/** Who gains and who loses by a fix. Every fix in the product is told with this. */
import { editValue, type Fix, manifestOf, readManifests } from "@rolegraph/manifests";
import {
  count,
  describeRule,
  diffPolicies,
  EMPTY_SNAPSHOT,
  formatRef,
  isRole,
  joinWords,
  keyOf,
  overlay,
  Policy,
  type PolicyRule,
  type RbacObject,
  type Subject,
  unique,
} from "@rolegraph/rbac";

const SHOWN = 10;
const RULES_TOLD = 2;

export interface Affected {
  /** How many subjects. `first` has some of them, once for each scope. */
  readonly count: number;
  readonly first: readonly {
    readonly subject: Subject;
    readonly namespace?: string;
    readonly rules: readonly PolicyRule[];
  }[];
}

export interface Effect {
  readonly gains: Affected;
  readonly losses: Affected;
  readonly sentence: string;
}

const NOBODY: Affected = { count: 0, first: [] };

function sentenceOf({ count: total, first }: Affected, verb: string): string {
  const [one] = first;
  if (!one) return "";
  const names = unique(first.map(({ subject }) => formatRef(subject))).slice(0, 3);
  const who = joinWords(total > names.length ? [...names, count(total - names.length, "other")] : names);
  const isWhole = first.length === 1 && one.rules.length <= RULES_TOLD;
  const what = one.rules
    .slice(0, RULES_TOLD)
    .map((rule) => describeRule(rule, 4))
    .join(" and ");
  const where = one.namespace === undefined ? "cluster-wide" : `in ${one.namespace}`;
  return isWhole
    ? `${who} ${verb}s ${what} ${where}.`
    : `${who} ${verb}${total > 1 ? "" : "s"} access, such as ${what} ${where}.`;
}

/** `moved` has the accounts that only get another name, by their new keys. */
export function effectOf(before: Policy, after: Policy, moved: ReadonlyMap<string, Subject> = new Map()): Effect {
  const renamed = new Set([...moved].flatMap(([key, account]) => [key, keyOf(account)]));
  const isSame = before.snapshot.roles === after.snapshot.roles && before.snapshot.bindings === after.snapshot.bindings;
  const subjects = isSame
    ? []
    : diffPolicies(before, after).subjects.filter(({ subject }) => !renamed.has(keyOf(subject)));
  const [gains = NOBODY, losses = NOBODY] = (["gained", "lost"] as const).map((side): Affected => {
    const affected = subjects.filter((each) => each[side].rules.length > 0);
    return {
      count: new Set(affected.map(({ subject }) => subject)).size,
      first: affected
        .slice(0, SHOWN)
        .map(({ subject, namespace, [side]: { rules } }) => ({ subject, namespace, rules })),
    };
  });
  const [gained, lost] = [sentenceOf(gains, "gain"), sentenceOf(losses, "lose")];
  return {
    gains,
    losses,
    sentence: gained || lost ? `${lost} ${gained || "Nobody gains access."}`.trim() : "Nobody gains or loses access.",
  };
}

/** Of applying these objects. */
export function effectOfObjects(policy: Policy, objects: readonly RbacObject[]): Effect {
  const top = {
    ...EMPTY_SNAPSHOT,
    roles: objects.filter(isRole),
    bindings: objects.filter((each) => "roleRef" in each),
  };
  return effectOf(policy, new Policy(overlay(policy.snapshot, top), policy));
}

/** Undefined for a fix of something that only the text has, such as an invalid object or an unknown field. */
export function effectOfFix(policy: Policy, { object, edits }: Fix): Effect | undefined {
  const own = object.kind.endsWith("Binding")
    ? policy.binding(object)
    : object.kind.endsWith("Role")
      ? policy.role(object.name, object.namespace)
      : undefined;
  if (!own || edits.some(({ op }) => op === "quote" || op === "rename" || op === "indent")) return undefined;
  const written = manifestOf(own);
  const fixed = edits.reduce<unknown>((value, edit) => editValue(value, edit, ""), written);
  const added = edits.flatMap((edit) =>
    edit.op === "extract" ? { ...edit.into, [edit.path[0]]: written[edit.path[0]] } : [],
  );
  const { roles, bindings } = readManifests([{ name: "", text: JSON.stringify([fixed, ...added]) }]).objects;
  return roles.length + bindings.length > 0 ? effectOfObjects(policy, [...roles, ...bindings]) : undefined;
}
