/** Whatever happens to a writer, the file opens with every finished record. */
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { HistoryDatabase, recordsOf, stateAt } from "@rolegraph/history";
import { expect, test } from "vitest";
import { binding } from "../../packages/rbac/src/testing/build.ts";
import { BIN, ENV, rolegraph, SCRATCH, spawnRolegraph } from "../support/command.ts";
import { fileOf } from "../support/objects.ts";

const stateOf = (user, size) =>
  fileOf(
    `history-${user}.json`,
    Array.from({ length: size }, (_, index) => binding(`n${index}/${user}`, "view", user)),
  );
const folder = () => mkdtempSync(path.join(SCRATCH, "history-"));
const recordArgs = (dataDir, file) => [BIN, "record", "--data-dir", dataDir, "-f", file];
const start = (dataDir, file) => spawn(process.execPath, recordArgs(dataDir, file), { env: ENV, stdio: "ignore" });

/** Each record as the one user whom its bindings name, with their number. */
async function recordsIn(dataDir) {
  const database = await HistoryDatabase.open(dataDir);
  expect(database.rows("PRAGMA integrity_check")).toEqual([["ok"]]);
  const states = recordsOf(database, "files").map(
    ({ time }) => stateAt(database, "files", time).file.snapshot.bindings,
  );
  database.close();
  return states.map((bindings) => `${[...new Set(bindings.map(({ name }) => name))]} ${bindings.length}`);
}

test("a writer that is killed in the middle of its transaction leaves all of a record or none", async () => {
  const [dataDir, large] = [folder(), stateOf("large", 15_000)];
  const [file, journal] = ["history.db", "history.db-journal"].map((name) => path.join(dataDir, name));
  await once(start(dataDir, stateOf("first", 2)), "exit");
  const size = statSync(file).size;
  let interrupted = 0;
  // As the transaction begins, once it has begun to overwrite the file, and a little later.
  for (const [isDue, pause] of [
    [() => existsSync(journal), 0],
    [() => statSync(file).size > size, 0],
    [() => statSync(file).size > size, 60],
  ]) {
    const child = start(dataDir, large);
    const exited = once(child, "exit");
    while (!isDue() && child.exitCode === null) await nextTurn();
    await sleep(pause);
    child.kill("SIGKILL");
    await exited;
    interrupted += Number(existsSync(journal));
    expect([["first 2"], ["first 2", "large 15000"]]).toContainEqual(await recordsIn(dataDir));
  }
  expect(interrupted).toBeGreaterThan(0);
  await once(start(dataDir, stateOf("last", 1)), "exit");
  expect((await recordsIn(dataDir)).at(-1)).toBe("last 1");
});

test("a full disk is told, and costs no earlier record", async () => {
  const dataDir = folder();
  await once(start(dataDir, stateOf("first", 2)), "exit");
  const full = spawnSync(
    "bash",
    ["-c", 'ulimit -f 100; exec "$@"', "-", process.execPath, ...recordArgs(dataDir, stateOf("more", 2000))],
    { env: ENV, encoding: "utf8" },
  );
  expect(full).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("the disk is full") });
  expect(await recordsIn(dataDir)).toEqual(["first 2"]);
});

test("writers that start together, on a file that is not there yet, all get their record in", async () => {
  const [dataDir, users] = [folder(), ["a", "b", "c"]];
  const files = users.map((user) => stateOf(user, 1500));
  expect(await Promise.all(files.map(async (file) => (await once(start(dataDir, file), "exit"))[0]))).toEqual([
    0, 0, 0,
  ]);
  expect((await recordsIn(dataDir)).sort()).toEqual(users.map((user) => `${user} 1500`));
});

test("what is no history, or no time in one, is refused with its cause", async () => {
  const dataDir = folder();
  const refusal = (args) => rolegraph(`${args} --data-dir ${dataDir}`);
  expect(await refusal("history")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Nothing is recorded in"),
  });
  writeFileSync(path.join(dataDir, "history.db"), "not a database, but long enough to have a header".repeat(5));
  expect(await refusal("record --demo")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no SQLite file"),
  });
  expect(await refusal("lint --at soon")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"soon" is no time'),
  });
});

test("the demo has a past, in which a binding's change names its role", async () => {
  const { status, stdout } = await spawnRolegraph("history --demo --as-group on-call -n payments -o json");
  const causes = JSON.parse(stdout).items.flatMap((item) => item.causes);
  expect(status).toBe(0);
  expect(causes.filter(({ object }) => object.name === "incident")).toMatchObject([
    { change: "created", role: "admin" },
    { change: "deleted", role: "admin" },
  ]);
});
