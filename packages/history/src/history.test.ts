import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { formatTime } from "@rolegraph/audit";
import { ask } from "@rolegraph/questions";
import { compareRefs, countPermissions, diffPolicies, Policy, RBAC_GROUP } from "@rolegraph/rbac";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { SEED } from "../../../e2e/support/seed.ts";
import * as any from "../../rbac/src/testing/arbitraries.ts";
import { aggregated, binding, role, rule, snapshotOf } from "../../rbac/src/testing/build.ts";
import { historyOf } from "./changes.ts";
import { HistoryDatabase } from "./database.ts";
import { recordsOf, stateAt } from "./past.ts";
import { prune } from "./prune.ts";
import { Recorder } from "./recorder.ts";
import { deletionsOfNamespaces, viewerAt } from "./reused-names.ts";

const root = mkdtempSync(path.join(tmpdir(), "rolegraph-history-"));
afterAll(() => rmSync(root, { recursive: true }));

const SOURCE = { context: "test", fingerprint: "one" };
const fileOf = (objects, extra = {}) => ({ snapshot: snapshotOf(objects, extra) });
const hour = (hours) => hours * 3_600_000;

/** One record an hour, from hour 1. */
async function recorded(files, options = () => ({})) {
  const database = await HistoryDatabase.open(mkdtempSync(path.join(root, "h")), { create: true });
  const recorder = new Recorder(database);
  files.forEach((file, index) => {
    const { source = SOURCE, ...rest } = options(index);
    recorder.record(source, file, { now: hour(index + 1), ...rest });
  });
  return database;
}

const changesIn = async (database, filters = {}) => (await historyOf(database, "test")).changes(filters);
const itemsOf = async (database, filters) => [...(await changesIn(database, filters)).items()];
const timelineOf = async (database, params) =>
  ask(undefined, "timeline", params, { history: await historyOf(database, "test") });
const told = (items) =>
  items.map(
    ({ time, subject, gained, causes }) =>
      `${Date.parse(time) / hour(1)} ${subject.name} ${gained.length > 0 ? "gains" : "loses"} ${causes.map(({ object, change }) => `${object.name} ${change}`)}`,
  );
const sorted = ({ roles, bindings }) => JSON.parse(JSON.stringify([...roles, ...bindings].sort(compareRefs)));

const READER = role("reader", [rule("get", "core", "pods")]);

test("every state comes back as it was, each step's items are its diff, and pruning changes neither", async () => {
  // Each state takes a few objects from another policy, and drops a few.
  const steps = fc.tuple(
    any.objects(),
    any.objects(),
    fc.array(fc.array(fc.tuple(fc.nat(16), fc.nat(2)), { maxLength: 2 }), { minLength: 5, maxLength: 5 }),
  );
  let compared = 0;
  await fc.assert(
    fc.asyncProperty(steps, async ([one, other, edits]) => {
      const states = [one];
      for (const edit of edits)
        states.push(
          edit.reduce((objects, [at, how]) => objects.with(at, [one[at], other[at], undefined][how]), states.at(-1)),
        );
      const files = states.map((objects) => fileOf(objects.filter(Boolean), { fromCluster: true }));
      const database = await recorded(files);
      const essence = ({ subject, namespace, gained, lost }) => [
        subject,
        namespace,
        countPermissions(gained),
        countPermissions(lost),
      ];
      const expected = files
        .slice(1)
        .map((file, index) =>
          diffPolicies(new Policy(files[index].snapshot), new Policy(file.snapshot)).subjects.map((each) =>
            essence({ ...each, gained: each.gained.rules, lost: each.lost.rules }),
          ),
        );
      for (const first of [0, 3]) {
        prune(database, "test", hour(first + 1.5));
        files
          .slice(first)
          .forEach((file, index) =>
            expect(sorted(stateAt(database, "test", hour(first + index + 1.5)).file.snapshot)).toEqual(
              sorted(file.snapshot),
            ),
          );
        expect((await itemsOf(database)).map(essence)).toEqual(expected.slice(first).flat());
      }
      compared += expected.flat().length;
      database.close();
    }),
    { seed: SEED, numRuns: 12 },
  );
  expect(compared).toBeGreaterThan(25);
});

