/** What the questions about findings, risks and escalation paths have in common. */
import {
  allSubjectRisks,
  type Baseline,
  type BaselineEntry,
  baselineEntrySchema,
  EMPTY_BASELINE,
  isDefaultRisk,
  parseBaseline,
  type Standing,
} from "@rolegraph/audit";
import { memoize, type Policy, type Severity } from "@rolegraph/rbac";
import type * as z from "zod/mini";
import type { Schemas } from "../schemas.ts";
import { flag, identityParams, optional, repeated } from "./common.ts";

export const auditParams = {
  ...identityParams,
  builtIn: flag,
  accepted: repeated,
  baseline: optional,
  fingerprints: flag,
};

// oxlint-disable-next-line typescript/explicit-module-boundary-types -- the schema is the type's declaration
export function auditPage<Item extends z.ZodMiniType>(t: Schemas, item: Item) {
  return {
    ...t.page(item),
    /** How many results Kubernetes' own bindings give. They are among `items` only with `builtIn`. */
    builtIn: t.number,
    /** How many results are left out because the text of a `baseline` file, or the fingerprints in `accepted`, accept them. */
    accepted: t.number,
    /** How many of `items` were accepted in a milder form. */
    worse: t.number,
    /** With `fingerprints`: those of all results, accepted or not. */
    fingerprints: t.maybeTexts,
    /** With `fingerprints`: the same results, as entries for a baseline. */
    entries: t.optional(t.list(baselineEntrySchema())),
  };
}

interface Sifted<Item> {
  readonly fresh: readonly Item[];
  readonly tally: { accepted: number; worse: number; fingerprints?: string[]; entries?: BaselineEntry[] };
}

/** Leaves out what is accepted. */
export function sift<Item>(
  items: readonly Item[],
  params: { accepted?: readonly string[]; baseline?: string; fingerprints?: boolean },
  standings: (baseline: Baseline) => (item: Item) => Standing,
  entryOf: (item: Item) => BaselineEntry,
): Sifted<Item> {
  const entries = params.fingerprints ? items.map(entryOf) : undefined;
  const tally = { accepted: 0, worse: 0, fingerprints: entries?.map(({ id }) => id), entries };
  if (params.baseline === undefined && !params.accepted?.length) return { fresh: items, tally };
  const standingOf = standings(params.baseline === undefined ? EMPTY_BASELINE : parseBaseline(params.baseline));
  const given = new Set(params.accepted);
  const fresh = items.filter((item) => {
    const standing = given.size > 0 && given.has(entryOf(item).id) ? "accepted" : standingOf(item);
    if (standing !== "new") tally[standing]++;
    return standing !== "accepted";
  });
  return { fresh, tally };
}

export function countsOf(items: readonly { readonly severity: Severity }[]): Record<Severity, number> {
  const counts = { error: 0, warning: 0, note: 0 };
  for (const { severity } of items) counts[severity]++;
  return counts;
}

/** The risks that Kubernetes' own bindings do not explain. */
export const ownRisks = memoize((policy: Policy) =>
  allSubjectRisks(policy).filter((each) => !isDefaultRisk(policy, each)),
);
