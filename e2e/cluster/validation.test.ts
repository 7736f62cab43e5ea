import { dropsInput, readManifests } from "@rolegraph/manifests";
import fc from "fast-check";
import { expect, test } from "vitest";
import { inParallel } from "../../scripts/control-plane.ts";
import { planeForFile } from "../support/plane.ts";

const plane = await planeForFile();

const GROUP = "rbac.authorization.k8s.io";
const RULE = { apiGroups: [""], resources: ["pods"], verbs: ["get"] };
const object = (kind, rest = {}) => ({ apiVersion: `${GROUP}/v1`, kind, metadata: { name: "x" }, ...rest });
const core = (kind, metadata) => ({ apiVersion: "v1", kind, metadata: { name: "x", ...metadata } });
const withMetadata = (metadata) => object("ClusterRole", { metadata: { name: "x", ...metadata } });
const withRule = (rule, kind = "ClusterRole") => object(kind, { rules: [rule] });
const withSelector = (selector) => object("ClusterRole", { aggregationRule: { clusterRoleSelectors: [selector] } });
const withExpression = (expression) => withSelector({ matchExpressions: [expression] });
const binding = (kind, rest) => object(kind, { roleRef: { kind: "ClusterRole", name: "view" }, ...rest });
const withSubject = (subject, kind = "ClusterRoleBinding") => binding(kind, { subjects: [subject] });
const OWNER = { apiVersion: "v1", kind: "Namespace", name: "a", uid: "1" };

const read = (text) => readManifests([{ name: "input", text }]).objects;

/** Strict is how kubectl create sends an object. Lenient drops unknown fields, as kubectl auth reconcile does. */
function readerVerdict(manifest) {
  const { problems } = read(JSON.stringify(manifest));
  const lenient = !problems.some(dropsInput);
  return { lenient, strict: lenient && !problems.some(({ code }) => code === "unknown-field") };
}

async function serverVerdict(manifest) {
  const { apiVersion, kind } = manifest;
  const scope = /^(Cluster|Namespace)/.test(kind) ? "" : "/namespaces/default";
  const url = `${apiVersion === "v1" ? "/api" : "/apis"}/${apiVersion}${scope}/${kind.toLowerCase()}s?dryRun=All`;
  const accepts = async (mode) => {
    const { status, body } = await plane.request("POST", `${url}&fieldValidation=${mode}`, manifest);
    expect([201, 400, 422], body.message).toContain(status);
    return status === 201;
  };
  const strict = await accepts("Strict");
  return { lenient: strict || (await accepts("Ignore")), strict };
}

const ACCEPTED = {
  "a role without rules": object("Role"),
  "null rules": object("Role", { rules: null }),
  "a null API group": withRule({ ...RULE, apiGroups: [null] }),
  "words that name nothing": withRule({ apiGroups: ["No Such"], resources: ["*/*/*"], verbs: [""] }),
  "URLs in a ClusterRole": withRule({ nonResourceURLs: ["no-slash"], verbs: ["get"] }),
  "URLs beside empty lists": withRule({ nonResourceURLs: ["/"], resources: [], apiGroups: [], verbs: ["get"] }),
  "a namespace on a cluster-scoped object": withMetadata({ namespace: "Not Valid" }),
  "a name with capitals, colons and spaces": withMetadata({ name: "My Role:é" }),
  "the name __proto__": withMetadata({ name: "__proto__" }),
  "a long name": withMetadata({ name: "a".repeat(300) }),
  "generateName alone": withMetadata({ name: undefined, generateName: "a-" }),
  "empty and null label values": withMetadata({ labels: { a: "", b: null } }),
  "capitals in an annotation's prefix": withMetadata({ annotations: { "Example.COM/a": "any text" } }),
  "a null timestamp": withMetadata({ creationTimestamp: null }),
  "what a cluster adds": withMetadata({ uid: "1", generation: 2, creationTimestamp: "2024-01-02T03:04:05Z" }),
  "an owner and a finalizer": withMetadata({ ownerReferences: [OWNER], finalizers: ["example.com/a"] }),
  "an empty selector": withSelector({}),
  "a null selector": withSelector(null),
  "Exists with an empty list": withExpression({ key: "a", operator: "Exists", values: [] }),
  "a binding without subjects": binding("RoleBinding"),
  "an account without a namespace in a RoleBinding": withSubject({ kind: "ServiceAccount", name: "a" }, "RoleBinding"),
  "an account in a namespace that cannot exist": withSubject({ kind: "ServiceAccount", name: "a", namespace: "A B" }),
  "a group with a namespace": withSubject({ kind: "Group", name: "a", namespace: "b" }),
  "a dotted account": core("ServiceAccount", { name: "a.b" }),
};

