/** The gate on a large repository: a folder for each of 1,000 namespaces, with 9 manifests and 12 Terraform files in each. */
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { toYaml } from "@rolegraph/manifests";
import { range } from "./generate.ts";
import { node, race, report, rolegraph, save } from "./measure.ts";

const RBAC = "rbac.authorization.k8s.io";

function manifestsOf(namespace: string): Record<string, object[]> {
  const object = (apiVersion: string, kind: string, name: string, rest: object): object => ({
    apiVersion,
    kind,
    metadata: { name, namespace },
    ...rest,
  });
  const bound = (name: string, kind: string, role: string, subject: object): object =>
    object(`${RBAC}/v1`, "RoleBinding", name, { roleRef: { apiGroup: RBAC, kind, name: role }, subjects: [subject] });
  const policy = (name: string): object =>
    object("networking.k8s.io/v1", "NetworkPolicy", name, {
      spec: {
        podSelector: {},
        policyTypes: ["Ingress"],
        ingress: [{ from: [{ namespaceSelector: { matchLabels: { component: name } } }] }],
      },
    });
  const annotations = Object.fromEntries(
    ["owner", "channel", "source", "unit", "application"].map((key) => [
      `platform.test/${key}`,
      `${key} of ${namespace}`,
    ]),
  );
  const alerts = range(4, (at) => ({
    alert: `Alert${at}`,
    expr: `sum(rate(errors{namespace="${namespace}"}[5m])) > ${at}`,
    for: "5m",
    labels: { severity: "warning" },
  }));
  return {
    namespace: [
      {
        apiVersion: "v1",
        kind: "Namespace",
        metadata: { name: namespace, labels: { "pod-security.kubernetes.io/enforce": "restricted" }, annotations },
      },
    ],
    rbac: [bound("admins", "ClusterRole", "admin", { kind: "Group", name: `team-${namespace}` })],
    limits: [
      object("v1", "LimitRange", "limits", {
        spec: { limits: [{ type: "Container", default: { cpu: "1", memory: "1Gi" }, defaultRequest: { cpu: "10m" } }] },
      }),
    ],
    quota: [object("v1", "ResourceQuota", "quota", { spec: { hard: { pods: "50" } } })],
    network: [policy("default"), policy("ingress")],
    monitoring: [policy("monitoring")],
    certificate: [
      object("cert-manager.io/v1", "Certificate", "web", {
        spec: { secretName: "web", issuerRef: { kind: "ClusterIssuer", name: "ca" }, dnsNames: [`${namespace}.test`] },
      }),
    ],
    alerts: [
      object("monitoring.coreos.com/v1", "PrometheusRule", "alerts", {
        spec: { groups: [{ name: "web", rules: alerts }] },
      }),
    ],
    deployer: [
      object("v1", "ServiceAccount", "ci", {}),
      object(`${RBAC}/v1`, "Role", "ci", {
        rules: [{ apiGroups: ["apps"], resources: ["deployments"], verbs: ["get", "patch"] }],
      }),
      bound("ci", "Role", "ci", { kind: "ServiceAccount", name: "ci", namespace }),
    ],
  };
}

function terraformOf(namespace: string): Record<string, string> {
  const names = ["namespace", "team", "unit", "application", "environment"];
  const inputs = names.map((name) => `  ${name} = var.${name}\n`).join("");
  const secret = (name: string): string =>
    `resource "kubernetes_secret" "${name}" {\n  metadata {\n    name      = "${name}"\n    namespace = var.namespace\n  }\n  data = {\n    address = module.${name}.address\n  }\n}\n`;
  const service = (name: string): string =>
    `module "${name}" {\n  source = "git.example.test/platform/${name}?ref=1.0.0"\n${inputs}}\n\n${secret(name)}`;
  const bucket = (name: string): string =>
    `resource "aws_s3_bucket" "${name}" {\n  bucket = "\${var.namespace}-${name}"\n  tags = {\n${inputs}  }\n}\n`;
  return {
    main: 'terraform {\n  backend "s3" {}\n}\n\nprovider "aws" {\n  region = "eu-west-2"\n}\n\nprovider "kubernetes" {}\n',
    versions:
      'terraform {\n  required_providers {\n    aws = {\n      source  = "hashicorp/aws"\n      version = "~> 5.0"\n    }\n  }\n}\n',
    variables: names
      .map((name) => `variable "${name}" {\n  description = "The ${name}"\n  default     = "${namespace}"\n}\n`)
      .join("\n"),
    ...Object.fromEntries(
      ["database", "queue", "registry", "cache", "identity", "account"].map((name) => [name, service(name)]),
    ),
    ...Object.fromEntries(["uploads", "logs", "backups"].map((name) => [name, bucket(name)])),
  };
}

export async function benchRepository(): Promise<void> {
  const root = `${save("repository.txt", "")}.d`;
  const yamlFiles: string[] = [];
  const write = (name: string, text: string): string => {
    const file = path.join(root, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text);
    return file;
  };
  for (const namespace of range(1000, (at) => `service-${at}`)) {
    for (const [name, objects] of Object.entries(manifestsOf(namespace)))
      yamlFiles.push(write(`namespaces/${namespace}/${name}.yaml`, objects.map((each) => toYaml(each)).join("---\n")));
    for (const [name, text] of Object.entries(terraformOf(namespace)))
      write(`namespaces/${namespace}/resources/${name}.tf`, text);
  }
  for (const args of [
    "init --quiet",
    "add --all",
    "-c user.name=Bench -c user.email=bench@example.test commit --quiet --message=All",
  ])
    execFileSync("git", args.split(" "), { cwd: root });
  const changed = path.join(root, "namespaces/service-7/rbac.yaml");
  writeFileSync(changed, readFileSync(changed, "utf8").replace("team-service-7", "team-service-8"));

  const [list, parser] = [
    save("yaml-files.json", JSON.stringify(yamlFiles)),
    createRequire(import.meta.url).resolve("js-yaml"),
  ];
  const { parse, diff } = await race({
    parse: node(
      `const yaml = require(${JSON.stringify(parser)}); for (const file of require(${JSON.stringify(list)})) yaml.loadAll(require("fs").readFileSync(file, "utf8"))`,
    ),
    diff: rolegraph(`diff --since HEAD -f ${root} --render --fail-on risk`),
  });
  report("`diff --since` of one line, 21,000 files", diff.ms, "ms", { baseline: parse.ms, of: "js-yaml", atMost: 2 });
}
