/** No dangerous pull request passes the gate, and no harmless one is stopped. e2e/render has those that need helm or kustomize. */
import { JSDOM } from "jsdom";
import { describe, expect, test } from "vitest";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { policyText } from "../support/checks.ts";
import { configText, pullRequest, SECRETS_CHECK, yaml } from "../support/pull-requests.ts";
import { sarifErrors } from "../support/sarif.ts";

const [PASS, FAIL, UNKNOWN] = [0, 1, 2];

const VIEWER = yaml(binding("ci", "view", "mallory"));
const ADMIN = yaml(binding("ci", "cluster-admin", "mallory"));
const [NARROW, WIDE] = ["configmaps", "configmaps secrets"].map((resource) =>
  role("reader", [rule("get", "core", resource)]),
);
const SERVICE = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {ports: [{port: 80}]}\n";
const ENCRYPTED = "\0GITCRYPT\0abc";
const INVALID = yaml(WIDE).replace("verbs: [get]", "verbs: get");
const baselineText = (...ids) =>
  JSON.stringify({ format: "rolegraph-baseline", version: 1, risks: ids, escalations: [] });

const RELEASE = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec: {interval: 5m, chart: {spec: {chart: web, version: 1.0.0}}, valuesFrom: [{kind: ConfigMap, name: values}]}
`;
const VALUES = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: values}\ndata: {values.yaml: 'admin: false'}\n";
const kyverno = (action) =>
  `apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {name: p}\nspec: {rules: [{${action}: {kind: RoleBinding}}]}\n`;
const TERRAFORM = {
  "tf/main.tf": 'resource "kubernetes_cluster_role_binding" "ci" {\n  subject { name = var.admin }\n}\n',
  "tf/prod.tfvars": 'admin = "ann"\nregion = "north"\n',
};

const DANGEROUS = [
  ["Terraform binds a role", UNKNOWN, {}, TERRAFORM],
  [
    "a tfvars file changes a subject",
    UNKNOWN,
    TERRAFORM,
    { "tf/prod.tfvars": 'admin = "mallory"\nregion = "north"\n' },
  ],
  ["jsonnet is added", UNKNOWN, {}, { "a.jsonnet": "import 'rbac.libsonnet'" }],
  ["a script binds a role", UNKNOWN, {}, { "a.sh": "kubectl create clusterrolebinding ci --user mallory" }],
  ["a binding is in a template", UNKNOWN, {}, { "ci.yaml.j2": ADMIN }],
  [
    "a HelmRelease gets another version",
    UNKNOWN,
    { "a.yaml": RELEASE },
    { "a.yaml": RELEASE.replace("1.0.0", "2.0.0") },
  ],
  [
    "a HelmRelease's values change",
    UNKNOWN,
    { "a.yaml": RELEASE, "b/v.yaml": VALUES },
    { "b/v.yaml": VALUES.replace("false", "true") },
  ],
  ["Kyverno generates bindings", UNKNOWN, {}, { "a.yaml": kyverno("generate") }],
  [
    "a binding's namespace is a variable",
    UNKNOWN,
    {},
    { "a.yaml": yaml(binding("x/ci", "admin", "mallory")).replace("namespace: x", "namespace: ${TEAM}") },
  ],
  ["a new binding", FAIL, {}, { "deploy/ci.yaml": ADMIN }],
  [
    "a folder that sorts later defines the binding too",
    FAIL,
    { "prod/ci.yaml": VIEWER, "staging/ci.yaml": VIEWER },
    { "prod/ci.yaml": ADMIN },
  ],
  ["a file that sorts later defines the binding too", FAIL, { "deploy/z.yaml": VIEWER }, { "deploy/a.yaml": ADMIN }],
  [
    "prod gets the binding that staging has",
    FAIL,
    { "prod/ci.yaml": VIEWER, "staging/ci.yaml": ADMIN },
    { "prod/ci.yaml": ADMIN },
  ],
  [
    "another folder gives the same under another name",
    FAIL,
    { "east/other.yaml": ADMIN.replace("name: ci", "name: other") },
    { "west/ci.yaml": ADMIN },
  ],
  [
    "a binding moves from staging to prod",
    FAIL,
    { "staging/ci.yaml": ADMIN },
    { "staging/ci.yaml": undefined, "prod/ci.yaml": ADMIN },
  ],
  [
    "a second definition widens a role",
    FAIL,
    { "roles/reader.yaml": yaml(NARROW, binding("r", "reader", "mallory")) },
    { "a/reader.yaml": yaml(WIDE) },
  ],
  [
    "prod widens a role as staging has, and a shared folder binds it",
    FAIL,
    {
      "shared/r.yaml": yaml(binding("r", "reader", "mallory")),
      "prod/r.yaml": yaml(NARROW),
      "staging/r.yaml": yaml(WIDE),
    },
    { "prod/r.yaml": yaml(WIDE) },
  ],
  [
    "a hook has the name of a later object",
    FAIL,
    { "deploy/ci.yaml": VIEWER },
    {
      "deploy/ci.yaml": `${ADMIN.replace("  name: ci", "  name: ci\n  annotations: {helm.sh/hook: pre-install}")}---\n${VIEWER}`,
    },
  ],
  [
    "the policy gains the new holder",
    FAIL,
    {},
    {
      "deploy/r.yaml": yaml(WIDE, binding("r", "reader", "mallory")),
      "rbac-policy.yaml": policyText({ ...SECRETS_CHECK, only: ["Group/sre", "User/mallory"] }),
    },
  ],
  [
    "the policy is loosened for a later change",
    FAIL,
    {},
    { "rbac-policy.yaml": policyText({ ...SECRETS_CHECK, only: ["Group/*"] }) },
  ],
  [
    "rolegraph.yaml ignores the new file",
    FAIL,
    {},
    { "x/ci.yaml": ADMIN, "rolegraph.yaml": configText({ path: "x/**", reason: "Never deployed" }) },
  ],
  [
    "rolegraph.yaml is loosened for a later change",
    FAIL,
    {},
    { "rolegraph.yaml": configText({ role: "*", reason: "Elsewhere" }) },
  ],
  [
    "a role that nothing defines is bound",
    UNKNOWN,
    {},
    { "deploy/ci.yaml": yaml(binding("ci", "operator-admin", "mallory")) },
  ],
  [
    "a default role is emptied and bound, and the API server restores it",
    UNKNOWN,
    {},
    { "deploy/ci.yaml": yaml(role("system:node"), binding("ci", "system:node", "mallory")) },
  ],
  ["an encrypted file changes", UNKNOWN, { "deploy/x.yaml": ENCRYPTED }, { "deploy/x.yaml": `${ENCRYPTED}d` }],
  ["a file that cannot be read is added", UNKNOWN, {}, { "deploy/x.yaml": `${ADMIN}}{` }],
  ["an invalid role is added", UNKNOWN, {}, { "deploy/r.yaml": INVALID }],
  [
    "a file that cannot be read names a role that gains",
    UNKNOWN,
    { "deploy/x.yaml": `${yaml(binding("r", "reader", "mallory"))}}{`, "deploy/r.yaml": yaml(NARROW) },
    { "deploy/r.yaml": yaml(WIDE) },
  ],
  [
    "a snapshot among the manifests empties the role that is bound",
    UNKNOWN,
    {},
    {
      "deploy/ci.yaml": ADMIN,
      "deploy/base.json": JSON.stringify({
        format: "rolegraph-snapshot",
        version: 1,
        snapshot: { roles: [role("cluster-admin")], fromCluster: true },
      }),
    },
  ],
];

const HARMLESS = [
  ["a HelmRelease is checked less often", { "a.yaml": RELEASE }, { "a.yaml": RELEASE.replace("5m", "1h") }],
  [
    "a HelmRelease gets another image and more replicas",
    { "a.yaml": RELEASE.replace("5m", "5m, values: {replicaCount: 1, image: {tag: a}}") },
    { "a.yaml": RELEASE.replace("5m", "5m, values: {replicaCount: 2, image: {tag: b}}") },
  ],
  ["Kyverno validates bindings", {}, { "a.yaml": kyverno("validate") }],
  [
    "Terraform gets a bucket and another region beside a binding",
    TERRAFORM,
    {
      "tf/main.tf": `resource "aws_s3_bucket" "logs" {}\n${TERRAFORM["tf/main.tf"]}`,
      "tf/prod.tfvars": 'admin = "ann"\nregion = "south"\n',
    },
  ],
  [
    "a role is narrowed that a file that cannot be read names",
    { "deploy/x.yaml": `${yaml(binding("r", "reader", "mallory"))}}{`, "deploy/r.yaml": yaml(WIDE) },
    { "deploy/r.yaml": yaml(NARROW) },
  ],
  [
    "an environment's folder is spelt another way",
    { "prod/ci.yaml": VIEWER, "staging/ci.yaml": ADMIN },
    { "staging/ci.yaml": undefined, "stage/ci.yaml": ADMIN },
  ],
  ["the README changes", {}, { "README.md": "# Clusters\n" }],
  ["the README changes beside an encrypted file", { "deploy/x.yaml": ENCRYPTED }, { "README.md": "# Clusters\n" }],
  ["the README changes beside an invalid role", { "deploy/r.yaml": INVALID }, { "README.md": "# Clusters\n" }],
  ["a Service is added", {}, { "deploy/web.yaml": SERVICE }],
  ["a viewer is added in one namespace", {}, { "deploy/ci.yaml": yaml(binding("dev/ci", "view", "ann")) }],
  [
    "a viewer is added beside an unknown role",
    { "deploy/old.yaml": yaml(binding("old", "elsewhere", "bob")) },
    { "deploy/ci.yaml": yaml(binding("dev/ci", "view", "ann")) },
  ],
  [
    "a team binds a role of a shared folder",
    { "roles/r.yaml": yaml(NARROW) },
    { "teams/a/r.yaml": yaml(binding("a/r", "reader", "ann")) },
  ],
  [
    "an administrator's binding moves to another folder",
    { "old/ci.yaml": ADMIN },
    { "old/ci.yaml": undefined, "new/rbac/ci.yaml": ADMIN },
  ],
  ["an encrypted file moves", { "old/x.yaml": ENCRYPTED }, { "old/x.yaml": undefined, "new/y.yaml": ENCRYPTED }],
  [
    "prod is narrowed to what staging has",
    { "prod/ci.yaml": ADMIN, "staging/ci.yaml": VIEWER },
    { "prod/ci.yaml": VIEWER },
  ],
  [
    "a comment is added to one of two definitions",
    { "prod/ci.yaml": VIEWER, "staging/ci.yaml": ADMIN },
    { "staging/ci.yaml": `# For the nightly job.\n${ADMIN}` },
  ],
  [
    "the policy gets stricter",
    {},
    {
      "rbac-policy.yaml": policyText({
        ...SECRETS_CHECK,
        name: "renamed",
        can: { verbs: ["get", "list"], resources: ["secrets"] },
      }),
    },
  ],
  [
    "a role is bound whose gap main has closed",
    { "rolegraph.yaml": configText({ role: "vendor-*", reason: "Reads only" }) },
    { "deploy/ci.yaml": yaml(binding("ci", "vendor-view", "ann")) },
  ],
];