const REFUSED = {
  "no name": withMetadata({ name: undefined }),
  "a dot as generateName": withMetadata({ name: undefined, generateName: "." }),
  "a finalizer without a prefix": withMetadata({ finalizers: ["a"] }),
  "a slash in a name": withMetadata({ name: "a/b" }),
  "the name ..": withMetadata({ name: ".." }),
  "a number as a name": withMetadata({ name: 1 }),
  "a bad generateName beside a name": withMetadata({ generateName: "a/" }),
  "a number as a cluster-scoped object's namespace": withMetadata({ namespace: 1 }),
  "a boolean label": withMetadata({ labels: { a: true } }),
  "labels as a list": withMetadata({ labels: ["a"] }),
  "a label key with two slashes": withMetadata({ labels: { "a/b/c": "d" } }),
  "a label value of 64 characters": withMetadata({ labels: { a: "b".repeat(64) } }),
  "a boolean annotation": withMetadata({ annotations: { a: true } }),
  "annotations over 256 KiB": withMetadata({ annotations: { a: "é".repeat(131_072) } }),
  "a number as uid": withMetadata({ uid: 1 }),
  "a number as resourceVersion": withMetadata({ resourceVersion: 1 }),
  "text as generation": withMetadata({ generation: "1" }),
  "a date without a time": withMetadata({ creationTimestamp: "2024-01-02" }),
  "finalizers as text": withMetadata({ finalizers: "a" }),
  "a finalizer with a space": withMetadata({ finalizers: ["a b"] }),
  "an owner without a uid": withMetadata({ ownerReferences: [{ ...OWNER, uid: undefined }] }),
  "rules as a map": object("Role", { rules: RULE }),
  "a null rule": withRule(null),
  "verbs as text": withRule({ ...RULE, verbs: "get" }),
  "no verbs": withRule({ ...RULE, verbs: [] }),
  "no groups": withRule({ ...RULE, apiGroups: undefined }),
  "no resources": withRule({ ...RULE, resources: undefined }),
  "URLs in a Role": withRule({ nonResourceURLs: ["/"], verbs: ["get"] }, "Role"),
  "URLs beside resources": withRule({ ...RULE, nonResourceURLs: ["/"] }),
  "URLs beside names": withRule({ nonResourceURLs: ["/"], resourceNames: ["a"], verbs: ["get"] }),
  "an aggregationRule without selectors": object("ClusterRole", { aggregationRule: {} }),
  "a star as a selected value": withSelector({ matchLabels: { a: "*" } }),
  "In without values": withExpression({ key: "a", operator: "In" }),
  "In with a bad value": withExpression({ key: "a", operator: "In", values: ["a b"] }),
  "Exists with values": withExpression({ key: "a", operator: "Exists", values: ["b"] }),
  "an operator in lower case": withExpression({ key: "a", operator: "exists" }),
  "no roleRef": object("RoleBinding"),
  "a ClusterRoleBinding to a Role": binding("ClusterRoleBinding", { roleRef: { kind: "Role", name: "a" } }),
  "a version in roleRef": binding("RoleBinding", { roleRef: { apiGroup: `${GROUP}/v1`, kind: "Role", name: "a" } }),
  "an account without a namespace": withSubject({ kind: "ServiceAccount", name: "a" }),
  "an account with an apiGroup": withSubject({ kind: "ServiceAccount", name: "a", namespace: "b", apiGroup: GROUP }),
  "a subject's kind in lower case": withSubject({ kind: "user", name: "a" }),
  "an account with capitals": core("ServiceAccount", { name: "A" }),
  "an account with a boolean label": core("ServiceAccount", { labels: { a: true } }),
  "a dotted namespace": core("Namespace", { name: "a.b" }),
  "a namespace with a bad label": core("Namespace", { labels: { a: "b c" } }),
};

