/** Who gained and lost what, and when, by a context's history. */
import { formatTime, writersOf } from "@rolegraph/audit";
import { loadAllDefaults } from "@rolegraph/defaults";
import type {
  Coverage,
  History,
  HistoryCause,
  HistoryChanges,
  HistoryEvent,
  HistoryFilters,
  HistoryItem,
} from "@rolegraph/questions";
import {
  append,
  formatGap,
  type Gap,
  groupBy,
  isInputGap,
  joinWords,
  keyOf,
  type PolicyRule,
  RBAC_GROUP,
  rulesOfAll,
  sharedRules,
  type SubjectDiff,
  unique,
} from "@rolegraph/rbac";
import { type PastRestriction, resolveSourceSync, restrictPast, unwrap } from "@rolegraph/sources";
import { HistoryDatabase } from "./database.ts";
import { type Observation, observationsOf, recordAt, type RecordInfo, requireRecords, stateAt } from "./past.ts";
import { type Blamed, type Moment, playRecords, type ReplayOptions } from "./replay.ts";
import { deletionsOfNamespaces } from "./reused-names.ts";

const GAPS_LISTED = 1000;
const MEMBERS_SHOWN = 6;

/** The latest events are looked for among this many records, then among four times as many before those, and so on. */
const FIRST_WINDOW = 40;

/** So many records before the first that is asked about are played too, for the causes that lie there. */
const LEAD_IN = 5;

interface HistoryQuery extends HistoryFilters, Pick<ReplayOptions, "defaultsOf" | "viewer"> {
  readonly context: string;
}

/**
 * A context's history, as questions take it. It reads from the database for as long as that is open.
 * A `viewer` may read only a part. Their rights are those of the present cluster, so they get no other's records.
 */
export async function historyOf(
  database: HistoryDatabase,
  context: string,
  viewer?: PastRestriction,
): Promise<History> {
  const defaultsOf = await loadAllDefaults();
  return {
    latestPolicy() {
      const { file } = stateAt(database, context, Infinity);
      const ports = { defaults: defaultsOf, recorded: () => ({ file: viewer ? restrictPast(file, viewer) : file }) };
      return unwrap(resolveSourceSync({ kind: "recorded", context, at: "now" }, ports).about).state.policy;
    },
    changes: (filters) => new HistoryReader(database, { ...filters, context, viewer, defaultsOf }),
  };
}

class HistoryReader implements HistoryChanges {
  private readonly records: readonly RecordInfo[];
  private readonly observations: readonly Observation[];
  private readonly deletions: ReadonlyMap<string, number>;
  private readonly gaps = new Map<string, Gap>();

  constructor(
    private readonly database: HistoryDatabase,
    private readonly query: HistoryQuery,
  ) {
    const [records, observations] = database.reading(
      () => [requireRecords(database, query.context), observationsOf(database, query.context)] as const,
    );
    this.records = query.viewer ? records.filter(({ timeline }) => timeline === records.at(-1)?.timeline) : records;
    this.observations = observations.filter(({ last }) => !query.viewer || last >= (this.records[0]?.time ?? 0));
    this.deletions = query.viewer ? deletionsOfNamespaces(database, records) : new Map();
    recordAt(this.records, query.context, query.until ?? Infinity);
  }

  get unread(): Gap[] {
    return [...this.gaps.values()];
  }

  coverage(): Coverage {
    const {
      observations,
      records,
      query: { since = -Infinity, until = Infinity },
    } = this;
    const [first, last] = [records[0]?.time ?? 0, observations.at(-1)?.last ?? 0];
    const between = observations.slice(1).map((next, index) => [observations[index]?.last ?? 0, next.first] as const);
    const outside = [
      ...(since > -Infinity && since < first ? [[since, first] as const] : []),
      ...(until < Infinity && until > last ? [[last, until] as const] : []),
    ];
    const gaps = [...between, ...outside].filter(([from, to]) => to > since && from < until && to - from > 1);
    const longest = gaps
      .toSorted(([a, b], [c, d]) => d - c - (b - a))
      .slice(0, GAPS_LISTED)
      .sort(([a], [b]) => a - b);
    const restarts = records.filter(
      ({ timeline, time }, index) =>
        index > 0 && timeline !== records[index - 1]?.timeline && time >= since && time <= until,
    );
    return {
      from: formatTime(first),
      to: formatTime(last),
      gaps: longest.map(([from, to]) => ({ from: formatTime(from), to: formatTime(to) })),
      gapCount: gaps.length,
      restarts: restarts.map(({ time }) => formatTime(time)),
    };
  }

  *items(): Generator<HistoryItem> {
    for (const { record, subjects, causes, unread } of this.moments(this.asked())) {
      const byMember = new Map<SubjectDiff, HistoryCause[]>();
      for (const cause of causes) {
        const told = this.describeCause(cause);
        for (const member of cause.members)
          if (!byMember.get(member)?.some(({ object }) => keyOf(object) === keyOf(told.object)))
            append(byMember, member, told);
      }
      const dated = this.dated(record);
      for (const grant of unread)
        for (const member of grant.members.filter((each) => this.keeps(each)))
          yield {
            ...dated,
            ...member,
            gained: [],
            lost: [],
            unreadRole: grant.side,
            causes: [this.describeCause(grant)],
          };
      for (const each of subjects.filter((member) => this.keeps(member))) {
        const [gained, lost] = [this.rulesAmong(each.gained.rules), this.rulesAmong(each.lost.rules)];
        if (gained.length + lost.length > 0)
          yield {
            ...dated,
            subject: each.subject,
            namespace: each.namespace,
            gained,
            lost,
            causes: byMember.get(each) ?? [],
          };
      }
    }
  }

