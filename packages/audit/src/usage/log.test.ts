import { gzipSync } from "fflate";
import { expect, test } from "vitest";
import { UsageLog } from "./log.ts";
import { readAuditLog } from "./read.ts";

const event = (auditID, stage, extra = {}) =>
  JSON.stringify({
    auditID,
    stage,
    verb: "watch",
    user: { username: "ann" },
    objectRef: { resource: "pods", namespace: "a" },
    ...extra,
  });

async function read(bytes, step = 7) {
  const log = new UsageLog();
  await readAuditLog(
    Array.from({ length: Math.ceil(bytes.length / step) }, (_, at) => bytes.subarray(at * step, (at + 1) * step)),
    log,
  );
  return log.finish();
}
const encode = (...lines) => new TextEncoder().encode(lines.join("\r\n"));
const counts = ({ actors }) =>
  actors.map(({ user, used, denied }) => [user, used.map(({ request, count }) => `${request.verb} ${count}`), denied]);

test("a request counts once whatever its stages, plain or gzipped", async () => {
  const bytes = encode(
    ...["RequestReceived", "ResponseStarted", "ResponseComplete"].map((stage) => event("1", stage)),
    event("2", "RequestReceived"),
  );
  expect(counts(await read(bytes))).toEqual([["ann", ["watch 2"], 0]]);
  expect(await read(gzipSync(bytes))).toEqual(await read(bytes));
});

test("the impersonated user is credited, and the real one with impersonating", async () => {
  const usage = await read(
    encode(event("1", "RequestReceived"), event("1", "ResponseComplete", { impersonatedUser: { username: "bob" } })),
  );
  expect(counts(usage)).toEqual([
    ["ann", ["impersonate 1"], 0],
    ["bob", ["watch 1"], 0],
  ]);
});

test("a refused request is no use", async () => {
  expect(counts(await read(encode(event("1", "ResponseComplete", { responseStatus: { code: 403 } }))))).toEqual([
    ["ann", [], 1],
  ]);
});

test("damaged lines and a cut-off archive are counted as skipped", async () => {
  expect((await read(encode("{", "[]", event("1", "ResponseComplete")))).skipped).toBe(2);
  const many = gzipSync(encode(...Array.from({ length: 500 }, (_, at) => event(String(at), "ResponseComplete"))));
  expect((await read(many.subarray(0, many.length / 2))).skipped).toBe(1);
});
