/** Plays a timeline's records in order, and tells who gained and lost what by each. */
import { nearestDefaults } from "@rolegraph/defaults";
import type { SnapshotFile } from "@rolegraph/manifests";
import {
  append,
  type Cause,
  causesOf,
  diffPolicies,
  type Gap,
  gapOverRoleOf,
  isRole,
  keyOf,
  type ObjectRef,
  Policy,
  type RbacObject,
  refOf,
  type Snapshot,
  type SubjectDiff,
  unique,
} from "@rolegraph/rbac";
import { gapsOfText, layOverDefaults, type PastRestriction, restrictPast, shownOfPast } from "@rolegraph/sources";
import { HistoryDatabase } from "./database.ts";
import { KnownObjects, type ObjectChange } from "./known-objects.ts";
import { fileOfObjects, STORED_PARTS, type StoredList } from "./objects.ts";
import { forEachSpan, type RecordInfo, type StoredSpan } from "./past.ts";
import { viewerAt } from "./reused-names.ts";

/** The aggregation controller writes a moment after the change that it follows. So many changes back, a cause is looked for. */
const RECENT_ROLES = 20;

/** An object whose change gave or took something. */
export interface Blamed {
  readonly object: ObjectRef;
  readonly change: "created" | "changed" | "deleted";
  /** The name of a binding's role. */
  readonly role?: string;
  /** The field manager. A deletion leaves none. */
  readonly manager?: string;
  /** The records between which the object was written. */
  readonly between: readonly [RecordInfo, RecordInfo];
}

/** Subjects got or lost a role whose rules were not read, so no difference in access shows it. */
export interface UnreadGrant extends Blamed {
  readonly side: Cause["side"];
  readonly members: readonly Pick<SubjectDiff, "subject" | "namespace">[];
}

export interface Moment {
  readonly record: RecordInfo;
  readonly subjects: readonly SubjectDiff[];
  readonly causes: readonly (Cause & Omit<Blamed, "object">)[];
  readonly unread: readonly UnreadGrant[];
}

interface RecentRole extends Blamed {
  /** The aggregates that the role fed before or after its change. */
  readonly feeds: ReadonlySet<string>;
}

function blame({ before, after }: ObjectChange, between: Blamed["between"]): Blamed {
  const object = (after ?? before) as RbacObject;
  return {
    object: refOf(object),
    role: isRole(object) ? undefined : object.roleRef.name,
    change: !before ? "created" : after ? "changed" : "deleted",
    manager: after?.manager,
    between,
  };
}

function unreadGrantsOf(
  change: ObjectChange,
  between: Blamed["between"],
  before: Policy,
  after: Policy,
): UnreadGrant[] {
  const sides = [
    ["gained", after, change.after, change.before],
    ["lost", before, change.before, change.after],
  ] as const;
  return sides.flatMap(([side, policy, own, other]) => {
    if (!own || isRole(own) || policy.roleOf(own) || !gapOverRoleOf(policy, own)) return [];
    const kept = new Set(
      other && !isRole(other) && keyOf(other.roleRef) === keyOf(own.roleRef) ? other.subjects.map(keyOf) : [],
    );
    const members = own.subjects.flatMap((subject) =>
      kept.has(keyOf(subject)) ? [] : { subject, namespace: own.namespace },
    );
    return members.length > 0 ? { ...blame(change, between), role: own.roleRef.name, side, members } : [];
  });
}

/** Whether only the rules that the controller stores in an aggregated role differ. */
function isByController({ before, after }: ObjectChange): boolean {
  const own = (object: RbacObject | undefined): string => JSON.stringify({ ...object, rules: undefined });
  return after !== undefined && isRole(after) && after.selectors !== undefined && own(before) === own(after);
}

function downstreamNames(policy: Policy, name: string): string[] {
  const role = policy.role(name);
  return role ? Array.from(policy.graph.downstreamOf(role).keys(), (each) => each.name) : [];
}

export interface ReplayOptions {
  /** Records before this one only bring the objects up to date. */
  readonly from: RecordInfo;
  readonly defaultsOf: (version: string) => Snapshot;
  readonly onGaps: (gaps: readonly Gap[]) => void;
  /** Only what this shows is played, so nothing else can be a change or a cause. */
  readonly viewer?: PastRestriction;
  /** Of namespaces, as `deletionsOfNamespaces` gives them. */
  readonly deletions: ReadonlyMap<string, number>;
}

