/** What the questions about findings, risks and escalation paths have in common. */
import {
  ADMIN,
  allPaths,
  allSubjectRisks,
  type Baseline,
  type BaselineEntry,
  baselineEntrySchema,
  type ChokePoints,
  chokePointsOf,
  entryOfPath,
  entryOfRisk,
  isDefaultRisk,
  parseBaseline,
  type Path,
  pathsOf,
  pathStatuses,
  risksOfIdentity,
  riskStatuses,
  type BaselineStatus,
  type SubjectRisk,
  TARGETS,
  today,
  touchesNamespace,
  withoutDefaultPaths,
} from "@rolegraph/audit";
import {
  groupBy,
  hidingGaps,
  type Identity,
  keyOf,
  memoize,
  Policy,
  type Severity,
  type Subject,
} from "@rolegraph/rbac";
import { inputGaps, type State } from "@rolegraph/sources";
import * as z from "zod/mini";
import { AUDIT_LISTS } from "../question.ts";
import type { Schemas } from "../schemas.ts";
import { flag, identityParams, optional, optionalIdentity, remembering } from "./common.ts";
import { checkNames } from "./lookup.ts";
import { namespaceFilter, namespacePatterns } from "./namespace.ts";

/** `namespace` has patterns. `subject` is a key such as `Group//sre`, and keeps what the bindings of that very subject give. */
export const auditParams = {
  ...identityParams,
  namespace: optional,
  subject: optional,
  builtIn: flag,
  baseline: optional,
  entries: flag,
};

type AuditParams = Partial<z.output<z.ZodMiniObject<typeof auditParams>>>;

export const AUDIT_DEPENDS_ON = { lists: AUDIT_LISTS, namespacePatterns };

// oxlint-disable-next-line typescript/explicit-module-boundary-types -- the schema is the type's declaration
export function baselineCountSchemas(t: Schemas) {
  const entries = t.list(baselineEntrySchema());
  return {
    /** How many results Kubernetes' own bindings give. They are among `items` only with `builtIn`. */
    builtIn: t.number,
    /** With `namespace`: how many cluster-wide results of other subjects reach there too. They are not among `items`. */
    inherited: t.optional(t.number),
    /** How many results are left out because the text of a `baseline` file accepts them. */
    accepted: t.number,
    /** How many of `items` were accepted in a milder form, and how many until a day that has passed. */
    worse: t.number,
    expired: t.number,
    /** The baseline's entries for those. */
    returned: t.list(t.object({ status: t.oneOf(["worse", "expired"]), entry: baselineEntrySchema() })),
    /** The baseline's entries that no result needs any more. Absent where that cannot be known. */
    stale: t.optional(entries),
    /** With the parameter `entries`: all results, accepted or not, as entries for a baseline. */
    entries: t.optional(entries),
  };
}

export type BaselineCounts = z.output<z.ZodMiniObject<ReturnType<typeof baselineCountSchemas>>>;

/** Risks and paths are filtered alike. */
interface ResultKind<Item> {
  readonly section: keyof Baseline;
  all(policy: Policy, identity: Identity | undefined): readonly Item[];
  /** Those that Kubernetes' own bindings do not explain. */
  own(policy: Policy, all: readonly Item[]): readonly Item[];
  touches(item: Item, isPicked: (namespace: string | undefined) => boolean): boolean;
  isClusterWide(item: Item): boolean;
  statuses(baseline: Baseline, today: string): (item: Item) => BaselineStatus;
  entryOf(item: Item): BaselineEntry;
}

interface BaselineResult<Item> {
  /** All that was asked for, and those of them that are not accepted. */
  readonly wanted: readonly Item[];
  readonly fresh: readonly Item[];
  readonly baselineCounts: BaselineCounts;
}

