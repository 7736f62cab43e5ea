import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { misshapen } from "../testing/damage.ts";
import { BINDING_JSON, read, ROLE_JSON, RULE, V1 } from "../testing/samples.ts";
import { PlainReader } from "./plain.ts";

const metadata = {
  name: "web",
  namespace: "shop",
  uid: "1",
  resourceVersion: "2",
  creationTimestamp: "2024-01-02T03:04:05Z",
  labels: { "example.com/app": "web" },
  annotations: { "rolegraph/ignore": "all" },
};
const subjects = [
  { kind: "User", name: "ann", apiGroup: "rbac.authorization.k8s.io" },
  { kind: "Group", name: "sre" },
  { kind: "ServiceAccount", name: "web", namespace: "depot" },
];
const OBJECTS = [
  ROLE_JSON,
  BINDING_JSON,
  { apiVersion: "v1", kind: "ServiceAccount", metadata },
  { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "web" } },
  ...["Role", "ClusterRole"].map((kind) => ({
    apiVersion: V1,
    kind,
    metadata,
    rules: [RULE, { ...RULE, resourceNames: ["a"] }],
  })),
  { apiVersion: V1, kind: "ClusterRoleBinding", metadata, roleRef: { kind: "ClusterRole", name: "view" }, subjects },
  {
    apiVersion: V1,
    kind: "RoleBinding",
    metadata: { name: "web" },
    roleRef: { kind: "Role", name: "web" },
    subjects: [{ kind: "ServiceAccount", name: "web" }],
  },
];

const WORDS = [
  "",
  "Role",
  "ClusterRole",
  "RoleBinding",
  "ClusterRoleBinding",
  "ServiceAccount",
  "User",
  "v1",
  V1,
  "rbac.authorization.k8s.io",
  "A_b",
  "a/b",
  "..",
  "a".repeat(300),
];
const KEYS = [
  "apiGroup",
  "namespace",
  "name",
  "nonResourceURLs",
  "resourceNames",
  "aggregationRule",
  "$patch",
  "generateName",
  "items",
  "Bad Key",
];

/** Each object with one field gone, added, or given another word. */
function* variantsOf(value) {
  if (typeof value !== "object") return yield* [...WORDS, null, [], {}];
  const replaced = (key, other) => (Array.isArray(value) ? value.with(key, other) : { ...value, [key]: other });
  for (const [key, item] of Object.entries(value))
    for (const other of [undefined, null, ...variantsOf(item)]) yield replaced(key, other);
  yield Array.isArray(value) ? [] : {};
  if (!Array.isArray(value)) for (const key of KEYS) for (const other of ["x", ["x"], null]) yield replaced(key, other);
}

function expectSameReading(object) {
  const text = JSON.stringify(object, null, 1);
  const whole = (manifests) => JSON.stringify({ ...manifests, annotations: [...manifests.annotations] });
  const quick = whole(read(text));
  const off = vi.spyOn(PlainReader.prototype, "read").mockReturnValue(undefined);
  const full = whole(read(text));
  off.mockRestore();
  expect(quick).toBe(full);
}

test("the plain reader takes plain objects", () => {
  const spy = vi.spyOn(PlainReader.prototype, "read");
  for (const object of OBJECTS) read(JSON.stringify(object));
  expect(spy.mock.results.map(({ value }) => value !== undefined)).toEqual(OBJECTS.map(() => true));
  spy.mockRestore();
});

test("whatever it takes, it reads exactly as the full readers do", () => {
  for (const object of OBJECTS) for (const variant of [object, ...variantsOf(object)]) expectSameReading(variant);
  fc.assert(fc.property(misshapen(OBJECTS), expectSameReading), { numRuns: 300 });
});
