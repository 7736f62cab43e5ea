/** Plans that the real OpenTofu makes with the real Kubernetes provider, which needs no cluster for them. */
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { ensureOpenTofu } from "../../scripts/test-tools.ts";
import { ENV } from "../support/command.ts";
import { repository } from "../support/gitops.ts";

const { tofu, plugins } = ensureOpenTofu();
const PROVIDER =
  'terraform {\n  required_providers {\n    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }\n  }\n}\n';
const binding = (type, name, role, ...subjects) => `resource "kubernetes_${type}" "${name}" {
  metadata {
    name = "${name}"${type.startsWith("role") ? '\n    namespace = "shop"' : ""}
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = ${role}
  }
${subjects.map(([kind, who]) => `  subject {\n    kind = "${kind}"\n    name = ${who}\n  }\n`).join("")}}
`;
const LITERAL = {
  "providers.tf": PROVIDER,
  "main.tf": `locals {
  label = "example.test/feeds"
}
resource "kubernetes_cluster_role_v1" "all" {
  metadata { name = "all" }
  aggregation_rule {
    cluster_role_selectors {
      match_labels = { "example.test/feeds" = "true" }
    }
  }
}
resource "kubernetes_cluster_role" "pods" {
  metadata {
    name   = "pods"
    labels = { "example.test/feeds" = "true" }
  }
  rule {
    api_groups = [""]
    resources  = ["pods"]
    verbs      = ["get"]
  }
}
${binding("role_binding_v1", "readers", "kubernetes_cluster_role_v1.all.metadata[0].name", ["User", '"ann"'], ["ServiceAccount", '"ci"'])}
module "team" { source = "./team" }
`,
  "team/main.tf": PROVIDER + binding("cluster_role_binding", "team", '"view"', ["Group", '"devs"']),
};
const OPEN = {
  "open.tf": `variable "who" {
  default   = "hunter2"
  sensitive = true
}
resource "terraform_data" "later" {}
${binding("cluster_role_binding_v1", "open", '"edit"', ["User", '"bob"'], ["User", "var.who"], ["User", "terraform_data.later.id"])}`,
};
const KNOWN = ["ann all shop/readers", "ci all shop/readers", "devs view team"];

const { cwd, write, picture, run, json, gate, commit } = repository({
  ...LITERAL,
  ".gitignore": ".terraform*\nplan*\n*.tfstate\n",
});
const inTofu = (...args) => execFileSync(tofu, args, { cwd, env: ENV, encoding: "utf8" });
function plan(...flags) {
  inTofu("plan", "-out=plan", "-refresh=false", ...flags);
  write({ "plan.json": inTofu("show", "-json", "plan") });
}
const objectsIn = async (source) => {
  const { roles = [], bindings } = JSON.parse((await run(`snapshot -f ${source}`)).stdout).snapshot;
  return [...roles, ...bindings]
    .map(({ source: _source, ruleLines: _lines, ...each }) => each)
    .sort((a, b) => a.name.localeCompare(b.name));
};

test("literal resources are what their plan says, with their lines", async () => {
  inTofu("init", `-plugin-dir=${plugins}`);
  plan();
  const { grants, gaps, items } = await picture("");
  expect([grants, gaps]).toEqual([KNOWN, []]);
  expect(await objectsIn(".")).toEqual(await objectsIn("plan.json"));
  const grantOf = (name) => items.find(({ subject }) => subject.name === name);
  expect(grantOf("ci").subject.namespace).toBe("default");
  expect([grantOf("ann").grants[0].origin.source, grantOf("devs").grants[0].binding.source]).toMatchObject([
    { file: "main.tf", line: 17 },
    { file: "team/main.tf", line: 6, via: { name: "module.team.kubernetes_cluster_role_binding.team" } },
  ]);
});

test("what is unknown or sensitive is a gap, and reaches no output", async () => {
  write(OPEN);
  plan();
  expect((await json("inputs -f .")).unread).toMatchObject([
    { source: { file: "open.tf", line: 6 }, hint: expect.stringContaining("terraform show -json") },
  ]);
  const { items, unread } = await json("diff -f plan.json");
  expect(items.map(({ subject }) => subject.name).sort()).toEqual(["ann", "bob", "ci", "devs"]);
  expect(unread).toMatchObject([
    {
      change: "new",
      reason: expect.stringContaining("kubernetes_cluster_role_binding_v1.open has a value that is sensitive"),
    },
  ]);
  for (const command of ["snapshot", "lint", "diff -o markdown", "link", "subjects -o json"])
    expect(JSON.stringify(await run(`${command} -f plan.json`))).not.toContain("hunter2");
  write({ "open.tf": undefined });
});

test("a plan is the change from its state, alone or over other objects, and a state is read in both its forms", async () => {
  const attributes = (name, role, user) => ({
    id: name,
    metadata: [
      { name, annotations: {}, labels: {}, generate_name: "", generation: 0, resource_version: "1", uid: "a" },
    ],
    role_ref: [{ api_group: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role }],
    subject: [{ api_group: "rbac.authorization.k8s.io", kind: "User", name: user, namespace: "default" }],
  });
  const resource = (name, ...rest) => ({
    ...{
      mode: "managed",
      type: "kubernetes_cluster_role_binding_v1",
      name,
      provider: 'provider["registry.terraform.io/hashicorp/kubernetes"]',
    },
    instances: [{ schema_version: 0, attributes: attributes(name, ...rest), sensitive_attributes: [] }],
  });
  const state = {
    version: 4,
    terraform_version: "1.11.0",
    serial: 1,
    lineage: "a",
    resources: [resource("ops", "view", "eve"), resource("gone", "view", "sam")],
  };
  write({
    "main.tf": binding("cluster_role_binding_v1", "ops", '"cluster-admin"', ["User", '"eve"']),
    "terraform.tfstate": JSON.stringify(state),
  });
  plan();
  write({ "state.json": inTofu("show", "-json") });
  expect(await objectsIn("state.json")).toMatchObject([{ name: "gone" }, { name: "ops", roleRef: { name: "view" } }]);
  expect(await objectsIn("terraform.tfstate")).toEqual(await objectsIn("state.json"));
  for (const source of ["-f plan.json", "-f state.json --change plan.json"]) {
    const { verdict, items } = await json(`diff ${source} --fail-on risk`);
    expect([verdict, items.map(({ subject, gained }) => `${subject.name} ${gained.length > 0}`).sort()]).toEqual([
      "fail",
      ["eve true", "sam false"],
    ]);
  }
  expect(await run("diff -f state.json")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("No change is proposed"),
  });
  write({ ...LITERAL, "state.json": undefined, "terraform.tfstate": undefined });
});

test("the gate on .tf files", async () => {
  commit({ "cluster.tf": 'provider "kubernetes" {\n  config_context = "staging"\n}\n' });
  const statusOf = async (change) => (await gate(change, "")).status;
  expect(await statusOf({ "team/main.tf": LITERAL["team/main.tf"].replace('"view"', '"cluster-admin"') })).toBe(1);
  expect(await statusOf({ "team/main.tf": LITERAL["team/main.tf"].replace('"view"', "var.role") })).toBe(2);
  expect(await statusOf({ "cluster.tf": 'provider "kubernetes" {\n  config_context = "prod"\n}\n' })).toBe(2);
  expect(await statusOf({ "main.tf": LITERAL["main.tf"].replace('"ann"', '"anna"') })).toBe(0);
});
