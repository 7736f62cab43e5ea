import { expect, test } from "vitest";
import { UsageLog } from "./log.ts";
import { readAuditLog } from "./read.ts";
import { skimmerFor } from "./skim.ts";

const lineOf = (id, stage, username, rest = {}) =>
  JSON.stringify({
    kind: "Event",
    apiVersion: "audit.k8s.io/v1",
    level: "Metadata",
    auditID: `id-${id}`,
    stage,
    verb: "get",
    user: { username },
    ...rest,
    objectRef: { resource: `kind${id}s` },
    requestReceivedTimestamp: `2030-01-0${id}T00:00:00Z`,
  });

const LINES = [
  lineOf(1, "RequestReceived", "bob"),
  lineOf(1, "ResponseComplete", "bob"),
  lineOf(2, "RequestReceived", "bob"),
  lineOf(2, "ResponseComplete", "bob", { impersonatedUser: { username: "ann" } }),
  lineOf(3, "ResponseComplete", "ann").replace('"ann"', String.raw`"\u0061nn"`),
  // A record of ann's that is torn before her name, and one that is cut off before it.
  lineOf(4, "ResponseComplete", "ann").slice(0, 130) + lineOf(5, "ResponseComplete", "bob"),
  lineOf(6, "ResponseComplete", "bob").replace(/,"objectRef.*/, ""),
  lineOf(7, "ResponseStarted", "anne"),
  lineOf(7, "ResponseComplete", "anne"),
  lineOf(8, "RequestReceived", "bob"),
];

async function usageFor(names?) {
  const log = new UsageLog(false, names);
  await readAuditLog("log", [new TextEncoder().encode(LINES.join("\n"))], log);
  const usage = log.finish();
  return { ...usage, actors: usage.actors.filter(({ user }) => user === "ann") };
}

test("skimming the lines of others changes nothing of a subject's answer", async () => {
  expect(LINES.map((line) => Number(skimmerFor(["ann"])(line) !== undefined)).join("")).toBe("1110000111");
  const whole = await usageFor();
  expect(whole).toMatchObject({ skipped: 2, actors: [{ allowed: 2 }], to: "2030-01-08T00:00:00Z" });
  expect(await usageFor(["ann"])).toEqual(whole);
});