const ONLY_LENIENTLY = {
  "resourceName for resourceNames": withRule({ ...RULE, resourceName: ["a"] }),
  "a field in another case": withRule({ ...RULE, ResourceNames: ["a"] }),
  "label for labels": withMetadata({ label: { a: "b" } }),
  "an aggregationRule in a Role": object("Role", { aggregationRule: { clusterRoleSelectors: [{}] } }),
  "a label straight in a selector": withSelector({ a: "b" }),
  "a namespace in roleRef": binding("RoleBinding", { roleRef: { kind: "Role", name: "a", namespace: "b" } }),
};

for (const [verb, table, verdict] of [
  ["accept", ACCEPTED, { lenient: true, strict: true }],
  ["refuse", REFUSED, { lenient: false, strict: false }],
  ["drop or refuse", ONLY_LENIENTLY, { lenient: true, strict: false }],
]) {
  test.each(Object.entries(table))(`the reader and the API server both ${verb} %s`, async (_, manifest) => {
    const verdicts = { server: await serverVerdict(manifest), reader: readerVerdict(manifest) };
    expect(verdicts).toEqual({ server: verdict, reader: verdict });
  });
}

/** Mostly right, so that one fault at a time decides the verdict. */
const mostly = (right, ...odd) =>
  fc.oneof(
    { weight: 14, arbitrary: right instanceof fc.Arbitrary ? right : fc.constant(right) },
    { weight: 1, arbitrary: fc.constantFrom(undefined, null, "", 1, true, [], {}, ...odd) },
  );
const few = (item) => mostly(fc.array(item, { minLength: 1, maxLength: 2 }));
const word = mostly(fc.stringMatching(/^[a-c][a-cA_.-]?[a-c]$/), "-a", "a/b", "a%", "a b", "é", "a".repeat(64));
const key = mostly(fc.constantFrom("a", "a.b/C_d"), "A/b", "/a", "a/", "a..b/c").map(String);
const labels = mostly(fc.dictionary(key, word, { maxKeys: 2 }));
const rule = fc.oneof(
  fc.record({
    apiGroups: few(word),
    resources: few(word),
    verbs: few(word),
    nonResourceURLs: mostly(undefined, ["/"]),
  }),
  fc.record({ nonResourceURLs: few(word), verbs: few(word), resourceNames: mostly(undefined, ["a"]) }),
);
const expression = fc.oneof(
  fc.record({ key, operator: mostly(fc.constantFrom("In", "NotIn")), values: few(word) }),
  fc.record({ key, operator: mostly(fc.constantFrom("Exists", "DoesNotExist")), values: mostly(undefined, ["a"]) }),
);
const selector = fc.record({ matchLabels: labels, matchExpressions: few(expression) }, { requiredKeys: [] });
const subject = fc.record({
  kind: mostly(fc.constantFrom("User", "Group", "ServiceAccount")),
  name: word,
  namespace: word,
  apiGroup: mostly(undefined, GROUP, "v1"),
});
const generated = (kinds, fields) =>
  fc.record({
    apiVersion: fc.constant(`${GROUP}/v1`),
    kind: fc.constantFrom(...kinds),
    metadata: fc.record({ name: word, labels, annotations: labels }),
    ...fields,
  });