function applyBaseline<Item extends { readonly subject: Subject }>(
  kind: ResultKind<Item>,
  state: State,
  params: AuditParams,
): BaselineResult<Item> {
  const { policy } = state;
  const [identity, isPicked] = [optionalIdentity(policy, params), namespaceFilter(params.namespace)];
  const all = kind.all(policy, identity);
  const narrowed = (items: readonly Item[]): readonly Item[] =>
    isPicked === undefined && params.subject === undefined
      ? items
      : items.filter(
          (item) =>
            (params.subject === undefined || keyOf(item.subject) === params.subject) &&
            (!isPicked || kind.touches(item, isPicked)),
        );
  const [everyones, own] = [narrowed(all), narrowed(kind.own(policy, all))];
  const wanted = params.builtIn ? everyones : own;
  const entries = params.entries ? wanted.map((item) => kind.entryOf(item)) : undefined;
  const inherited =
    isPicked &&
    kind.own(policy, all).filter((item) => kind.isClusterWide(item) && !kind.touches(item, isPicked)).length;
  const returned: BaselineCounts["returned"][number][] = [];
  const baselineCounts = {
    builtIn: everyones.length - own.length,
    inherited,
    accepted: 0,
    worse: 0,
    expired: 0,
    returned,
    entries,
  };
  if (params.baseline === undefined) return { wanted, fresh: wanted, baselineCounts };
  const baseline = parseBaseline(params.baseline);
  const statusOf = kind.statuses(baseline, today());
  const fresh = wanted.filter((item) => {
    const result = statusOf(item);
    if (result.status !== "new") baselineCounts[result.status]++;
    if (result.status === "worse" || result.status === "expired")
      returned.push({ status: result.status, entry: result.entry });
    return result.status !== "accepted";
  });
  // What could not be read may hold the result that an entry is for.
  const isWhole = !identity && hidingGaps(policy.snapshot.gaps).length + inputGaps(state).length === 0;
  const needed = new Set(
    isWhole ? all.map(statusOf).flatMap((result) => ("entry" in result ? result.entry.id : [])) : [],
  );
  return {
    wanted,
    fresh,
    baselineCounts: {
      ...baselineCounts,
      stale: isWhole ? baseline[kind.section].filter(({ id }) => !needed.has(id)) : undefined,
    },
  };
}

/** The parameters that `applyBaseline` reads, and the day, on which expiry depends. */
function cacheKeyOf({
  user,
  group,
  namespace,
  subject,
  builtIn,
  baseline,
  entries,
}: AuditParams): AuditParams & { day: string } {
  return { user, group, namespace, subject, builtIn, baseline, entries, day: today() };
}

const ownRisksAmong = memoize((policy: Policy) =>
  memoize((all: readonly SubjectRisk[]) => all.filter((each) => !isDefaultRisk(policy, each))),
);

/** The risks that Kubernetes' own bindings do not explain. */
export function ownRisks(policy: Policy): readonly SubjectRisk[] {
  return ownRisksAmong(policy)(allSubjectRisks(policy));
}

const RISKS: ResultKind<SubjectRisk> = {
  section: "risks",
  all: (policy, identity) => (identity ? risksOfIdentity(policy, identity) : allSubjectRisks(policy)),
  own: (policy, all) => ownRisksAmong(policy)(all),
  touches: ({ namespace, subject }, isPicked) => isPicked(namespace) || isPicked(subject.namespace),
  isClusterWide: ({ namespace }) => namespace === undefined,
  statuses: riskStatuses,
  entryOf: entryOfRisk,
};

const PATHS: ResultKind<Path> = {
  section: "escalations",
  all: (policy, identity) => (identity ? pathsOf(policy, identity) : allPaths(policy)),
  own: (_, all) => withoutDefaultPaths(all),
  touches: touchesNamespace,
  isClusterWide: ({ target }) => target === ADMIN,
  statuses: pathStatuses,
  entryOf: entryOfPath,
};

const risksAfterBaseline = remembering((state: State, params: AuditParams) => applyBaseline(RISKS, state, params));
const pathsAfterBaseline = remembering((state: State, params: AuditParams) => applyBaseline(PATHS, state, params));

export function applyBaselineToRisks(state: State, params: AuditParams): BaselineResult<SubjectRisk> {
  return risksAfterBaseline(state, cacheKeyOf(params));
}

export function applyBaselineToPaths(state: State, params: AuditParams): BaselineResult<Path> {
  return pathsAfterBaseline(state, cacheKeyOf(params));
}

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
