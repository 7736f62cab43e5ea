import { describe, expect, test } from "vitest";
import { readManifests } from "../read.ts";

type Files = Record<string, string>;
const gapsOf = (files: Files) =>
  readManifests(Object.entries(files).map(([name, text]) => ({ name, text }))).objects.gaps;
const object = (type: string, rest = "", metadata = "") => {
  const [apiVersion, kind] = type.split(" ");
  return `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {name: x, namespace: a${metadata}}\n${rest}\n`;
};
const binding = (user: string, metadata = "") =>
  object(
    "rbac.authorization.k8s.io/v1 RoleBinding",
    `roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}\nsubjects: [{kind: User, name: "${user}"}]`,
    metadata,
  );
const indented = (text: string) => `\n    ${text.replaceAll("\n", "\n    ")}`;
const job = (container: string) => object("batch/v1 Job", `spec: {template: {spec: {containers: [${container}]}}}`);
const kyverno = (rule: string) => object("kyverno.io/v1 ClusterPolicy", `spec: {rules: [{${rule}}]}`);
const RELEASE = "helm.toolkit.fluxcd.io/v2 HelmRelease";
const RBAC_RULE = "{apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings]}";

test.each([
  ["unexpanded", object(RELEASE, "spec: {chart: {spec: {chart: podinfo}}}")],
  ["unexpanded", object("kustomize.toolkit.fluxcd.io/v1 Kustomization", "spec: {path: ./apps}")],
  ["unexpanded", object("argoproj.io/v1alpha1 ApplicationSet", "spec: {}")],
  ["unexpanded", object("helm.cattle.io/v1 HelmChartConfig", "spec: {valuesContent: a}")],
  ["unexpanded", object("kubernetes.crossplane.io/v1alpha2 Object", "spec: {}")],
  ["unexpanded", object("example.com/v1 Addon", "spec: {chart: a}")],
  ["unexpanded", "releases: [{name: a, chart: b/c}]"],
  [
    "unexpanded",
    '{"terraform_version": "1.9.0", "resource_changes": [{"type": "helm_release", "change": {"after": {}}}]}',
  ],
  ["unexpanded", binding("${ADMIN}")],
  ["unexpanded", binding("$(ADMIN)")],
  ["unexpanded", binding("ann").replace("namespace: a", 'namespace: "${TEAM}"')],
  ["unexpanded", "#@data/values\n---\nadmin: ann"],
  ["generator", object("operators.coreos.com/v1alpha1 Subscription", "spec: {name: keda}")],
  ["generator", object("operators.coreos.com/v1 OperatorGroup")],
  ["generator", object("rbacmanager.reactiveops.io/v1beta1 RBACDefinition", "rbacBindings: []")],
  ["generator", object("capsule.clastix.io/v1beta2 Tenant")],
  ["generator", object("management.cattle.io/v3 ClusterRoleTemplateBinding")],
  ["generator", object("eksctl.io/v1alpha5 ClusterConfig", "accessConfig: {authenticationMode: API}")],
  ["generator", kyverno("generate: {kind: RoleBinding}")],
  ["generator", kyverno("match: {any: [{resources: {kinds: [ClusterRole]}}]}, mutate: {patchesJson6902: a}")],
  ["generator", object("admissionregistration.k8s.io/v1 MutatingAdmissionPolicy", `spec: {rules: [${RBAC_RULE}]}`)],
  ["generator", object("example.com/v1 Bundle", `spec:\n  object:${indented(binding("ann"))}`)],
  ["generator", object("example.com/v1 Team", "spec: {members: [ann], clusterRole: admin}")],
  ["generator", object("v1 ConfigMap", `data:\n  a: |${indented(binding("ann"))}`)],
  ["generator", object("v1 Secret", `data: {a: ${btoa(binding("ann"))}}`)],
  ["generator", binding("ann", ", annotations: {replicator.v1.mittwald.de/replicate-to: '*'}")],
  ["generator", job("{image: bitnami/kubectl, args: [create, clusterrolebinding, a]}")],
  ["generator", job("{image: a, command: [sh, -c, 'kubectl apply -f https://example.com/a.yaml']}")],
  ["generator", "jobs: {a: {steps: [{run: kubectl -n a create rolebinding b --user ann}]}}"],
  ["generator", "- hosts: all\n  tasks: [{kubernetes.core.helm: {chart_ref: a}}]"],
  ["unreadable", `${binding("ENC[AES256_GCM,data:a]")}sops: {mac: a}`],
  ["unreadable", "apiVersion: ENC[a]\nkind: ENC[b]\nsubjects: []\nsops: {mac: a}"],
])("a gap of type %s: %j", (type, text) => {
  expect(gapsOf({ "a.yaml": text }).map((gap) => gap.type)).toContain(type);
});

