import { getOrCreate, memoize, unique } from "./collections.ts";
import type { FeederGraph } from "./feeder-graph.ts";
import type { Labels, Requirement, Role } from "./model.ts";
import type { Policy } from "./policy.ts";
import { formatRequirement, labelValue, needsKey, requirementsOf, satisfies } from "./selector.ts";
import { editDistance } from "./spelling.ts";

/** How one role fares against one requirement of a selector. */
export interface RequirementCheck {
  readonly requirement: Requirement;
  readonly holds: boolean;
  /** The role's label under that key, or under a misspelling of it. */
  readonly found?: { readonly key: string; readonly value: string };
  /** The failure looks like a typo in the label's key or value. */
  readonly typo?: "key" | "value";
}

/** A ClusterRole that seems meant to feed an aggregate and does not. */
export interface NearMiss {
  readonly role: Role;
  readonly selector: number;
  /** `some-labels`: the role carries only some of the labels that the selector requires. */
  readonly cause: "some-labels" | "key" | "value";
  readonly checks: readonly RequirementCheck[];
}

/** Whether two spellings differ only by case, or by a typo in a word long enough to tell. Numbers are no typos. */
function isTypo(a: string, b: string): boolean {
  if (a === b || Math.abs(a.length - b.length) > 4 || a.replace(/\d/g, "") === b.replace(/\d/g, "")) return false;
  const words = (text: string): string[] => text.toLowerCase().split(/[-_./]/);
  const [left, right] = [words(a), words(b)];
  if (left.join("") === right.join("")) return true;
  if (left.length !== right.length) return false;
  const differing = left.flatMap((word, index) => (word === right[index] ? [] : [[word, right[index] ?? ""] as const]));
  const [pair] = differing;
  if (!pair || differing.length > 1) return false;
  const [one, other] = pair;
  const length = Math.max(one.length, other.length);
  if (length < 4 || one.replace(/\d/g, "") === other.replace(/\d/g, "")) return false;
  const limit = length < 9 ? 1 : 2;
  return editDistance(one, other, limit) <= limit;
}

export function checkRequirement(labels: Labels | undefined, requirement: Requirement): RequirementCheck {
  const holds = satisfies(labels, requirement);
  const value = labelValue(labels, requirement.key);
  if (value !== undefined) {
    const typo = !holds && requirement.operator === "In" && requirement.values?.some((each) => isTypo(each, value));
    return { requirement, holds, found: { key: requirement.key, value }, typo: typo ? "value" : undefined };
  }
  if (holds) return { requirement, holds };
  const misspelt = Object.entries(labels ?? {}).find(
    ([key, given]) => isTypo(key, requirement.key) && satisfies({ [requirement.key]: given }, requirement),
  );
  if (!misspelt) return { requirement, holds };
  return { requirement, holds, found: { key: misspelt[0], value: misspelt[1] }, typo: "key" };
}

export function explainCheck({ requirement, holds, found, typo }: RequirementCheck): string {
  const wanted = formatRequirement(requirement);
  if (holds) return `meets ${wanted}`;
  if (!found) return `lacks ${wanted}`;
  const has = `${found.key}=${found.value}`;
  return typo ? `has ${has}, a typo for ${wanted}` : `has ${has}, not ${wanted}`;
}

export function explainFailures(checks: readonly RequirementCheck[]): string {
  return checks.flatMap((each) => (each.holds ? [] : explainCheck(each))).join("; ");
}

const unselectedByKey = memoize((_: FeederGraph) => new Map<string, Role[]>());
const typosByKey = memoize((_: FeederGraph) => new Map<string, string[]>());

export function nearMissesOf(policy: Policy, aggregate: Role): NearMiss[] {
  const { graph } = policy;
  const spellings = (key: string): string[] =>
    getOrCreate(typosByKey(graph), key, () => [key, ...[...graph.labelKeys()].filter((other) => isTypo(key, other))]);
  let reached: ReadonlyMap<Role, number> | undefined;
  const unselectedLabelled = (key: string): Role[] =>
    getOrCreate(unselectedByKey(graph), key, () =>
      graph.rolesLabelled(key).filter((role) => graph.fedBy(role).length === 0),
    );
  const misses = new Map<Role, NearMiss>();

  aggregate.selectors?.forEach((selector, index) => {
    const requirements = requirementsOf(selector);
    const keys = requirements.filter(needsKey).flatMap(({ key }) => spellings(key));
    const mayWantTooMuch = requirements.length > 1 && graph.matchesOf(aggregate)[index]?.length === 0;
    for (const role of unique(
      keys.flatMap((key) => (mayWantTooMuch ? graph.rolesLabelled(key) : unselectedLabelled(key))),
    )) {
      if (misses.has(role) || (reached ??= graph.upstreamOf(aggregate)).has(role)) continue;
      const checks = requirements.map((requirement) => checkRequirement(role.labels, requirement));
      const cause = causeOf(checks, mayWantTooMuch, graph.fedBy(role).length > 0);
      if (cause) misses.set(role, { role, selector: index, cause, checks });
    }
  });
  return [...misses.values()];
}

function causeOf(
  checks: readonly RequirementCheck[],
  takesNothing: boolean,
  feedsAnother: boolean,
): NearMiss["cause"] | undefined {
  const failed = checks.filter(({ holds }) => !holds);
  // A label that another aggregate takes is deliberate, however much it resembles this one.
  if (failed.every(({ typo }) => typo)) return feedsAnother ? undefined : failed[0]?.typo;
  // A selector that does take roles narrows on purpose.
  const someHold = checks.some(({ holds, requirement }) => holds && needsKey(requirement));
  return takesNothing && someHold && failed.every(({ found }) => !found) ? "some-labels" : undefined;
}
