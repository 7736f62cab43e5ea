import {
  AUTHENTICATED,
  type Binding,
  type LabelSelector,
  type ObjectRef,
  type PolicyRule,
  RBAC_GROUP,
  type Requirement,
  type Role,
  type Subject,
} from "@rolegraph/rbac";
import type { Fields } from "./fields.ts";
import { readLabels, readRbacMetadata } from "./metadata.ts";
import { dnsSubdomain, labelKey, labelValueRule, pathSegment } from "./names.ts";
import { type ObjectReader, type ReadContext, validate } from "./object-reader.ts";
import { keepPrivateMetadata } from "./private-metadata.ts";

const TOP_FIELDS = ["apiVersion", "kind", "metadata"];
const ROLE_FIELDS = [...TOP_FIELDS, "rules"];
const CLUSTER_ROLE_FIELDS = [...ROLE_FIELDS, "aggregationRule"];
const BINDING_FIELDS = [...TOP_FIELDS, "roleRef", "subjects"];
const RULE_FIELDS = ["apiGroups", "resources", "resourceNames", "nonResourceURLs", "verbs"];
const ROLE_REF_FIELDS = ["apiGroup", "kind", "name"];
const SUBJECT_FIELDS = ["kind", "name", "namespace", "apiGroup"];
const ALPHA_SUBJECT_FIELDS = [...SUBJECT_FIELDS, "apiVersion"];

export function readRule(fields: Fields, namespaced: boolean): PolicyRule {
  fields.only(RULE_FIELDS);
  const verbs = fields.strings("verbs") ?? fields.refuse("verbs", "must list at least one verb");
  const apiGroups = fields.strings("apiGroups");
  const resources = fields.strings("resources");
  const resourceNames = fields.strings("resourceNames");
  const nonResourceURLs = fields.strings("nonResourceURLs");
  if (nonResourceURLs) {
    if (namespaced) fields.refuse("nonResourceURLs", "belong in a ClusterRole: a Role cannot hold URLs");
    if (apiGroups ?? resources ?? resourceNames) {
      fields.refuse("nonResourceURLs", "cannot share a rule with apiGroups, resources or resourceNames");
    }
    return { nonResourceURLs, verbs };
  }
  if (!apiGroups) fields.refuse("apiGroups", 'must list at least one API group; the core group is ""');
  if (!resources) fields.refuse("resources", "must list at least one resource");
  return resourceNames ? { apiGroups, resources, resourceNames, verbs } : { apiGroups, resources, verbs };
}

/** The line of each of the holder's `rules`. */
export function linesOf(holder: Fields, { place }: ReadContext): number[] | undefined {
  const list = place?.at(...holder.path, "rules");
  return list && holder.list("rules").map((_, index) => list.child(index).line);
}

function readRequirement(fields: Fields, reading: ReadContext): Requirement {
  fields.only(["key", "operator", "values"]);
  const key = fields.string("key");
  const operator = fields.string("operator");
  const values = fields.strings("values");
  if (operator === "In" || operator === "NotIn") {
    if (!values) fields.refuse("values", `must list at least one value for the operator ${operator}`);
  } else if (operator === "Exists" || operator === "DoesNotExist") {
    if (values) fields.refuse("values", `must be empty for the operator ${operator}`);
  } else return fields.refuse("operator", "must be In, NotIn, Exists or DoesNotExist");
  validate(reading, labelKey, key, fields, "key");
  values?.forEach((value, index) => validate(reading, labelValueRule, value, fields, "values", index));
  return { key, operator, values };
}

function readSelectors(object: Fields, reading: ReadContext): LabelSelector[] | undefined {
  if (reading.kind !== "ClusterRole" || !object.has("aggregationRule")) return undefined;
  const aggregationRule = object.child("aggregationRule").only(["clusterRoleSelectors"]);
  const selectors = aggregationRule.children("clusterRoleSelectors");
  if (selectors.length === 0) aggregationRule.refuse("clusterRoleSelectors", "must list at least one selector");
  return selectors.map((selector) => {
    selector.only(["matchLabels", "matchExpressions"]);
    const expressions = selector.children("matchExpressions").map((each) => readRequirement(each, reading));
    return {
      matchLabels: readLabels(selector, "matchLabels", reading),
      matchExpressions: expressions.length > 0 ? expressions : undefined,
    };
  });
}

function isUnplaced({ namespace }: ObjectRef, object: Fields, reading: ReadContext): boolean {
  const mayBe = reading.isNamespaceOpen === true && namespace === reading.defaultNamespace;
  return mayBe && object.child("metadata").string("namespace") === "";
}

