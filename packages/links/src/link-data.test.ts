import { readManifests, writeSnapshotFile } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeChange, decodeLinkData, encodeChange, encodeLinkData, packText, unpackJson } from "./link-data.ts";

const ROLE = `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: café}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
`;
const fileOf = (text) => ({ defaults: "1.34", snapshot: readManifests([{ name: "a.yaml", text }]).objects });
const LINK = encodeLinkData(fileOf(ROLE));

/** Links like this one are in users' mail. Never change it: add another for a new version. */
const VERSION_1 =
  "v1.PYwxDsIwEAT_srWJFEHlloKGiha5OMglWDi2dbaRUOQH8Q4-hhwE5c3tzIIxyEwZGhIcT0LxtkmeYrqFDIUHS7LBQ_cKA49UXE7Q6LvtDgr_oV5WPUGfF9ytH6CxdyVlllNwDAVPM0PjSuP71cxQ5MrNG61rD-qeNDsoOOsZuq8KUn5FivYgocR2AUZB-BtYQQxDavDBclnBxBmmmm_haP0625lqav0A";

test("a version 1 link stays readable", () => {
  const rules = [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }];
  expect(decodeLinkData(VERSION_1)).toMatchObject({
    defaults: "1.34",
    snapshot: { roles: [{ kind: "ClusterRole", name: "café", rules }], bindings: [] },
  });
});

test("a link gives back its snapshot, and needs no escaping in a URL", () => {
  expect(decodeLinkData(LINK)).toEqual(fileOf(ROLE));
  expect(LINK).toMatch(/^v2\.[0-9a-f]{8}\.[\w-]+$/);
});

test("any JSON survives packing, across the steps of inflation too", () => {
  const long = fc.sample(fc.string({ unit: "grapheme" }), 8000);
  const law = fc.property(fc.jsonValue({ stringUnit: "binary" }), (value) => {
    const text = JSON.stringify(value);
    expect(JSON.stringify(unpackJson(packText(text)))).toBe(text);
  });
  fc.assert(law, { examples: [[long]] });
});

test("a link that is cut off anywhere is refused", () => {
  for (let length = 0; length < LINK.length; length++) {
    expect(() => decodeLinkData(LINK.slice(0, length)), `at ${length}`).toThrow(UserError);
  }
});

test("the limit counts inflated bytes", () => {
  const data = packText(JSON.stringify("é".repeat(499)));
  expect(unpackJson(data, 1000)).toHaveLength(499);
  expect(() => unpackJson(data, 999)).toThrow("more than the limit");
});

test("a short link that inflates beyond 64 MiB is refused", () => {
  expect(() => decodeLinkData(packText(" ".repeat(65 * 2 ** 20)))).toThrow("more than the limit of 64 MiB");
});

test.each([
  ["a later version", LINK.replace("v2.", "v3."), "A newer Rolegraph"],
  ["no version", LINK.slice(3), "does not start as"],
  ["foreign characters", "v1.%%%", "damaged or incomplete"],
  ["other JSON", packText("{}"), "not a Rolegraph snapshot"],
  ["a damaged snapshot", packText(writeSnapshotFile(fileOf(ROLE)).replace('["get"]', "1")), "rules[0].verbs"],
])("a link with %s is refused with its cause", (_, data, cause) => {
  expect(() => decodeLinkData(data)).toThrow(cause);
});

test.each([
  ["any text", fc.string()],
  ["any bytes", fc.uint8Array({ size: "medium" }).map((bytes) => `v1.${Buffer.from(bytes).toString("base64url")}`)],
  [
    "a link with a changed character",
    fc
      .tuple(fc.nat(LINK.length - 1), fc.stringMatching(/^[\w-]$/))
      .map(([at, char]) => LINK.slice(0, at) + char + LINK.slice(at + 1)),
  ],
  [
    "any snapshot",
    fc
      .jsonValue()
      .map((roles) => packText(JSON.stringify({ format: "rolegraph-snapshot", version: 1, snapshot: { roles } }))),
  ],
])("decoding %s gives a snapshot or a UserError", (_, links) => {
  const law = fc.property(links, (data) => {
    try {
      return Array.isArray(decodeLinkData(data).snapshot.roles);
    } catch (error) {
      return error instanceof UserError;
    }
  });
  fc.assert(law, { numRuns: 150 });
});

test("a link holds nothing from a Secret, an environment or a comment", () => {
  const text = `${ROLE}# hunter2
---
{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: hunter2}}
---
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{env: [{name: A, value: hunter2}]}]}}`;
  const carried = JSON.stringify(unpackJson(encodeLinkData(fileOf(text))));
  expect(carried).toContain('"web"');
  expect(carried).not.toContain("hunter2");
});

test("no change of one character goes unnoticed", () => {
  for (const [at, old] of [...LINK].entries()) {
    for (const char of [..."AZaz09-_.1"].filter((each) => each !== old))
      expect(() => decodeLinkData(LINK.slice(0, at) + char + LINK.slice(at + 1)), `${char} at ${at}`).toThrow(
        UserError,
      );
  }
});

test("a link names files without the sender's folders, and keeps them apart", () => {
  const named = (name) => ROLE.replace("café", name);
  const { objects } = readManifests([
    { name: "/home/ann/old/twice.yaml", text: named("b").replace("get", "list") },
    { name: "/home/ann/shop/rbac.yaml", text: named("a") },
    { name: "C:\\Users\\ann\\depot\\rbac.yaml", text: named("b") },
    { name: "../../ann/other.yaml", text: named("c") },
    { name: "deploy/own.yaml", text: named("d") },
  ]);
  const { snapshot } = decodeLinkData(encodeLinkData({ snapshot: objects }));
  expect(snapshot.roles.map(({ source }) => source.file)).toEqual([
    "depot/rbac.yaml",
    "shop/rbac.yaml",
    "other.yaml",
    "deploy/own.yaml",
    "twice.yaml",
  ]);
  expect(snapshot.problems[0].message).toContain("defined at twice.yaml:1");
  expect(JSON.stringify(snapshot)).not.toMatch(/\bann\b/);
  const change = encodeChange({ method: "apply", snapshot: objects, order: [], deletions: [] });
  expect(JSON.stringify(decodeChange(change))).not.toMatch(/\bann\b/);
});
