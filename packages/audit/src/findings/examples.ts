/** Shorthand for the rules' examples. */
import { RBAC_GROUP } from "@rolegraph/rbac";

export function manifest(kind: string, metadata: string, body = ""): string {
  const apiVersion = kind === "ServiceAccount" ? "v1" : `${RBAC_GROUP}/v1`;
  return `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {${metadata}}\n${body}`;
}

export function documents(...manifests: readonly string[]): string {
  return manifests.join("---\n");
}

export function rules(...each: readonly string[]): string {
  return `rules:\n${each.map((rule) => `- {${rule}}\n`).join("")}`;
}

export const READ_PODS = 'apiGroups: [""], resources: [pods], verbs: [get]';

export function roleWith(...each: readonly string[]): string {
  return manifest("ClusterRole", "name: reader", rules(...each));
}

export function feeder(name: string, labels: string, rule = READ_PODS): string {
  return manifest("ClusterRole", `name: ${name}, labels: {${labels}}`, rules(rule));
}

export function aggregate(metadata: string, selectors: readonly string[], rest = ""): string {
  const lines = selectors.map((labels) => `  - matchLabels: {${labels}}\n`).join("");
  return manifest("ClusterRole", metadata, `aggregationRule:\n  clusterRoleSelectors:\n${lines}${rest}`);
}

export function bindingOf(roleRef: string, subject: string, namespace?: string): string {
  const [kind, metadata] = namespace
    ? ["RoleBinding", `name: readers, namespace: ${namespace}`]
    : ["ClusterRoleBinding", "name: readers"];
  return manifest(kind, metadata, `roleRef: {${roleRef}}\nsubjects:\n- {${subject}}\n`);
}

export function deployment(name: string, account?: string): string {
  const setting = account === undefined ? "" : `      serviceAccountName: ${account}\n`;
  const template = `  template:\n    metadata: {labels: {app: ${name}}}\n    spec:\n${setting}      containers: [{name: main, image: ${name}}]\n`;
  return `apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: ${name}, namespace: shop}\nspec:\n  selector: {matchLabels: {app: ${name}}}\n${template}`;
}

/** An account in `shop`, and a binding to it. */
export function boundAccount(name: string): string {
  const binding = bindingOf("kind: ClusterRole, name: view", `kind: ServiceAccount, name: ${name}`, "shop");
  return documents(manifest("ServiceAccount", `name: ${name}, namespace: shop`), binding);
}
