import { RBAC_GROUP } from "@rolegraph/rbac";
import fc from "fast-check";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { UsageLog } from "./log.ts";
import { readAuditLog } from "./read.ts";
import { MAX_RECORD_CHARS } from "./records.ts";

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
    "log",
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

test("damaged lines and a cut-off archive are told with their place, and the rest is read", async () => {
  const whole = event("1", "ResponseComplete");
  expect(await read(encode("{", whole, whole.slice(0, 30), whole, "noise", "{}", whole))).toMatchObject({
    requests: 3,
    problems: [
      "log:1: the record is cut off",
      "log:3: the record is cut off",
      "log:5: the line holds no JSON",
      "log:6: the record is no audit event",
    ],
  });
  const many = gzipSync(encode(...Array.from({ length: 500 }, (_, at) => event(String(at), "ResponseComplete"))));
  expect((await read(many.subarray(0, many.length / 2))).skipped).toBe(1);
});

const lines = (events, wrap = (each) => each) => events.map((each) => JSON.stringify(wrap(each))).join("\n");
const AKS = (each) => ({ category: "kube-audit", properties: { log: JSON.stringify(each) } });
const CLOUDWATCH = (each) => ({ timestamp: 1, message: JSON.stringify(each) });
const LAYOUTS = [
  (events) => JSON.stringify(events),
  (events) => JSON.stringify(events, undefined, 2),
  (events) => events.map((each) => JSON.stringify(each, undefined, "\t")).join("\r\n"),
  (events) => events.map((each) => JSON.stringify(each)).join(""),
  (events) => events.map((each) => `[pod/api] 2026-01-01T00:00:00Z ${JSON.stringify(each)}\n\n`).join(""),
  (events) => JSON.stringify({ kind: "EventList", metadata: {}, items: events, more: { a: [{}] } }, undefined, 1),
  (events) =>
    JSON.stringify(
      {
        events: [...events.map(CLOUDWATCH), { logStreamName: "authenticator-1", message: "x" }],
        searchedLogStreams: [],
      },
      undefined,
      4,
    ),
  (events) => lines(events, (each) => ({ logEvents: [CLOUDWATCH(each)] })).replaceAll("\n", ""),
  (events) =>
    JSON.stringify(
      {
        results: events.map((each) => [
          { field: "@ptr", value: "x" },
          { field: "@message", value: JSON.stringify(each) },
        ]),
      },
      undefined,
      1,
    ),
  (events) =>
    `timestamp,message\n${events.map((each) => `1,"${JSON.stringify(each).replaceAll('"', '""')}"\n`).join("")}`,
  (events) => lines(events, AKS),
  (events) =>
    JSON.stringify({ records: [...events.map(AKS), { category: "kube-scheduler", properties: { log: "x" } }] }),
  (events) =>
    lines(events, (each) => ({
      AuditId: each.auditID,
      Stage: each.stage,
      Verb: each.verb,
      User: JSON.stringify(each.user),
      ObjectRef: each.objectRef,
    })),
];

test("every layout gives the same result as JSON Lines, however the stream is cut", async () => {
  const names = fc
    .array(fc.constantFrom("a", "é", '"', "\\", "{", "]", ",", "\n"), { minLength: 1 })
    .map((chars) => chars.join(""));
  const encodings = [
    (text) => Buffer.from(text),
    (text) => gzipSync(Buffer.from(text)),
    (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  ];
  await fc.assert(
    fc.asyncProperty(
      fc.array(names, { minLength: 1, maxLength: 4 }),
      fc.constantFrom(...LAYOUTS),
      fc.constantFrom(...encodings),
      fc.integer({ min: 2, max: 300 }),
      async (users, layout, bytesOf, step) => {
        const events = users.map((username, id) =>
          JSON.parse(event(String(id), "ResponseComplete", { user: { username } })),
        );
        expect({ ...(await read(bytesOf(layout(events)), step)), ignored: undefined }).toEqual(
          await read(encode(lines(events))),
        );
      },
    ),
    { numRuns: 300 },
  );
});

test("a list on one line may be longer than a record, and a longer record names the limit", async () => {
  const padded = (length) => event("1", "ResponseComplete", { userAgent: "x".repeat(length) });
  const usage = await read(encode(`{"items":[${padded(MAX_RECORD_CHARS)},${padded(2_000_000)}]}`), 1 << 18);
  expect(usage).toMatchObject({ requests: 1, problems: [expect.stringContaining("32,000,000 characters")] });
});

test.each([
  [
    "io.k8s.core.v1.pods.exec.create",
    "core/v1/namespaces/shop/pods/web/exec/web",
    { verb: "create", group: "", resource: "pods", subresource: "exec", namespace: "shop" },
    ["web"],
  ],
  [
    "io.k8s.core.v1.namespaces.get",
    "core/v1/namespaces/shop",
    { resource: "namespaces", namespace: undefined },
    ["shop"],
  ],
  [
    "io.k8s.authorization.rbac.v1.clusterroles.patch",
    "rbac.authorization.k8s.io/v1/clusterroles/r",
    { group: RBAC_GROUP, resource: "clusterroles" },
    ["r"],
  ],
  ["io.k8s.get", "healthz", { verb: "get", path: "/healthz" }, undefined],
])("GKE's %s is read", async (methodName, resourceName, request, names) => {
  const entry = (granted) =>
    JSON.stringify({
      protoPayload: {
        methodName,
        resourceName,
        authenticationInfo: { principalEmail: "lee" },
        authorizationInfo: [{ granted }],
      },
    });
  expect((await read(encode(entry(true), entry(undefined)))).actors).toMatchObject([
    { used: [{ request, names, count: 1 }], denied: 1 },
  ]);
});
