/** The objects that the typed resources of Terraform's Kubernetes provider write. */
import { RBAC_GROUP } from "@rolegraph/rbac";
import { listOf } from "../collect/granting-kinds.ts";
import type { Json } from "../collect/value-location.ts";
import { dig, isRecord } from "../text/document.ts";

export const PLAN_HINT = "Give the plan: terraform plan -out=plan, then terraform show -json plan > plan.json.";

/** Stands for a value that is sensitive, or not known before the apply. No name may hold such a character. */
export const UNKNOWN_VALUE = "\0unknown";

export function isKnown(value: unknown): boolean {
  return !JSON.stringify(value ?? null).includes(JSON.stringify(UNKNOWN_VALUE));
}

const KINDS = new Map([
  ["role", "Role"],
  ["cluster_role", "ClusterRole"],
  ["role_binding", "RoleBinding"],
  ["cluster_role_binding", "ClusterRoleBinding"],
  ["service_account", "ServiceAccount"],
  ["namespace", "Namespace"],
  ["config_map", "ConfigMap"],
]);

export function typedKindOf(resourceType: string): string | undefined {
  return KINDS.get(/^kubernetes_(\w+?)(?:_v1)?$/.exec(resourceType)?.[1] ?? "");
}

/** The provider sends nothing for an attribute that is unset or empty. */
function given(value: unknown): unknown {
  const isEmpty = value === null || value === "" || (typeof value === "object" && Object.keys(value).length === 0);
  return isEmpty ? undefined : value;
}

/** An unknown block, or list of blocks, stays unknown. */
function eachBlock(blocks: unknown, convert: (block: Json) => unknown): unknown[] {
  return listOf(blocks).map((block) => (isRecord(block) ? convert(block) : block));
}

function fields(block: Json, names: Readonly<Record<string, string>>): Record<string, unknown> {
  const entries = Object.entries(names).map(([field, attribute]) => [field, given(block[attribute])] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

const RULE = {
  apiGroups: "api_groups",
  resources: "resources",
  resourceNames: "resource_names",
  nonResourceURLs: "non_resource_urls",
  verbs: "verbs",
};

/** A state writes the core group, "", as null. */
function ruleOf(block: Json): unknown {
  const rule = fields(block, RULE);
  const { apiGroups } = rule;
  return Array.isArray(apiGroups) ? { ...rule, apiGroups: apiGroups.map((each: unknown) => each ?? "") } : rule;
}

/** A subject's namespace is `default` unless it is set, whatever the binding's is. */
function subjectOf(block: Json): unknown {
  const { apiGroup, ...subject } = fields(block, { kind: "kind", name: "name", apiGroup: "api_group" });
  return {
    ...subject,
    // The API server fills it in.
    ...(apiGroup !== undefined && apiGroup !== UNKNOWN_VALUE && { apiGroup }),
    ...(subject.kind === "ServiceAccount" && { namespace: block.namespace ?? "default" }),
  };
}

function selectorOf(block: Json): unknown {
  const expressions = eachBlock(block.match_expressions, (each) =>
    fields(each, { key: "key", operator: "operator", values: "values" }),
  );
  return {
    ...fields(block, { matchLabels: "match_labels" }),
    ...(expressions.length > 0 && { matchExpressions: expressions }),
  };
}

function bodyOf(kind: string, values: Json): Json {
  if (kind.endsWith("Binding")) {
    const [roleRef] = eachBlock(values.role_ref, (each) =>
      fields(each, { apiGroup: "api_group", kind: "kind", name: "name" }),
    );
    return { roleRef, subjects: eachBlock(values.subject, subjectOf) };
  }
  if (!kind.endsWith("Role")) return kind === "ConfigMap" ? fields(values, { data: "data" }) : {};
  const [aggregationRule] = eachBlock(values.aggregation_rule, (each) => ({
    clusterRoleSelectors: eachBlock(each.cluster_role_selectors, selectorOf),
  }));
  // The controller writes an aggregated role's rules.
  return aggregationRule ? { aggregationRule } : { rules: eachBlock(values.rule, ruleOf) };
}

/** `values` has the provider's shape, in which each block is a list. UNKNOWN_VALUE is passed on where it matters. */
export function objectOfResource(kind: string, values: Json): Json {
  const [block] = listOf(values.metadata);
  const {
    name,
    generateName,
    namespace = "default",
    labels,
  } = isRecord(block)
    ? fields(block, { name: "name", generateName: "generate_name", namespace: "namespace", labels: "labels" })
    : { name: UNKNOWN_VALUE };
  const annotations = given(dig(block, "annotations"));
  return {
    apiVersion: /Role/.test(kind) ? `${RBAC_GROUP}/v1` : "v1",
    kind,
    metadata: {
      ...(generateName !== undefined && (name === undefined || !isKnown(name)) ? { generateName } : { name }),
      ...(!/^Cluster|^Namespace$/.test(kind) && { namespace }),
      // Labels decide what a ClusterRole feeds, and what a namespace admits.
      ...(labels !== undefined && (/^(?:ClusterRole|Namespace)$/.test(kind) || isKnown(labels)) && { labels }),
      ...(annotations !== undefined && isKnown(annotations) && { annotations }),
    },
    ...bodyOf(kind, values),
  };
}