test("a version is stored once however often it returns, and an unchanged state adds none", async () => {
  const [a, b] = [fileOf([READER]), fileOf([role("reader", [rule("list", "core", "pods")])])];
  const database = await recorded([a, b, a, b, b]);
  expect(
    database.rows("SELECT (SELECT count(*) FROM objects WHERE list = 'roles'), (SELECT count(*) FROM records)"),
  ).toEqual([[2, 4]]);
  prune(database, "test", hour(9));
  expect(database.rows("SELECT count(*) FROM objects WHERE list = 'roles'")).toEqual([[1]]);
  expect(() => stateAt(database, "test", hour(3))).toThrow("before the first record");
});

test("what could not be read is unknown: it is neither lost then nor gained when it is seen again", async () => {
  const [ann, bob] = [binding("shop/ann", "reader", "ann"), binding("shop/bob", "reader", "bob")];
  const blind = {
    gaps: [{ type: "list", resource: "rolebindings", group: RBAC_GROUP, readIn: [], reason: "forbidden" }],
  };
  const database = await recorded([
    fileOf([READER], blind),
    fileOf([READER, ann, bob]),
    fileOf([READER], blind),
    fileOf([READER, ann]),
  ]);
  expect(told(await itemsOf(database))).toEqual(["4 bob loses bob deleted"]);
  expect(await timelineOf(database, { limit: 10 })).toMatchObject({
    partial: true,
    unread: blind.gaps,
  });
  expect(stateAt(database, "test", hour(3)).file.snapshot.gaps).toEqual(blind.gaps);
  prune(database, "test", hour(3.5));
  expect(told(await itemsOf(database))).toEqual(["4 bob loses bob deleted"]);
});

test("a feeder is the cause even where the controller writes each aggregate a record later", async () => {
  const stored = (name, selects, label, rules) =>
    aggregated(name, { to: selects }, { labels: { to: label }, stored: "live", rules });
  const [feeder, base] = [{ ...READER, labels: { to: "low" }, manager: "helm" }, [rule("get", "core", "nodes")]];
  const state = (hasFeeder, reached) =>
    fileOf([
      ...(hasFeeder ? [feeder] : []),
      role("base", base, { labels: { to: "low" } }),
      ...[
        ["low", "mid"],
        ["mid", "top"],
        ["top", "none"],
      ].map(([name, label]) => stored(name, name, label, reached.includes(name) ? [...base, ...READER.rules] : base)),
      binding("top", "top", "ann"),
    ]);
  const database = await recorded([
    state(false, ""),
    state(true, ""),
    state(true, "low"),
    state(true, "low mid"),
    state(true, "low mid top"),
    state(false, "low mid top"),
    state(false, "mid top"),
    state(false, "top"),
    state(false, ""),
  ]);
  const items = await itemsOf(database);
  expect(told(items)).toEqual(["5 ann gains reader created", "9 ann loses reader deleted"]);
  expect(items[0].causes[0].manager).toBe("helm");
  expect(told(await itemsOf(database, { since: hour(9) }))).toEqual(["9 ann loses reader deleted"]);
});

test("unwatched time is a gap, and another cluster starts anew", async () => {
  const granted = fileOf([READER, binding("ann", "reader", "ann")]);
  const sources = [{ uid: "a" }, { uid: "a" }, { uid: "a", fingerprint: "moved" }, { uid: "b", fingerprint: "moved" }];
  const database = await recorded([fileOf([READER]), fileOf([READER]), granted, fileOf([])], (index) => ({
    source: { ...SOURCE, ...sources[index] },
    isContinuous: index === 1,
  }));
  const [two, three, four] = [2, 3, 4].map((hours) => formatTime(hour(hours)));
  expect((await changesIn(database)).coverage()).toMatchObject({
    gaps: [
      { from: two, to: three },
      { from: three, to: four },
    ],
    restarts: [four],
  });
  expect(await itemsOf(database)).toMatchObject([{ time: three, after: two }]);
  expect([1.5, 2.5].map((hours) => stateAt(database, "test", hour(hours)).notes.join(" "))).toEqual([
    expect.stringMatching(/^At that time .* another cluster/),
    expect.stringContaining(`between ${two} and ${three}`),
  ]);
});