/** `records` are consecutive ones of one timeline. The first is the starting point, and has no moment. */
export function* playRecords(
  database: HistoryDatabase,
  records: readonly RecordInfo[],
  { from, defaultsOf, onGaps, viewer, deletions }: ReplayOptions,
): Generator<Moment> {
  const [first, last] = [records[0], records.at(-1)];
  if (!first || !last) return;
  const [starting, ending] = [new Map<number, StoredSpan[]>(), new Map<number, StoredSpan[]>()];
  database.reading(() =>
    forEachSpan(database, first, last, ["roles", "bindings", ...STORED_PARTS], (span) => {
      append(starting, Math.max(span.since, first.id), span);
      if (span.until !== null) append(ending, span.until, span);
    }),
  );
  const [known, parts, alive] = [
    new KnownObjects(),
    new Map<StoredList, object[]>(),
    new Map<StoredSpan, RbacObject>(),
  ];
  let [head, policy, previous]: [SnapshotFile | undefined, Policy | undefined, RecordInfo] = [
    undefined,
    undefined,
    first,
  ];
  let recent: RecentRole[] = [];
  const policyOf = (file: SnapshotFile, namespaces: readonly string[] | undefined, like?: Policy): Policy => {
    const defaults = defaultsOf(file.defaults ?? nearestDefaults(file.snapshot.kubernetesVersion));
    const snapshot = layOverDefaults(
      { ...file, snapshot: { ...file.snapshot, ...known.objectsIn(namespaces) } },
      defaults,
    );
    // The last record may have been about other namespaces, whose bindings would cost more to take out than to index anew.
    return (policy = new Policy(snapshot, like ?? policy?.withoutBindings, defaults));
  };
  for (const record of records) {
    const [added, removed, earlier]: [RbacObject[], RbacObject[], SnapshotFile | undefined] = [[], [], head];
    let isWide = false;
    for (const span of ending.get(record.id) ?? []) {
      const object = alive.get(span);
      if (object && alive.delete(span)) removed.push(object);
    }
    for (const span of starting.get(record.id) ?? []) {
      const { list, object } = span;
      if (list !== "roles" && list !== "bindings") {
        parts.set(list, [object]);
        isWide ||= list !== "catalogue";
        head = undefined;
      } else {
        const own = object as RbacObject;
        const rights = viewer && deletions.has(own.namespace ?? "") ? viewerAt(viewer, deletions, span.since) : viewer;
        const shown = rights ? shownOfPast(rights, own) : own;
        if (!shown) continue;
        added.push(shown);
        alive.set(span, shown);
      }
    }
    head ??= viewer ? restrictPast(fileOfObjects(parts), viewer) : fileOfObjects(parts);
    const changes = known.changesBy(added, removed, head.snapshot.gaps);
    const between = [previous, (previous = record)] as const;
    if (record.id >= from.id)
      for (const file of unique([earlier ?? head, head])) onGaps([...file.snapshot.gaps, ...gapsOfText(file.snapshot)]);
    const roles = changes.filter(({ before, after }) => (after ?? before)?.kind === "ClusterRole");
    if (!earlier || (record.id < from.id && roles.length === 0) || (changes.length === 0 && !isWide)) {
      known.apply(changes);
      continue;
    }
    // A change to anything but a ClusterRole or the members reaches no further than its own namespace.
    const namespaces =
      record.id < from.id
        ? []
        : isWide || roles.length > 0
          ? undefined
          : unique(changes.flatMap(({ before, after }) => (after ?? before)?.namespace ?? []));
    const before = policyOf(earlier, namespaces);
    known.apply(changes);
    const after = policyOf(head, namespaces, before);
    const written = changes.filter((change) => !isByController(change)).map((change) => blame(change, between));
    const fresh = written.filter(({ object }) => object.kind === "ClusterRole").slice(0, RECENT_ROLES);
    recent = [
      ...fresh.map((each) => ({
        ...each,
        feeds: new Set([before, after].flatMap((side) => downstreamNames(side, each.object.name))),
      })),
      ...recent,
    ].slice(0, RECENT_ROLES);
    if (record.id < from.id) continue;
    const { subjects } = diffPolicies(before, after);
    const byKey = new Map(written.map((each) => [keyOf(each.object), each]));
    const blamedFor = ({ object }: Cause): Blamed => {
      const related = object.kind === "ClusterRole" ? recent : [];
      const downstream = related.length > 0 ? downstreamNames(after, object.name) : [];
      return (
        byKey.get(keyOf(object)) ??
        related.find(
          (each) =>
            each.object.name === object.name || each.feeds.has(object.name) || downstream.includes(each.object.name),
        ) ?? { object: refOf(object), change: "changed", between }
      );
    };
    const causes = causesOf(before, after, subjects).map((cause) => {
      const { object, role, change, manager, between: written } = blamedFor(cause);
      return { ...cause, object, role, change, manager, between: written };
    });
    const unread = changes.flatMap((change) => unreadGrantsOf(change, between, before, after));
    if (subjects.length + unread.length > 0) yield { record, subjects, causes, unread };
  }
}