/** Spreading is several times slower than setting fields, and the readers run for every object of a cluster. */
type Unfinished<Item> = { -readonly [Key in keyof Item]: Item[Key] };

export const readRole: ObjectReader = (object, reading) => {
  const kind = reading.kind === "Role" ? "Role" : "ClusterRole";
  object.only(kind === "Role" ? ROLE_FIELDS : CLUSTER_ROLE_FIELDS);
  const role = readRbacMetadata(kind, object, reading) as Unfinished<Role>;
  if (kind === "Role" && isUnplaced(role, object, reading)) role.unplaced = true;
  const rules = object.children("rules");
  role.rules = rules.map((rule) => readRule(rule, kind === "Role"));
  role.ruleLines = linesOf(object, reading);
  keepPrivateMetadata(role, object);
  const selectors = readSelectors(object, reading);
  const isEmptied = !reading.live && object.has("rules") && rules.length === 0;
  if (!selectors) return [{ rbac: isEmptied ? { ...role, emptyRulesList: true } : role }];
  const stored = reading.live ? "live" : object.child("metadata").has("uid") ? "exported" : undefined;
  const emptyRulesList = (!stored && isEmptied) || undefined;
  return [{ rbac: { ...role, selectors, stored, emptyRulesList } }];
};

function readRoleRef(fields: Fields, reading: ReadContext): Binding["roleRef"] {
  fields.only(ROLE_REF_FIELDS);
  const apiGroup = fields.string("apiGroup");
  const kind = fields.string("kind");
  const name = fields.string("name");
  if (apiGroup !== "" && apiGroup !== RBAC_GROUP) fields.refuse("apiGroup", `must be ${RBAC_GROUP}`);
  const namespaced = reading.kind === "RoleBinding";
  if (kind !== "ClusterRole" && !(namespaced && kind === "Role")) {
    return fields.refuse(
      "kind",
      namespaced ? "must be Role or ClusterRole" : "must be ClusterRole in a ClusterRoleBinding",
    );
  }
  if (name === "") fields.refuse("name", "is required");
  return { kind, name: validate(reading, pathSegment, name, fields, "name") };
}

function readSubject(fields: Fields, reading: ReadContext, bindingNamespace: string | undefined): Subject {
  const alpha = reading.version === "v1alpha1";
  fields.only(alpha ? ALPHA_SUBJECT_FIELDS : SUBJECT_FIELDS);
  const kind = fields.string("kind");
  const name = fields.string("name");
  const apiGroup = fields.string("apiGroup");
  const ownNamespace = fields.string("namespace");
  if (name === "") fields.refuse("name", "is required");
  if (kind === "User" || kind === "Group") {
    if (apiGroup !== "" && apiGroup !== RBAC_GROUP) fields.refuse("apiGroup", `must be ${RBAC_GROUP} for a ${kind}`);
    // In v1alpha1 alone, the user "*" meant everyone who is signed in.
    return alpha && kind === "User" && name === "*" ? { kind: "Group", name: AUTHENTICATED } : { kind, name };
  }
  if (kind !== "ServiceAccount") return fields.refuse("kind", "must be User, Group or ServiceAccount");
  if (apiGroup !== "") fields.refuse("apiGroup", "must be empty for a ServiceAccount");
  const account = validate(reading, dnsSubdomain, name, fields, "name");
  const namespace =
    (ownNamespace || bindingNamespace) ??
    fields.refuse("namespace", "is required for a ServiceAccount in a ClusterRoleBinding");
  return { kind, name: account, namespace };
}

export const readBinding: ObjectReader = (object, reading) => {
  object.only(BINDING_FIELDS);
  const kind = reading.kind === "RoleBinding" ? "RoleBinding" : "ClusterRoleBinding";
  const binding = readRbacMetadata(kind, object, reading) as Unfinished<Binding>;
  binding.roleRef = readRoleRef(object.child("roleRef"), reading);
  binding.subjects = object.children("subjects").map((subject) => readSubject(subject, reading, binding.namespace));
  keepPrivateMetadata(binding, object);
  if (kind === "RoleBinding" && isUnplaced(binding, object, reading)) {
    const accounts = object
      .children("subjects")
      .filter((each) => each.string("kind") === "ServiceAccount" && each.string("namespace") === "");
    const unplacedAccounts = accounts.length > 0 ? accounts.map((each) => each.string("name")) : undefined;
    Object.assign(binding, { unplaced: true, unplacedAccounts });
  }
  const isEmptied = !reading.live && object.has("subjects") && binding.subjects.length === 0;
  return [{ rbac: isEmptied ? { ...binding, emptySubjectsList: true } : binding }];
};
