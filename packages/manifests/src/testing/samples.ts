import { readManifests } from "../read.ts";
import { toYaml } from "../write.ts";

export const V1 = "rbac.authorization.k8s.io/v1";

/** Eleven lines; its rule starts on line 7. */
export const ROLE = `apiVersion: ${V1}
kind: Role
metadata:
  name: reader
  namespace: shop
rules:
  - apiGroups: [""]
    resources: ["pods", "pods/log"]
    verbs:
      - get
      - list
`;

export const BINDING = `apiVersion: ${V1}
kind: RoleBinding
metadata:
  name: readers
  namespace: shop
roleRef:
  kind: Role
  name: reader
subjects:
  - kind: User
    name: José
`;

export const CLEAN = `${ROLE}---\n${BINDING}`;

export const RULE = { apiGroups: [""], resources: ["pods", "pods/log"], verbs: ["get", "list"] };

export const ROLE_JSON = {
  apiVersion: V1,
  kind: "Role",
  metadata: { name: "reader", namespace: "shop" },
  rules: [RULE],
};

export const BINDING_JSON = {
  apiVersion: V1,
  kind: "RoleBinding",
  metadata: { name: "readers", namespace: "shop" },
  roleRef: { kind: "Role", name: "reader" },
  subjects: [{ kind: "User", name: "José" }],
};

export const podTemplate = (spec) => ({ spec: { containers: [{ name: "app", image: "app" }], ...spec } });

export const deployment = (spec, name = "web") => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name },
  spec: { selector: {}, template: podTemplate(spec) },
});

export const template = (objects, parameters = [], rest = {}) => ({
  apiVersion: "template.openshift.io/v1",
  kind: "Template",
  metadata: { name: "app" },
  objects,
  parameters,
  ...rest,
});

export const OPERATOR = {
  apiVersion: "operators.coreos.com/v1alpha1",
  kind: "ClusterServiceVersion",
  metadata: { name: "shop.v1", namespace: "placeholder" },
  spec: {
    install: {
      spec: {
        permissions: [{ serviceAccountName: "manager", rules: [RULE] }],
        clusterPermissions: [{ serviceAccountName: "manager", rules: [RULE] }],
        deployments: [{ name: "operator", spec: { template: podTemplate({ serviceAccountName: "manager" }) } }],
      },
    },
  },
};

export const CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "carts.shop.example" },
  spec: {
    group: "shop.example",
    scope: "Cluster",
    names: { plural: "carts", kind: "Cart", shortNames: ["ct"] },
    versions: [{ name: "v1" }, { name: "v2", subresources: { status: {} } }],
  },
};

export const yamlOf = (...objects) => objects.map((object) => toYaml(object)).join("---\n");

export const prefixed = (text, prefix) => text.replace(/^(?=.)/gm, prefix);

export const newFilePatch = (name, text) =>
  `diff --git a/${name} b/${name}\n--- /dev/null\n+++ b/${name}\n@@ -0,0 +1,${text.split("\n").length - 1} @@\n${prefixed(text, "+")}`;

export const read = (text, namespace?) => readManifests([{ name: "input.yaml", text }], namespace);

export const snapshotIn = (text, namespace?) => read(text, namespace).objects;

/** The objects without their places, which is what two spellings of one input have in common. */
export function contentOf({ problems, gaps, ...objects }) {
  return JSON.parse(
    JSON.stringify(objects, (key, value) => (key === "source" || key === "ruleLines" ? undefined : value)),
  );
}

/** Each problem as "LINE SEVERITY CODE". */
export const placesOf = ({ problems }) =>
  problems.map(({ source, severity, code }) => `${source.line} ${severity} ${code}`);
