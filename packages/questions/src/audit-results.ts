/** What the answers about findings, risks and escalation paths have in common. */
import {
  applyBaseline,
  baselineEntrySchema,
  type BaselineResult,
  type ChokePoints,
  chokePointsOf,
  parseBaseline,
  type Path,
  PATH_RESULTS,
  type ResultKind,
  RISK_RESULTS,
  TARGETS,
  today,
} from "@rolegraph/audit";
import { groupBy, memoize, type Severity, type Subject } from "@rolegraph/rbac";
import { inputGaps, type State } from "@rolegraph/sources";
import { checkNames } from "./lookup.ts";
import { remembering } from "./page.ts";
import type { AuditParams } from "./params/audit.ts";
import { optionalIdentity } from "./params/common.ts";
import { namespaceFilter, namespacePatterns } from "./params/namespace.ts";
import { AUDIT_LISTS } from "./question.ts";
import type { Schemas } from "./schemas.ts";

export const AUDIT_DEPENDS_ON = { lists: [...AUDIT_LISTS, "access-policy"] as const, namespacePatterns };

// oxlint-disable-next-line typescript/explicit-module-boundary-types -- the schema is the type's declaration
export function baselineCountSchemas(t: Schemas) {
  const entries = t.list(baselineEntrySchema());
  return {
    builtIn: t.number,
    inherited: t.optional(t.number),
    accepted: t.number,
    worse: t.number,
    expired: t.number,
    returned: t.list(t.object({ status: t.oneOf(["worse", "expired"]), entry: baselineEntrySchema() })),
    stale: t.optional(entries),
    entries: t.optional(entries),
  };
}

/** Results are remembered by the parameters that they depend on, and by the day, on which expiry depends. */
function resultsOf<Item extends { readonly subject: Subject }>(
  kind: ResultKind<Item>,
): (state: State, params: AuditParams) => BaselineResult<Item> {
  const remembered = remembering((state: State, params: AuditParams & { day: string }) =>
    applyBaseline(kind, state.policy, {
      ...params,
      identity: optionalIdentity(state.policy, params),
      isPicked: namespaceFilter(params.namespace),
      baseline: params.baseline === undefined ? undefined : parseBaseline(params.baseline),
      inputGaps: inputGaps(state),
    }),
  );
  return (state, { user, group, namespace, subject, builtIn, baseline, entries }) =>
    remembered(state, { user, group, namespace, subject, builtIn, baseline, entries, day: today() });
}

export const applyBaselineToRisks = resultsOf(RISK_RESULTS);
export const applyBaselineToPaths = resultsOf(PATH_RESULTS);

const byTarget = memoize((paths: readonly Path[]) => groupBy(paths, ({ target }) => target));

/** The same list each time, so that what is worked out from it is kept. */
export function pathsTo(paths: readonly Path[], target: string): readonly Path[] {
  return byTarget(paths).get(target) ?? [];
}

/** The targets that some of the paths reach, each with their number. */
export function targetsOf(paths: readonly Path[]): { name: string; title: string; count: number }[] {
  return Object.entries(TARGETS)
    .map(([name, { title }]) => ({ name, title, count: pathsTo(paths, name).length }))
    .filter(({ count }) => count > 0);
}

const ranked = memoize(chokePointsOf);

/** A ranking that is not wanted is empty and incomplete. */
export function chokePointsAmong(paths: readonly Path[], isWanted = true): ChokePoints {
  return isWanted ? ranked(paths) : { items: [], isComplete: false };
}

export function checkTarget(target: string | undefined): void {
  checkNames(
    target === undefined ? [] : [target],
    Object.keys(TARGETS).map((name) => ({ name })),
    "target",
  );
}

export function countsOf(items: readonly { readonly severity: Severity }[]): Record<Severity, number> {
  const counts = { error: 0, warning: 0, note: 0 };
  for (const { severity } of items) counts[severity]++;
  return counts;
}