test("the timeline's pages together are all events, the latest first", async () => {
  const database = await recorded(
    Array.from({ length: 60 }, (_, index) => fileOf([READER, binding("shop/b", "reader", `user-${index}`)])),
  );
  const times = [];
  for (let until = Infinity; !Number.isNaN(until);) {
    const page = (await changesIn(database, { until })).latestEvents(25);
    times.push(...page.items.map(({ time }) => Date.parse(time) / hour(1)));
    until = Date.parse(page.earlier);
  }
  expect(times).toEqual(Array.from({ length: 118 }, (_, index) => 60 - Math.floor(index / 2)));
});

test("a newer schema is refused untouched, and the file is its owner's alone", async () => {
  const database = await recorded([fileOf([READER])]);
  database.run("PRAGMA user_version = 2");
  database.close();
  const before = readFileSync(database.file);
  await expect(HistoryDatabase.open(path.dirname(database.file), { create: true })).rejects.toThrow(
    "A newer Rolegraph wrote",
  );
  expect([readFileSync(database.file).equals(before), statSync(database.file).mode & 0o777]).toEqual([true, 0o600]);
});

test("a tenant sees nothing of an earlier namespace of the same name, and all of one that was only relabelled", async () => {
  const state = (user, ...namespaces) =>
    fileOf(user ? [role("shop/r", [rule("get", "core", "pods")]), binding("shop/b", "shop/r", user)] : [], {
      namespaces: [{ name: "default" }, ...namespaces].map((each) => ({ kind: "Namespace", ...each })),
    });
  const database = await recorded([
    state("first", { name: "shop" }),
    state("second", { name: "shop" }),
    state(),
    state("ann", { name: "shop" }),
    state("bob", { name: "shop", podSecurity: "baseline" }),
  ]);
  const restriction = ["roles", "rolebindings"].map((resource) => ({
    type: "list",
    resource,
    group: RBAC_GROUP,
    reason: "forbidden",
    readIn: ["shop"],
  }));
  const viewer = { restriction, held: [] };
  const items = [...(await historyOf(database, "test", viewer)).changes({}).items()];
  expect(new Set(items.map(({ subject }) => subject.name))).toEqual(new Set(["ann", "bob"]));
  expect((await itemsOf(database)).map(({ subject }) => subject.name)).toContain("first");

  const records = recordsOf(database, "test");
  const deletions = deletionsOfNamespaces(database, records);
  expect(records.map(({ id }) => viewerAt(viewer, deletions, id).restriction[0].readIn.length)).toEqual([
    0, 0, 1, 1, 1,
  ]);
});

test("a record from a clock that ran ahead is dated anew, and later ones keep their true time", async () => {
  const now = Date.now();
  const states = [[], ["ann"], ["ann", "bob"]].map((names) => fileOf([READER, binding("b", "reader", ...names)]));
  const times = [now - hour(2), now + hour(9000), now - hour(1)];
  const database = await recorded(states.slice(0, 2), (index) => ({ now: times[index] }));
  expect(stateAt(database, "test", now)).toMatchObject({
    file: { snapshot: { bindings: states[1].snapshot.bindings } },
    notes: [expect.stringContaining("in the future")],
  });
  expect(new Recorder(database).record(SOURCE, states[2], { now: times[2] })).toMatchObject({
    time: times[2],
    future: times[1],
  });
  expect(recordsOf(database, "test").map(({ time }) => time)).toEqual([times[0], times[2] - 1, times[2]]);
});

test("a clock that is days behind dates nothing anew", async () => {
  const start = Date.now() - hour(100);
  const states = Array.from({ length: 8 }, (_, index) => fileOf([binding("b", "reader", `user-${index}`)]));
  const database = await recorded(states, (index) => ({ now: start + hour(12 * index) }));
  const before = recordsOf(database, "test");
  new Recorder(database).record(SOURCE, states[0], { now: start + hour(1) });
  expect(recordsOf(database, "test").slice(0, -1)).toEqual(before);
});

test.each([
  "body = replace(body, 'reader', 'leader')",
  "body = replace(body, '{', '[')",
  "list = replace(list, 'roles', 'rules')",
  "body = CAST(x'ff' AS TEXT) WHERE packed",
])("a changed byte makes the history damaged: %s", async (change) => {
  const database = await recorded([fileOf([READER, role("long", Array(99).fill(READER.rules[0]))])]);
  database.run(`UPDATE objects SET ${change}`);
  expect(() => stateAt(database, "test", Infinity)).toThrow("it is damaged");
});
