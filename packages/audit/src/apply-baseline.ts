/** Picks the risks or escalation paths that were asked for, and leaves out those that a baseline accepts. */
import { type Gap, hidingGaps, type Identity, keyOf, memoize, type Policy, type Subject } from "@rolegraph/rbac";
import {
  type Baseline,
  type BaselineEntry,
  type BaselineStatus,
  entryOfPath,
  entryOfRisk,
  pathStatuses,
  riskStatuses,
  widerIds,
} from "./baseline.ts";
import { today } from "./days.ts";
import {
  allPaths,
  fingerprintOfPath,
  type Path,
  pathsOf,
  touchesNamespace,
  withoutDefaultPaths,
} from "./escalations/paths.ts";
import { fingerprintOf, type SubjectRisk } from "./risks/binding-rule.ts";
import { ADMIN } from "./risks/risk-rule.ts";
import { allSubjectRisks, isDefaultRisk, risksOfIdentity } from "./risks/subject-risks.ts";

interface ResultQuery {
  readonly identity?: Identity;
  /** A key such as `Group//sre`. */
  readonly subject?: string;
  readonly isPicked?: (namespace: string | undefined) => boolean;
  /** Also what Kubernetes' own bindings give. */
  readonly builtIn?: boolean;
  readonly entries?: boolean;
  readonly baseline?: Baseline;
  readonly inputGaps: readonly Gap[];
}

export interface BaselineCounts {
  /** How many results Kubernetes' own bindings give. They are listed only with `builtIn`. */
  readonly builtIn: number;
  /** Where namespaces are picked: how many cluster-wide results of other subjects reach there too. They are not listed. */
  readonly inherited?: number;
  /** How many results are left out because the baseline accepts them. */
  readonly accepted: number;
  /** How many listed results were accepted in a milder form, and how many until a day that has passed. */
  readonly worse: number;
  readonly expired: number;
  /** The baseline's entries for those. */
  readonly returned: readonly { readonly status: "worse" | "expired"; readonly entry: BaselineEntry }[];
  /** The baseline's entries that no result needs any more. Absent where that cannot be known. */
  readonly stale?: readonly BaselineEntry[];
  /** With `entries`: all results, accepted or not, as entries for a baseline. */
  readonly entries?: readonly BaselineEntry[];
}

/** Risks and paths are filtered alike. */
export interface ResultKind<Item> {
  readonly section: keyof Baseline;
  all(policy: Policy, identity: Identity | undefined): readonly Item[];
  /** Those that Kubernetes' own bindings do not explain. */
  own(policy: Policy, all: readonly Item[]): readonly Item[];
  touches(item: Item, isPicked: (namespace: string | undefined) => boolean): boolean;
  isClusterWide(item: Item): boolean;
  statuses(baseline: Baseline, today: string): (item: Item) => BaselineStatus;
  entryOf(item: Item): BaselineEntry;
  idOf(item: Item): string;
  /** The ids of the results that take the place of this one when it grows. */
  widerIds(id: string): string[];
}

export interface BaselineResult<Item> {
  /** All that was asked for, and those of them that are not accepted. */
  readonly wanted: readonly Item[];
  readonly fresh: readonly Item[];
  readonly baselineCounts: BaselineCounts;
}

export function applyBaseline<Item extends { readonly subject: Subject }>(
  kind: ResultKind<Item>,
  policy: Policy,
  query: ResultQuery,
): BaselineResult<Item> {
  const { identity, isPicked, baseline } = query;
  const all = kind.all(policy, identity);
  const narrowed = (items: readonly Item[]): readonly Item[] =>
    isPicked === undefined && query.subject === undefined
      ? items
      : items.filter(
          (item) =>
            (query.subject === undefined || keyOf(item.subject) === query.subject) &&
            (!isPicked || kind.touches(item, isPicked)),
        );
  const [everyones, own] = [narrowed(all), narrowed(kind.own(policy, all))];
  const wanted = query.builtIn ? everyones : own;
  const entries = query.entries ? wanted.map((item) => kind.entryOf(item)) : undefined;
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
  if (!baseline) return { wanted, fresh: wanted, baselineCounts };
  const statusOf = kind.statuses(baseline, today());
  const fresh = wanted.filter((item) => {
    const result = statusOf(item);
    if (result.status !== "new") baselineCounts[result.status]++;
    if (result.status === "worse" || result.status === "expired")
      returned.push({ status: result.status, entry: result.entry });
    return result.status !== "accepted";
  });
  // What could not be read may hold the result that an entry is for.
  const isWhole = !identity && hidingGaps(policy.snapshot.gaps).length + query.inputGaps.length === 0;
  const needed = new Set(
    isWhole ? all.map(statusOf).flatMap((result) => ("entry" in result ? result.entry.id : [])) : [],
  );
  const present = new Set(isWhole ? kind.own(policy, all).map((item) => kind.idOf(item)) : []);
  const isStale = ({ id }: BaselineEntry): boolean =>
    !needed.has(id) && !kind.widerIds(id).some((each) => present.has(each));
  return {
    wanted,
    fresh,
    baselineCounts: {
      ...baselineCounts,
      stale: isWhole ? baseline[kind.section].filter(isStale) : undefined,
    },
  };
}

const ownRisksAmong = memoize((policy: Policy) =>
  memoize((all: readonly SubjectRisk[]) => all.filter((each) => !isDefaultRisk(policy, each))),
);

/** The risks that Kubernetes' own bindings do not explain. */
export function ownRisks(policy: Policy): readonly SubjectRisk[] {
  return ownRisksAmong(policy)(allSubjectRisks(policy));
}

export const RISK_RESULTS: ResultKind<SubjectRisk> = {
  section: "risks",
  all: (policy, identity) => (identity ? risksOfIdentity(policy, identity) : allSubjectRisks(policy)),
  own: (policy, all) => ownRisksAmong(policy)(all),
  touches: ({ namespace, subject }, isPicked) => isPicked(namespace) || isPicked(subject.namespace),
  isClusterWide: ({ namespace }) => namespace === undefined,
  statuses: riskStatuses,
  entryOf: entryOfRisk,
  idOf: fingerprintOf,
  widerIds,
};

export const PATH_RESULTS: ResultKind<Path> = {
  section: "escalations",
  all: (policy, identity) => (identity ? pathsOf(policy, identity) : allPaths(policy)),
  own: (_, all) => withoutDefaultPaths(all),
  touches: touchesNamespace,
  isClusterWide: ({ target }) => target === ADMIN,
  statuses: pathStatuses,
  entryOf: entryOfPath,
  idOf: fingerprintOfPath,
  widerIds: (id) => [id.replace(/^\S+/, ADMIN)].filter((each) => each !== id),
};
