/** Shorthand for writing the demo's manifests as YAML text, so that it is read as any paste would be. */

export const READ = "get list watch";
export const WRITE = "create update patch delete";
export const MANAGE = `${READ} ${WRITE}`;

const RBAC = "rbac.authorization.k8s.io";

type Labels = Readonly<Record<string, string>>;

function words(text: string): string {
  return `[${text
    .split(" ")
    .map((word) => JSON.stringify(word))
    .join(", ")}]`;
}

function labelLines(labels: Labels, indent: string): string {
  return Object.entries(labels)
    .map(([key, value]) => `${indent}${key}: "${value}"\n`)
    .join("");
}

/** `NAME` or `NAMESPACE/NAME`. */
function head(apiVersion: string, kind: string, id: string, labels?: Labels): string {
  const [name = "", namespace] = id.split("/").reverse();
  const extras =
    (namespace ? `  namespace: ${namespace}\n` : "") + (labels ? `  labels:\n${labelLines(labels, "    ")}` : "");
  return `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n${extras}`;
}

export function aggregateTo(role: string): Labels {
  return { [`${RBAC}/aggregate-to-${role}`]: "true" };
}

export function rule(verbs: string, group: string, resources: string, names?: string): string {
  const named = names ? `    resourceNames: ${words(names)}\n` : "";
  return `  - apiGroups: ${words(group)}\n    resources: ${words(resources)}\n${named}    verbs: ${words(verbs)}\n`;
}

export function urlRule(verbs: string, urls: string): string {
  return `  - nonResourceURLs: ${words(urls)}\n    verbs: ${words(verbs)}\n`;
}

/** A Role if the name has a namespace, else a ClusterRole. */
export function role(id: string, rules: readonly string[], labels?: Labels): string {
  return `${head(`${RBAC}/v1`, id.includes("/") ? "Role" : "ClusterRole", id, labels)}rules:\n${rules.join("")}`;
}

export function aggregated(name: string, selectors: readonly Labels[], labels?: Labels): string {
  const lines = selectors.map((selector) => `    - matchLabels:\n${labelLines(selector, "        ")}`);
  return `${head(`${RBAC}/v1`, "ClusterRole", name, labels)}aggregationRule:\n  clusterRoleSelectors:\n${lines.join("")}`;
}

/** The role is `KIND NAME`. Subjects are `User NAME`, `Group NAME` or `ServiceAccount NAMESPACE/NAME`. */
export function binding(id: string, roleRef: string, subjects: readonly string[], labels?: Labels): string {
  const [roleKind = "", roleName = ""] = roleRef.split(" ");
  const lines = subjects.map((subject) => {
    const [kind = "", subjectId = ""] = subject.split(" ");
    const [name = "", namespace] = subjectId.split("/").reverse();
    return `  - kind: ${kind}\n    name: ${name}\n${namespace ? `    namespace: ${namespace}\n` : ""}`;
  });
  const reference = `roleRef:\n  apiGroup: ${RBAC}\n  kind: ${roleKind}\n  name: ${roleName}\n`;
  return `${head(`${RBAC}/v1`, id.includes("/") ? "RoleBinding" : "ClusterRoleBinding", id, labels)}${reference}subjects:\n${lines.join("")}`;
}

export function namespace(name: string, podSecurity?: string): string {
  return head("v1", "Namespace", name, podSecurity ? { "pod-security.kubernetes.io/enforce": podSecurity } : undefined);
}

export function group(name: string, users: string): string {
  return `${head("user.openshift.io/v1", "Group", name)}users: ${words(users)}\n`;
}

/** The labels that Helm gives the objects of a release. */
export function installedBy(release: string): Labels {
  return { "app.kubernetes.io/instance": release, "app.kubernetes.io/managed-by": "Helm" };
}

export function account(id: string): string {
  return head("v1", "ServiceAccount", id);
}

/** A workload and the account of the same name that it runs as. */
export function app(id: string, kind = "Deployment", image?: string): string[] {
  const name = id.split("/").at(-1) ?? id;
  const pod = `    metadata:\n      labels: { app: ${name} }\n    spec:\n      serviceAccountName: ${name}\n      containers: [{ name: main, image: ${image ?? name} }]\n`;
  return [
    account(id),
    `${head("apps/v1", kind, id)}spec:\n  selector:\n    matchLabels: { app: ${name} }\n  template:\n${pod}`,
  ];
}

export function definition(group: string, kind: string, plural: string): string {
  const version =
    "    - name: v1\n      served: true\n      storage: true\n      subresources: { status: {} }\n      schema: { openAPIV3Schema: { type: object } }\n";
  const spec = `spec:\n  group: ${group}\n  scope: Namespaced\n  names: { kind: ${kind}, plural: ${plural} }\n  versions:\n${version}`;
  return head("apiextensions.k8s.io/v1", "CustomResourceDefinition", `${plural}.${group}`) + spec;
}

export function documents(objects: readonly string[]): string {
  return objects.join("---\n");
}