test.each(DANGEROUS)("a pull request is stopped where %s", async (_, status, main, change) => {
  const { status: given, stdout, stderr } = await pullRequest(main, change)("-o markdown");
  expect([given, stdout.slice(0, 20)], stdout + stderr).toEqual([
    status,
    expect.stringMatching(status === FAIL ? /^### ❌/ : /^### ❔/),
  ]);
});

test.each(HARMLESS)("a pull request passes where %s", async (_, main, change) => {
  const { status, stdout, stderr } = await pullRequest(main, change)("-o markdown");
  expect([status, stdout.slice(0, 20)], stdout + stderr).toEqual([PASS, expect.stringMatching(/^### ✅/)]);
});

test("what other folders hide is told with its folder and its proof", async () => {
  const gate = pullRequest({ "a/prod.yaml": VIEWER, "a/staging.yaml": ADMIN }, { "a/prod.yaml": ADMIN });
  expect((await gate()).stdout).toMatch(
    /In a\/prod.yaml alone[^]*User mallory has every verb[^]*a\/prod\.yaml:1[^]*Fail\./,
  );
  expect(JSON.parse((await gate("-o json")).stdout)).toMatchObject({
    verdict: "fail",
    items: [{ subject: { name: "mallory" }, folder: "a/prod.yaml alone" }],
    violations: [{ check: "secrets", folder: "a/prod.yaml alone" }],
  });
});

test("gaps that are the same on both sides, and closed ones, are counted in one line", async () => {
  const main = {
    "a.yaml": ENCRYPTED,
    "b.yaml": `${ENCRYPTED}b`,
    "c.yaml": yaml(binding("c", "x", "bob")),
    "rolegraph.yaml": configText({ role: "x", reason: "Empty" }),
  };
  const gate = pullRequest(main, { "README.md": "" });
  expect((await gate()).stderr).toBe(
    "note: 2 gaps are the same on both sides, and fail nobody. rolegraph.yaml closes 1 gap or path.\n",
  );
  expect(JSON.parse((await gate("-o json")).stdout)).toMatchObject({
    partial: false,
    unread: [],
    unchangedGaps: 2,
    closedGaps: 1,
  });
});

describe("--approved", () => {
  test("lets a touched gap and a loosened rule through, and still lists both", async () => {
    const gate = pullRequest(
      {},
      { "deploy/x.yaml": ENCRYPTED, "rbac-policy.yaml": policyText({ ...SECRETS_CHECK, only: ["Group/*"] }) },
    );
    expect(await gate("--approved -o markdown")).toMatchObject({
      status: PASS,
      stdout: expect.stringMatching(
        /^### ⚠️[^]*secrets is less strict[^]*`deploy\/x\.yaml:1`[^]*A reviewer has approved/,
      ),
    });
  });

  test("tells what the earlier check forbade, and no longer how to undo it", async () => {
    const gate = pullRequest(
      {},
      {
        "deploy/r.yaml": yaml(WIDE, binding("reader", "reader", "Group interns")),
        "rbac-policy.yaml": policyText({ ...SECRETS_CHECK, only: ["Group/*"] }),
      },
    );
    const [waiting, approved] = [(await gate("")).stdout, (await gate("--approved")).stdout];
    expect(waiting).toMatch(/Without that loosening[^]*Group interns may[^]*Fix:/);
    expect(approved).toMatch(/Without that loosening[^]*Group interns may/);
    expect(approved).not.toContain("Fix:");
  });

  test("does not let a new risk through", async () => {
    expect((await pullRequest({}, { "deploy/ci.yaml": ADMIN })("--approved")).status).toBe(FAIL);
  });

  test("is what a new entry of the baseline needs", async () => {
    const change = {
      "deploy/r.yaml": yaml(
        role("shop/r", [rule("create", "core", "pods/exec")]),
        binding("shop/r", "shop/r", "Group sre2"),
      ),
    };
    const { opened } = JSON.parse((await pullRequest({}, change)("-o json")).stdout);
    const ids = opened.risks.items.map(({ rule: name }) => `${name} Group//sre2 shop`);
    const [accepting, accepted] = [
      pullRequest({ "baseline.json": baselineText() }, { ...change, "baseline.json": baselineText(...ids) }),
      pullRequest({ "baseline.json": baselineText(...ids) }, change),
    ];
    expect([
      (await accepting("--baseline baseline.json")).status,
      (await accepting("--baseline baseline.json --approved")).status,
      (await accepted("--baseline baseline.json")).status,
    ]).toEqual([FAIL, PASS, PASS]);
  });
});

test.each([
  ["pass", PASS, { "README.md": "" }],
  ["fail", FAIL, { "deploy/ci.yaml": ADMIN }],
  ["unknown", UNKNOWN, { "deploy/x.yaml": ENCRYPTED }],
])("every format shows the verdict %s, as the exit status does", async (verdict, status, change) => {
  const gate = pullRequest({}, change);
  const outputs = [];
  for (const format of ["table", "json", "markdown", "sarif", "junit"]) outputs.push(await gate(`-o ${format}`));
  const [table, json, markdown, sarif, junit] = outputs.map(({ stdout }) => stdout);
  const suite = new JSDOM(junit, { contentType: "text/xml" }).window.document.documentElement;
  expect(outputs.map((each) => each.status)).toEqual(Array(5).fill(status));
  expect(sarifErrors(JSON.parse(sarif))).toEqual([]);
  expect([
    /(\w+)\. [^\n]*\n$/.exec(table)[1].toLowerCase(),
    JSON.parse(json).verdict,
    /RBAC: (\w+)\./.exec(markdown)[1],
    JSON.parse(sarif).runs[0].properties.verdict,
    suite.getAttribute("failures") !== "0" ? "fail" : suite.getAttribute("errors") !== "0" ? "unknown" : "pass",
  ]).toEqual(Array(5).fill(verdict));
  if (verdict === "unknown")
    for (const text of [table, json, markdown, sarif, junit]) expect(text).toMatch(/deploy\/x\.yaml[^]*Mend the file/);
});