test.each([
  object("v1 Service", "spec: {ports: [{port: 80}]}"),
  object("v1 ConfigMap", "data: {help: Ask for a ClusterRoleBinding, url: '${URL}'}"),
  `${object("v1 Secret", "data: {a: 'ENC[a]'}")}sops: {mac: a}`,
  object("source.toolkit.fluxcd.io/v1 HelmRepository", "spec: {url: 'https://example.com'}"),
  object("admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration", `webhooks: [{rules: [${RBAC_RULE}]}]`),
  object("eksctl.io/v1alpha5 ClusterConfig", "nodeGroups: []"),
  object("example.com/v1 Backup", "spec: {include: [{kind: ClusterRole, name: a}]}"),
  object("messaging.knative.dev/v1 Subscription", "spec: {}"),
  kyverno("match: {resources: {kinds: [RoleBinding]}}, validate: {pattern: {roleRef: {name: '!admin'}}}"),
  kyverno("generate: {kind: NetworkPolicy}"),
  kyverno("match: {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {}}"),
  binding("ann", ", annotations: {note: '${A}'}"),
  job("{image: postgres, command: [psql, -c, 'create role app']}"),
  "jobs: {a: {steps: [{run: helm lint && kubectl get rolebindings}]}}",
])("no gap: %j", (text) => {
  expect(gapsOf({ "a.yaml": text })).toEqual([]);
});

describe("a change touches a gap only through what decides its grants", () => {
  const files: Files = {
    "app/release.yaml": object(
      RELEASE,
      "spec:\n  interval: 5m\n  chartRef: {kind: OCIRepository, name: x}\n  valuesFrom: [{kind: ConfigMap, name: x}]",
    ),
    "sources.yaml": object(
      "source.toolkit.fluxcd.io/v1 OCIRepository",
      "spec: {url: 'oci://me:hunter2@r/podinfo', ref: {tag: v7}}",
    ),
    "settings.yaml": object("v1 ConfigMap", "data:\n  values.yaml: |\n    admin: false # why\n"),
    "other.yaml": object("v1 ConfigMap", "data: {colour: red}").replace("name: x", "name: other"),
    "argo.yaml": object(
      "argoproj.io/v1alpha1 Application",
      "spec: {source: {helm: {valueFiles: [$values/env/v.yaml]}}}",
    ),
    "env/v.yaml": "wide: false # how",
    "teams.yaml": object("rbacmanager.reactiveops.io/v1 RBACDefinition", "rbacBindings: [{matchLabels: {team: dev}}]"),
    "namespace.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, labels: {team: ops, cost: low}}",
    "ci.yaml":
      "env: {WHO: ann}\njobs: {a: {steps: [{run: npm test}, {run: kubectl create rolebinding b --user $WHO}]}}",
  };
  const digests = (each: Files) => gapsOf(each).map(({ digest }) => digest);

  test.each([
    ["tag: v7", "tag: v8", 1],
    ["admin: false", "admin: true", 1],
    ["wide: false", "wide: true", 1],
    ["team: ops", "team: dev", 1],
    ["WHO: ann", "WHO: bob", 1],
    ["interval: 5m", "interval: 1h", 0],
    ["interval: 5m", "install: {remediation: {retries: 3}}", 0],
    ["# why", "# because", 0],
    ["# how", "", 0],
    ["colour: red", "colour: blue", 0],
    ["cost: low", "cost: high", 0],
    ["npm test", "npm run lint", 0],
  ])("%s to %s touches %i", (from, to, touched) => {
    const changed = Object.fromEntries(Object.entries(files).map(([name, text]) => [name, text.replace(from, to)]));
    expect(changed).not.toEqual(files);
    expect(digests(changed).filter((digest) => !digests(files).includes(digest))).toHaveLength(touched);
  });

  test("it is named by its object and its chart, without a password", () => {
    expect(gapsOf(files)[0]?.names).toEqual(["object:HelmRelease/a/x", "chart:podinfo"]);
    expect(JSON.stringify(gapsOf(files))).not.toContain("hunter2");
  });
});
