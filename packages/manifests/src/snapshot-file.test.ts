import { loadDefaults } from "@rolegraph/defaults";
import { expect, test } from "vitest";
import { parseSnapshotFile, SnapshotError, writeSnapshotFile } from "./snapshot-file.ts";
import {
  BINDING_JSON,
  CLEAN,
  CRD,
  deployment,
  OPERATOR,
  placesOf,
  read,
  snapshotIn,
  yamlOf,
} from "./testing/samples.ts";

/** Files like this one are on users' disks. Never change it: add another for a new version. */
const VERSION_1 = `{"format":"rolegraph-snapshot","version":1,"name":"prod","takenAt":"2025-01-02T03:04:05.000Z","defaults":"1.34","snapshot":{
"roles":[{"kind":"ClusterRole","name":"all","labels":{"__proto__":"a"},"builtIn":true,"protected":true,"appliedLabels":["a"],"ignore":["b"],
"source":{"file":"a.yaml","line":1},"derivedFrom":"Template app","ruleLines":[5,8],"stored":"exported","incomplete":true,"emptyRulesList":true,
"rules":[{"apiGroups":[""],"resources":["pods"],"resourceNames":["a"],"verbs":["get"]},{"nonResourceURLs":["/a"],"verbs":["get"]}],
"selectors":[{"matchLabels":{"a":"b"},"matchExpressions":[{"key":"c","operator":"In","values":["d"]}]}]}],
"bindings":[{"kind":"RoleBinding","name":"b","namespace":"shop","roleRef":{"kind":"ClusterRole","name":"all"},
"subjects":[{"kind":"User","name":"ana"},{"kind":"ServiceAccount","name":"web","namespace":"shop"}]}],
"serviceAccounts":[{"kind":"ServiceAccount","name":"web","namespace":"shop"}],
"namespaces":[{"kind":"Namespace","name":"shop","podSecurity":"restricted"}],
"workloads":[{"kind":"Deployment","name":"web","namespace":"shop","serviceAccount":"web","noToken":true}],
"resources":[{"group":"shop.example","name":"carts","namespaced":true,"verbs":["get"],"kind":"Cart","shortNames":["ct"]}],
"gaps":[{"resource":"roles","group":"rbac.authorization.k8s.io","readIn":["shop"],"reason":"forbidden"}],
"problems":[{"code":"tabs","severity":"warning","message":"Tabs.","source":{"file":"a.yaml","line":2},"object":{"kind":"ClusterRole","name":"all"}}],
"fromCluster":true}}`;

test("a version 1 file stays readable, with every field", () => {
  const { format, version, ...file } = JSON.parse(VERSION_1);
  const gaps = file.snapshot.gaps.map((gap) => ({ type: "list", ...gap }));
  expect(read(VERSION_1).base).toEqual({ ...file, snapshot: { ...file.snapshot, gaps } });
  expect(Object.keys(read(VERSION_1).base.snapshot.roles[0].labels)).toEqual(["__proto__"]);
});

test.each([
  ["manifests of every kind", snapshotIn(`${CLEAN}x: y\n---\n${yamlOf(OPERATOR, CRD, deployment({}))}`)],
  ["the default roles", await loadDefaults()],
  [
    "invisible characters",
    { ...snapshotIn(""), bindings: [{ ...snapshotIn(yamlOf(BINDING_JSON)).bindings[0], name: "a\u200B\uFEFF\u00A0" }] },
  ],
  ["nothing", snapshotIn("")],
])("a snapshot of %s reads back the same", (_, snapshot) => {
  expect(read(writeSnapshotFile({ name: "a", snapshot })).base).toEqual({ name: "a", snapshot });
});

test.each([
  ["a later version", '"version":1', '"version":2', "Upgrade Rolegraph"],
  ["unknown defaults", '"1.34"', '"9.99"', "Upgrade Rolegraph"],
  ["a wrong type", '"verbs":["get"]', '"verbs":"get"', "snapshot.roles[0].rules[0].verbs"],
  ["a RoleBinding without a namespace", '"name":"b","namespace":"shop"', '"name":"b"', "snapshot.bindings[0]"],
])("a snapshot with %s is refused whole", (_, from, to, cause) => {
  const text = VERSION_1.replace(from, to);
  expect(() => parseSnapshotFile(JSON.parse(text))).toThrow(SnapshotError);
  expect(read(text)).toMatchObject({
    base: undefined,
    objects: { problems: [{ code: "snapshot", message: expect.stringContaining(cause) }] },
  });
});

test("only the first snapshot is the base", () => {
  const { base, objects } = read(`${VERSION_1}\n${VERSION_1.replace("prod", "other")}`);
  expect([base.name, placesOf(objects)]).toEqual(["prod", ["15 error snapshot"]]);
});

test("gaps that were stored without a type get theirs", () => {
  const gaps = ["jobs", "discovery", "members", "input"].map((resource) => ({ resource, group: "", reason: "" }));
  const { snapshot } = parseSnapshotFile({ format: "rolegraph-snapshot", version: 1, snapshot: { gaps } });
  expect(snapshot.gaps.map(({ type }) => type)).toEqual(["list", "discovery", "members", "unreadable"]);
});
