/** Generated policies over a small vocabulary, so that requests often hit rules and just miss them. */
import fc from "fast-check";
import { RBAC_GROUP } from "../model.ts";
import { splitResource } from "../rule.ts";
import { subject } from "./build.ts";

export const NAMESPACES = ["east", "west"];
export const SUBJECTS = [
  ...["ann", "bob", "*", "system:serviceaccount:east:app", "east/app", "west/app"],
  ...["Group devs", "Group ann", "Group system:authenticated", "Group system:serviceaccounts:west"],
].map(subject);

const VERBS = ["get", "list", "create", "patch", "delete", "bind", "escalate"];
const GROUPS = ["", "apps", RBAC_GROUP];
const RESOURCES = ["pods", "pods/log", "secrets", "nodes", "namespaces", "deployments", "deployments/scale", "roles"];
const NAMES = ["one", "east", "*", ""];
const KEYS = ["example.test/a", "example.test/b", "c"];

const one = (values) => fc.constantFrom(...values);
const some = (values, maxLength = 3) => fc.uniqueArray(one(values), { minLength: 1, maxLength });
const record = (model) => fc.record(model, { noNullPrototype: true });

const open = {
  apiGroups: some([...GROUPS, "*"], 2),
  resources: some([...RESOURCES, "*", "*/scale", "pods/*"]),
  verbs: some([...VERBS, "*"]),
};
export const resourceRules = fc.oneof(record(open), record(open), record({ ...open, resourceNames: some(NAMES, 2) }));
const urlRules = record({ nonResourceURLs: some(["/metrics", "/logs/*", "/lo**", "*"], 2), verbs: some(["get", "*"]) });
export const rules = fc.oneof({ arbitrary: resourceRules, weight: 5 }, { arbitrary: urlRules, weight: 1 });

const labels = fc.dictionary(one(KEYS), one(["x", "y"]), { maxKeys: 2, noNullPrototype: true });
const requirements = fc.oneof(
  record({ key: one(KEYS), operator: one(["In", "NotIn"]), values: some(["x", "y"]) }),
  record({ key: one(KEYS), operator: one(["Exists", "DoesNotExist"]) }),
);
/** Each also wants the label of its own policy, so that several policies can share one cluster. */
const selectors = (tag) =>
  fc
    .tuple(labels, fc.array(requirements, { maxLength: 2 }))
    .map(([wanted, matchExpressions]) => ({ matchLabels: { ...wanted, tag }, matchExpressions }));

export function objects({ tag = "p", aggregation = true } = {}) {
  const names = (prefix, length) => Array.from({ length }, (_, index) => `${tag}-${prefix}${index}`);
  const clusterRole = (name, model) =>
    record({ labels, ...model }).map((role) => ({
      kind: "ClusterRole",
      name,
      ...role,
      labels: { ...role.labels, tag },
    }));
  const [plain, aggregates] = [names("plain", 5), names("aggregate", aggregation ? 3 : 0)];
  const clusterRoleRef = one([...plain, ...aggregates, "absent"]).map((name) => ({ kind: "ClusterRole", name }));
  const roleRef = fc.oneof(clusterRoleRef, fc.constant({ kind: "Role", name: `${tag}-local` }));
  const subjects = some(SUBJECTS, 2);
  return fc.tuple(
    ...plain.map((name) => clusterRole(name, { rules: fc.array(rules, { maxLength: 4 }) })),
    ...aggregates.map((name) =>
      clusterRole(name, {
        rules: fc.constant([]),
        selectors: fc.array(selectors(tag), { minLength: 1, maxLength: 2 }),
      }),
    ),
    ...NAMESPACES.map((namespace) =>
      fc
        .array(resourceRules, { maxLength: 3 })
        .map((rules) => ({ kind: "Role", name: `${tag}-local`, namespace, rules })),
    ),
    ...names("everywhere", 2).map((name) =>
      record({ roleRef: clusterRoleRef, subjects }).map((rest) => ({ kind: "ClusterRoleBinding", name, ...rest })),
    ),
    ...names("within", 5).map((name) =>
      record({ namespace: one(NAMESPACES), roleRef, subjects }).map((rest) => ({ kind: "RoleBinding", name, ...rest })),
    ),
  );
}

export const subjects = one(SUBJECTS);
export const scopes = one([...NAMESPACES, undefined]);
export const resourceRequests = fc
  .tuple(one(VERBS), one(GROUPS), one(RESOURCES), one([undefined, ...NAMES]), scopes)
  .map(([verb, group, resource, name, namespace]) => ({ verb, group, ...splitResource(resource), name, namespace }));
const urlRequests = record({ verb: one(["get", "post"]), path: one(["/metrics", "/logs", "/logs/a", "/other"]) });
export const requests = fc.oneof({ arbitrary: resourceRequests, weight: 6 }, { arbitrary: urlRequests, weight: 1 });