const manifests = fc.oneof(
  generated(["Role", "ClusterRole"], { rules: few(mostly(rule)) }),
  generated(["ClusterRole"], { aggregationRule: mostly(fc.record({ clusterRoleSelectors: few(mostly(selector)) })) }),
  generated(["RoleBinding", "ClusterRoleBinding"], {
    roleRef: mostly(fc.record({ apiGroup: mostly(GROUP, "v1"), kind: mostly("ClusterRole", "Role"), name: word })),
    subjects: few(mostly(subject)),
  }),
);

test("the reader and the API server agree on generated objects", async () => {
  const results = await inParallel(fc.sample(manifests, 450), async (manifest) => ({
    manifest: JSON.stringify(manifest),
    server: await serverVerdict(manifest),
    reader: readerVerdict(manifest),
  }));
  const differing = results.filter(({ server, reader }) => JSON.stringify(server) !== JSON.stringify(reader));
  expect(differing.slice(0, 5)).toEqual([]);
  const accepted = results.filter(({ server }) => server.strict).length;
  expect(Math.min(accepted, results.length - accepted)).toBeGreaterThan(70);
});

const SCALARS = [
  ...[
    "y",
    "Y",
    "n",
    "yes",
    "Yes",
    "yEs",
    "NO",
    "on",
    "Off",
    "oFF",
    "true",
    "TRUE",
    "tRUE",
    "~",
    "null",
    "Null",
    "nULL",
  ],
  ...["1", "-1", "+1", "010", "08", "0x1F", "0o17", "0b11", "1_000", "_1", "1.5", "1.", ".5", "1e3", "1e", "1.2.3"],
  ...["0x", "12:30", "2024-01-02", "2024-01-02T03:04:05Z", "1e999", "12345678901234567890123", "=", "'yes'", '"1"'],
  ...["!!str yes", "!!str 1", "a #b", "a#b", "'it''s'", '"\\u00e9\\x41"', "|\n    a\n    b", ">-\n    a\n    b"],
];
const BODIES = [
  ...SCALARS.map((scalar) => `rules:\n- apiGroups: [""]\n  resources: [pods]\n  verbs:\n  - ${scalar}`),
  ...["yes", "off", "010", "0x10", "1_0", "1.50"].map((label) => `  labels:\n    ${label}: a`),
  "  labels: {a: first, a: last}",
  "  annotations: &m {a: merged}\n  labels: {a: own, <<: *m}",
  "  annotations: &m {a: merged}\n  labels: {<<: *m, a: own}",
  "  labels: {<<: [{a: first}, {a: second, b: second}]}",
  '  labels: {"<<": {a: b}}',
  'rules:\n- apiGroups: [""]\n  resources: [pods,\nnodes]\n  verbs: [\n  get\n]',
];

test("the reader takes YAML 1.1 as kubectl does", () => {
  const documents = BODIES.map(
    (body, index) => `apiVersion: ${GROUP}/v1\nkind: ClusterRole\nmetadata:\n  name: case-${index}\n${body}\n`,
  );
  const text = documents.join("---\n");
  // kubectl goes on after an object that is refused, and prints those that are not.
  const { stdout } = plane.kubectl(["create", "--dry-run=server", "--validate=false", "-o=json", "-f", "-"], text);
  const created = stdout.split(/^(?=\{)/m).map((each) => JSON.parse(each));
  const readings = (roles) =>
    Object.fromEntries(
      roles.map(({ name, labels, rules }) => [BODIES[name.slice("case-".length)], { labels, rules: rules ?? [] }]),
    );
  expect(created.length).toBeGreaterThan(20);
  expect(readings(read(text).roles)).toEqual(readings(created.map(({ metadata, rules }) => ({ ...metadata, rules }))));
});