  /** One for each cause, the earliest first. */
  private *events(records: readonly RecordInfo[]): Generator<HistoryEvent> {
    for (const { record, causes, unread } of this.moments(records)) {
      const previous = formatTime(record.time - 1);
      for (const grant of unread) {
        const members = grant.members.filter((each) => this.keeps(each));
        const told = {
          side: grant.side,
          rules: [],
          members: members.slice(0, MEMBERS_SHOWN),
          memberCount: members.length,
        };
        if (members.length > 0) yield { ...this.dated(record), previous, ...this.describeCause(grant), ...told };
      }
      for (const same of groupBy(causes, ({ object, side }) => side + keyOf(object)).values()) {
        const [first] = same as [Moment["causes"][number]];
        const members = unique(same.flatMap((cause) => cause.members)).filter(
          (each) => this.keeps(each) && this.rulesAmong(each[first.side].rules).length > 0,
        );
        if (members.length === 0) continue;
        const isWhole = same.length === 1 && members.length === first.members.length;
        const rules = this.rulesAmong(
          isWhole
            ? first.rules()
            : sharedRules(
                same.flatMap((cause) => cause.rules()),
                rulesOfAll(members, first.side),
              ),
        );
        const shown = members.slice(0, MEMBERS_SHOWN).map(({ subject, namespace }) => ({ subject, namespace }));
        if (rules.length > 0)
          yield {
            ...this.dated(record),
            previous,
            ...this.describeCause(first),
            side: first.side,
            rules,
            members: shown,
            memberCount: members.length,
          };
      }
    }
  }

  latestEvents(wanted: number): { items: HistoryEvent[]; earlier?: string } {
    const asked = this.asked();
    let [items, end]: [HistoryEvent[], number] = [[], asked.length];
    for (let size = wanted === Infinity ? end : FIRST_WINDOW; end > 0 && items.length < wanted; size *= 4) {
      const found = [...this.events(asked.slice(Math.max(0, end - size), end))];
      [items, end] = [items.concat(found.reverse()), end - size];
    }
    const oldest = items[wanted - 1]?.time;
    const shown = oldest === undefined ? items : items.filter(({ time }) => time >= oldest);
    const earlier = shown.length < items.length || end > 0 ? shown.at(-1)?.previous : undefined;
    return { items: shown, earlier };
  }

  private asked(): RecordInfo[] {
    const { since = -Infinity, until = Infinity } = this.query;
    const asked = this.records.filter(({ time }) => time >= since && time <= until);
    // Where nothing changed, what the standing record could not see may have.
    return asked.length > 0 ? asked : this.records.filter(({ time }) => time < since).slice(-1);
  }

  private *moments(records: readonly RecordInfo[]): Generator<Moment> {
    const { since = -Infinity, viewer, defaultsOf } = this.query;
    const onGaps = (gaps: readonly Gap[]): void => {
      for (const gap of gaps)
        if (gap.group === RBAC_GROUP || isInputGap(gap) || gap.type === "members") this.gaps.set(formatGap(gap), gap);
    };
    for (const [timeline, own] of groupBy(records, (record) => record.timeline)) {
      const [from, last] = [own[0] as RecordInfo, own.at(-1) as RecordInfo];
      const all = this.records.filter((record) => record.timeline === timeline && record.id <= last.id);
      const lead = all.indexOf(from) - LEAD_IN;
      const start = Math.max(
        0,
        all.findLastIndex(({ isPartial }, index) => index <= lead && !isPartial),
      );
      const options = { from, onGaps, viewer, defaultsOf, deletions: this.deletions };
      for (const moment of playRecords(this.database, all.slice(start), options))
        if (moment.record.time >= since) yield moment;
    }
  }

  private keeps({ subject, namespace }: Pick<SubjectDiff, "subject" | "namespace">): boolean {
    const { isSubject, inNamespace } = this.query;
    return (isSubject?.(subject) ?? true) && (namespace === undefined || (inNamespace?.(namespace) ?? true));
  }

  private rulesAmong(rules: readonly PolicyRule[]): readonly PolicyRule[] {
    const { isRule } = this.query;
    return isRule ? rules.filter(isRule) : rules;
  }

  /** The end of the last observation, if this record is the first thing known after a gap. */
  private gapBefore({ time }: RecordInfo): number | undefined {
    const at = this.observations.findIndex(({ first }) => first === time);
    return at > 0 ? this.observations[at - 1]?.last : undefined;
  }

  private dated(record: RecordInfo): Pick<HistoryItem, "time" | "after"> {
    const after = this.gapBefore(record);
    return { time: formatTime(record.time), after: after === undefined ? undefined : formatTime(after) };
  }

  private describeCause({ object, role, change, manager, between: [previous, record] }: Blamed): HistoryCause {
    const { writes } = this.query;
    const from = this.gapBefore(record) ?? previous.time;
    const writers = writes ? writersOf(writes, object, change === "deleted", from, record.time) : [];
    return { object, role, change, manager, user: writers.length > 0 ? joinWords(writers, 5, "or") : undefined };
  }
}
