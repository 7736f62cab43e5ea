import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { Toolbox } from "../toolbox.ts";
import { readOtherFiles } from "./table.ts";

type Files = Record<string, string | Buffer>;

function gapsOf(files: Files) {
  const folder = mkdtempSync(path.join(tmpdir(), "rolegraph-foreign-"));
  try {
    const all = Object.entries(files).map(([name, content]) => {
      const file = path.join(folder, name);
      mkdirSync(path.dirname(file), { recursive: true });
      writeFileSync(file, content);
      return { path: file, name, root: name };
    });
    return readOtherFiles(
      all.filter(({ name }) => !name.endsWith(".yaml")),
      new Toolbox(),
    ).gaps;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const BINDING = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleBinding\nroleRef: {name: admin}\n";
const resource = (type: string, body = "") => `resource "${type}" "x" {\n${body}\n}\n`;

test.each<[string, string | Buffer]>([
  ["a.tf", resource("kubernetes_cluster_role_binding_v1")],
  ["a.tofu", "resource helm_release x {}"],
  ["a.tf", resource("kubectl_manifest", "yaml_body = file(var.f)")],
  ["a.tf", resource("kubernetes_manifest", 'manifest = { kind = "RoleBinding" }')],
  ["a.tf", resource("kubernetes_config_map_v1_data", 'metadata { name = "aws-auth" }')],
  ["a.tf", resource("aws_eks_access_entry")],
  ["a.tf", resource("google_project_iam_member", 'role = "roles/container.admin"')],
  ["a.tf", resource("azurerm_role_assignment", "role_definition_name = var.role")],
  ["a.tf", resource("null_resource", 'provisioner "local-exec" { command = "./go" }')],
  ["a.tf", resource("unheard_of")],
  ["a.tf", resource("local_file", `content = <<-E\n${BINDING}  E`)],
  ["a.tf", `terraform {\nrequired_providers {\naws = { source = "a/kubectl" }\n}\n}\n${resource("aws_thing")}`],
  ["a.tf", 'module "x" { source = "github.com/a/b?ref=1" }'],
  ["a.tf", 'module "x" { source = "../outside" }'],
  ["a.tf", 'resource "a" {'],
  ["a.tf", `a = ${"[".repeat(100_000)}`],
  ["a.tf", "\0GITCRYPT\0abc"],
  ["a.tf.json", '{"resource": {"kubernetes_role": {"x": {}}}}'],
  ["a.tf.json", '{"resource": {"kubernetes_role": {"x": {}}}, "resource": {}}'],
  ["terragrunt.hcl", 'terraform { source = "git::https://example.com/a" }'],
  ["a.jsonnet", "{}"],
  ["a.cue", "a: 1"],
  ["helmfile.yaml.gotmpl", "releases: []"],
  ["a.nix", "{ services.k3s.manifests = {}; }"],
  ["main.ts", 'import * as k8s from "@pulumi/kubernetes";'],
  ["main.py", "from cdk8s import App"],
  ["main.go", 'import (\n\trbacv1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/rbac/v1"\n)'],
  ["rbac.yaml.j2", BINDING],
  ["rbac", BINDING],
  ["rbac.txt", BINDING],
  ["a.sh", "kubectl create \\\n  clusterrolebinding a"],
  ["a.sh", "curl -s https://example.com/a | kubectl apply -f -"],
  ["Makefile", "deploy:\n\t$(HELM) upgrade --install a b/c\n"],
  ["chart-1.0.0.tgz", gzipSync("chart/Chart.yaml\0")],
  ["rbac.yaml.age", "age-encryption.org/v1"],
])("a gap: %s, case %#", (name, content) => {
  expect(gapsOf({ [name]: content })).toHaveLength(1);
});

test.each<[string, string | Buffer]>([
  ["a.tf", resource("aws_s3_bucket", 'bucket = "a-${lower("}")}$${b}" # resource "helm_release" "y" {}')],
  ["a.tf", resource("kubernetes_secret", 'metadata { name = "db" }')],
  ["a.tf", resource("kubernetes_manifest", 'manifest = {\nkind = "Service"\n}')],
  ["a.tf", resource("google_project_iam_member", 'role = "roles/storage.admin"')],
  ["a.tf", 'module "x" { source = "terraform-aws-modules/s3-bucket/aws" }'],
  ["a.tfvars", 'admin = "ann"'],
  ["README.md", `${BINDING}kubectl create clusterrolebinding a`],
  ["main.go", `package main\nconst a = \`${BINDING}\``],
  ["main.test.ts", 'import { Testing } from "cdk8s";'],
  ["flake.nix", "{ packages = [ kubectl ]; }"],
  [
    "a.sh",
    '# kubectl create rolebinding a\necho "Now run helm install a"\nkubectl apply -f deploy/\npsql -c "create role a"',
  ],
  ["logo.png", Buffer.from([0x89, 0x50, 0, 0, 1])],
  ["pictures.tgz", gzipSync("logo.png\0")],
  ["id_rsa.gpg", "abc"],
])("no gap: %s, case %#", (name, content) => {
  expect(gapsOf({ [name]: content })).toEqual([]);
});

describe("a change touches a gap only through what decides its grants", () => {
  const files = {
    "tf/main.tf": `
      provider "kubernetes" { config_context = "staging" }
      locals {
        admins = concat(var.admins, [aws_iam_role.ci.name, module.names.lead])
        size   = 10
      }
      resource "aws_iam_role" "ci" {
        name = "deployer"
        tags = { cost = "low" }
      }
      resource "kubernetes_role_binding" "x" {
        for_each = toset(local.admins) # everyone
        metadata { labels = { a = 1, b = 2 } }
      }
      resource "helm_release" "x" { values = [file("\${path.module}/values.yaml")] }
      module "names" { source = "./names" }
      module "team" {
        source = "./team"
        owner  = "olga"
        bucket = "logs"
      }
      module "remote" { source = "git::https://me:hunter2@example.com/m?ref=v1" }`,
    "tf/variables.tf":
      'variable "admins" {\ndefault = ["ann"]\ndescription = "Who"\n}\nvariable "region" { default = "north" }',
    "tf/values.yaml": "wide: false # how",
    "tf/names/main.tf": 'output "lead" { value = "lea" }',
    "tf/team/main.tf":
      resource("kubernetes_role_binding", "subject { name = var.owner }") +
      resource("aws_s3_bucket", "bucket = var.bucket"),
    "env/prod.tfvars": 'admins = ["pat"]\nregion = "south"',
    "lib/main.jsonnet": "// Teams\n{ users: importstr 'users.txt' }",
    "lib/users.txt": "uma",
    "tf/more.tf": resource("kubectl_manifest", 'yaml_body = file("${var.folder}/object.yaml")'),
    "tf/objects/object.yaml": "user: obi",
    "bind.sh": 'kubectl apply -f deploy/ -f "$1.yaml"\ngo build ./cmd\nkubectl create rolebinding a --user "$1"',
    "all.sh": "./bind.sh cal\nsleep 5",
    "deploy/web.yaml": "apiVersion: v1\nkind: Service\nspec: {port: 80}",
    "cmd/main.go": "package main",
    Makefile: "WHO = wim\nbind:\n\tkubectl create rolebinding a --user $(WHO)\nlint:\n\tnpm test\n",
  };
  const contents = (each: Files) => gapsOf(each).map(({ content }) => content);
  const before = contents(files);

  test.each([
    ['"ann"', '"eve"', true],
    ['"pat"', '"eve"', true],
    ['"deployer"', '"eve"', true],
    ['"lea"', '"eve"', true],
    ['"olga"', '"eve"', true],
    ['"staging"', '"prod"', true],
    ["wide: false", "wide: true", true],
    ["ref=v1", "ref=v2", true],
    ["uma", "eve", true],
    ["wim", "eve", true],
    ["user: obi", "user: eve", true],
    ["bind.sh cal", "bind.sh eve", true],
    ["sleep 5", "sleep 9", false],
    ["port: 80", "port: 81", false],
    ["package main", "package cmd", false],
    ["size   = 10", "size = 20", false],
    ['"north"', '"east"', false],
    ['"south"', '"east"', false],
    ['"logs"', '"data"', false],
    ['"low"', '"high"', false],
    ['"Who"', '"The admins"', false],
    ["# everyone", "", false],
    ["# how", "", false],
    ["a = 1, b = 2", "\nb = 2\na = 1\n", false],
    ["locals {", `${resource("aws_s3_bucket")}locals {`, false],
    ["// Teams", "// People", false],
    ["npm test", "npm run lint", false],
  ])("%j to %j: %s", (from, to, isTouched) => {
    const changed = Object.fromEntries(Object.entries(files).map(([name, text]) => [name, text.replace(from, to)]));
    expect(changed).not.toEqual(files);
    expect(contents(changed).join() !== before.join()).toBe(isTouched);
  });

  test("a module is named by its source, without a password", () => {
    const gap = gapsOf(files).find(({ reason }) => reason.includes("module.remote"));
    expect(gap).toMatchObject({
      source: { line: 22 },
      names: ["object:module/remote", "module:git::https://example.com/m"],
    });
    expect(gap?.reason).not.toContain("hunter2");
  });
});
