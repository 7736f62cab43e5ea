/** What the real provider cannot plan without a cluster, on written samples. */
import { expect, test } from "vitest";
import { readManifests } from "../read.ts";

const binding = (user: string) => ({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "RoleBinding",
  metadata: { name: "a" },
  roleRef: { kind: "ClusterRole", name: "view" },
  subjects: [
    { kind: "User", name: user },
    { kind: "User", name: "ann" },
  ],
});
const read = (document: object) =>
  readManifests([{ name: "a.json", text: JSON.stringify({ terraform_version: "1.9.0", ...document }) }]).objects;
const planOf = (type: string, change: object, more?: object) =>
  read({
    resource_changes: [{ address: `module.m.${type}.x`, type, name: "x", change: { actions: ["create"], ...change } }],
    ...more,
  });
const SECRET = binding("hunter2");

test.each([
  [
    "kubernetes_manifest",
    planOf("kubernetes_manifest", {
      after: { manifest: SECRET },
      after_sensitive: { manifest: { subjects: [{ name: true }, {}] } },
    }),
  ],
  [
    "kubectl_manifest",
    planOf("kubectl_manifest", {
      after: { yaml_body: JSON.stringify(SECRET), yaml_body_parsed: JSON.stringify(binding("(sensitive value)")) },
      after_sensitive: { yaml_body: true },
    }),
  ],
  [
    "a state file",
    read({
      resources: [
        {
          ...{ type: "kubernetes_manifest", name: "x" },
          instances: [
            {
              attributes: { manifest: { value: SECRET, type: [] } },
              sensitive_attributes: [
                [{ value: "manifest" }, { value: "subjects" }, { value: { value: 0, type: "number" } }],
              ],
            },
          ],
        },
      ],
    }),
  ],
])("a sensitive subject in %s is left out, and is a gap", (_, objects) => {
  expect([objects.bindings[0]?.subjects, objects.gaps.length]).toEqual([[{ kind: "User", name: "ann" }], 1]);
  expect(JSON.stringify(objects)).not.toContain("hunter2");
});

test("kubectl_manifest overrides the namespace, and its place names the resource", () => {
  const { bindings, gaps } = planOf("kubectl_manifest", {
    after: { yaml_body: JSON.stringify(binding("bob")), override_namespace: "shop" },
    after_sensitive: { yaml_body: true },
  });
  expect([bindings, gaps]).toMatchObject([
    [{ namespace: "shop", source: { via: { name: "module.m.kubectl_manifest.x" } } }],
    [],
  ]);
});

test.each([
  [
    "a manifest that is not known yet",
    planOf("kubectl_manifest", { after: {}, after_unknown: { yaml_body: true } }),
    1,
  ],
  ["a release", planOf("helm_release", { after: { chart: "db" } }), 1],
  [
    "an unknown label of a ClusterRole",
    planOf("kubernetes_cluster_role", {
      after: { metadata: [{ name: "a" }] },
      after_unknown: { metadata: [{ labels: true }] },
    }),
    1,
  ],
  [
    "a provisioner",
    planOf(
      "null_resource",
      { after: {} },
      { configuration: { root_module: { resources: [{ address: "null_resource.x", provisioners: [{}] }] } } },
    ),
    1,
  ],
  ["a deferred change", planOf("aws_s3_bucket", { after: {} }, { deferred_changes: [{}] }), 1],
  ["a bucket", planOf("aws_s3_bucket", { after: {}, after_unknown: { arn: true } }), 0],
  [
    "a ConfigMap with a password",
    planOf("kubernetes_config_map", {
      after: { metadata: [{ name: "a" }], data: { a: "b" } },
      after_sensitive: { data: true },
    }),
    0,
  ],
])("the gaps of %s", (_, { gaps }, count) => {
  expect(gaps).toHaveLength(count);
});
