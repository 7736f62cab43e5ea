import { expect, onTestFinished, test } from "vitest";
import { JobThread } from "./job-thread.ts";

const SCRIPT = `import { parentPort } from "node:worker_threads";
parentPort.on("message", (job) => {
  for (const all = []; job === "grow"; ) all.push(Array.from({ length: 10000 }, Math.random));
  while (job === "spin");
  parentPort.postMessage({ json: job });
});`;
const NEVER = 3_600_000;

function threadWith(limits = {}) {
  const budget = { ms: NEVER, turnMs: NEVER, graceMs: NEVER, mebibytes: 32, ...limits };
  const thread = new JobThread(new URL(`data:text/javascript,${encodeURIComponent(SCRIPT)}`), undefined, budget);
  onTestFinished(() => thread.close());
  return (job, caller = "ann", isWanted = () => true) => thread.run(job, { caller, isWanted });
}

test("callers take turns, however many jobs one of them has", async () => {
  const [run, order] = [threadWith(), []];
  await Promise.all(["a1", "a2", "a3", "b1", "c1", "b2"].map(async (job) => order.push(await run(job, job[0]))));
  expect(order).toEqual(["a1", "b1", "c1", "a2", "b2", "a3"]);
});

test("a job past the memory is refused with the limit, and the next is answered", async () => {
  const run = threadWith();
  await expect(run("grow")).rejects.toMatchObject({ kind: "too-large", message: expect.stringContaining("32 MiB") });
  expect(await run("next")).toBe("next");
});

test("a job past the time is refused with the limit", async () => {
  await expect(threadWith({ ms: 100 })("spin")).rejects.toThrow("limit of 0.1 seconds.");
});

test("a long job gives way to another caller", async () => {
  const run = threadWith({ turnMs: 100 });
  const [long, short] = await Promise.allSettled([run("spin"), run("quick", "bob")]);
  expect([long.reason.message, short.value]).toEqual([expect.stringContaining("while others wait"), "quick"]);
});

test("a job ends when its client has left", async () => {
  const answers = [true];
  await expect(threadWith({ graceMs: 0 })("spin", "ann", () => answers.pop() ?? false)).rejects.toMatchObject({
    kind: "abandoned",
  });
});
