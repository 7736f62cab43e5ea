import { RBAC_GROUP as RBAC } from "@rolegraph/rbac";
import { expect, test } from "vitest";
import { binding, escalationsOf, everywhere, overDefaults, role, rule, within } from "../testing/audit.ts";
import { allPaths } from "./paths.ts";

/** An account, a user and a group that are cluster-admin. */
const ADMINS = [
  { kind: "ServiceAccount", name: "root", namespace: "ops" },
  binding("roots", "cluster-admin", "ops/root", "boss", "Group bosses"),
];
const running = (extra = {}) => ({
  kind: "StatefulSet",
  name: "db",
  namespace: "ops",
  serviceAccount: "root",
  ...extra,
});
const CSR = [
  rule("create", "certificates.k8s.io", "certificatesigningrequests"),
  rule("update", "certificates.k8s.io", "certificatesigningrequests/approval"),
];
const stepsTo = (target, objects, extra?) =>
  escalationsOf([...ADMINS, ...objects], extra)
    .find((each) => each.target === target)
    ?.steps.map((step) => step.rule)
    .filter((name) => name !== "cluster-admin");

test.each([
  ["bind", everywhere(rule("create", RBAC, "clusterrolebindings"), rule("bind", RBAC, "clusterroles"))],
  [
    "bind",
    everywhere(
      rule("patch", RBAC, "clusterrolebindings", "roots"),
      rule("bind", RBAC, "clusterroles", "cluster-admin"),
    ),
  ],
  [
    "bind impersonate-accounts",
    within("ops", rule("create", RBAC, "rolebindings"), rule("bind", RBAC, "clusterroles", "edit")),
  ],
  ["escalate", everywhere(rule("update escalate", RBAC, "clusterroles", "given"))],
  ["escalate", [...everywhere(rule("create escalate", RBAC, "clusterroles")), binding("v", "view", "ann")]],
  ["escalate impersonate-accounts", within("ops", rule("patch escalate", RBAC, "roles"))],
  ["impersonate-users", everywhere(rule("impersonate", "core", "users", "boss"))],
  [
    "impersonate-groups",
    everywhere(rule("impersonate", "core", "users", "nobody"), rule("impersonate", "core", "groups")),
  ],
  [
    "impersonate-groups",
    [
      ...everywhere(rule("impersonate", "core", "groups", "bosses")),
      ...within("shop", rule("impersonate", "core", "serviceaccounts")),
    ],
  ],
  ["impersonate-accounts", within("ops", rule("impersonate", "core", "serviceaccounts"))],
  ["create-tokens", within("ops", rule("create", "core", "serviceaccounts/token", "root"))],
  ["run-pods", within("ops", rule("patch", "apps", "deployments"))],
  ["enter-pods", [running(), ...within("ops", rule("create", "*", "*/exec", "db-0"))]],
  ["enter-pods", [running(), ...within("ops", rule("get", "core", "pods/exec"))]],
  ["mint-token-secrets", within("ops", rule("create list", "core", "secrets"))],
  ["issue-certificates", everywhere(...CSR, rule("approve", "certificates.k8s.io", "signers", "kubernetes.io/*"))],
  [
    "run-pods create-tokens",
    [
      ...within("shop", rule("create", "core", "pods")),
      role("t", [rule("create", "core", "serviceaccounts/token")]),
      binding("ops/t", "t", "shop/ci"),
    ],
  ],
])("%s leads to cluster-admin (%#)", (steps, objects) => {
  expect(stepsTo("cluster-admin", objects)).toEqual(steps.split(" "));
});

test.each([
  ["writing bindings alone", everywhere(rule("create update", RBAC, "clusterrolebindings rolebindings"))],
  ["bind alone", everywhere(rule("bind", RBAC, "clusterroles roles"))],
  [
    "bind on a harmless role",
    everywhere(rule("create", RBAC, "clusterrolebindings"), rule("bind", RBAC, "clusterroles", "view")),
  ],
  [
    "creating bindings by name",
    everywhere(rule("create", RBAC, "clusterrolebindings", "x"), rule("bind", RBAC, "clusterroles")),
  ],
  [
    "bind in a namespace with cluster bindings",
    [...everywhere(rule("create", RBAC, "clusterrolebindings")), ...within("shop", rule("bind", RBAC, "clusterroles"))],
  ],
  [
    "bind and bindings in different namespaces",
    [...within("ops", rule("create", RBAC, "rolebindings")), ...within("shop", rule("bind", RBAC, "clusterroles"))],
  ],
  ["escalate alone", everywhere(rule("escalate", RBAC, "clusterroles roles"))],
  ["writing roles alone", everywhere(rule("create update", RBAC, "clusterroles roles"))],
  [
    "escalate on a role that it cannot get bound",
    [role("other"), ...everywhere(rule("update escalate", RBAC, "clusterroles", "other"))],
  ],
  ["escalate in a namespace without a powerful account", within("shop", rule("patch escalate", RBAC, "roles"))],
  ["impersonating users through a RoleBinding", within("ops", rule("impersonate", "core", "users groups"))],
  [
    "impersonating an account as a user",
    everywhere(rule("impersonate", "core", "users", "system:serviceaccount:ops:root")),
  ],
  ["impersonating groups alone", everywhere(rule("impersonate", "core", "groups"))],
  ["impersonating in the wrong group", everywhere(rule("impersonate", "apps", "users"))],
  ["a token for another account", within("ops", rule("create", "core", "serviceaccounts/token", "other"))],
  ["pods in another namespace", within("shop", rule("create", "core", "pods"))],
  ["creating pods by name", within("ops", rule("create", "core", "pods", "x"))],
  ["deployments in the core group", within("ops", rule("create", "core", "deployments"))],
  ["exec where nothing runs", within("ops", rule("create", "core", "pods/exec"))],
  [
    "exec into pods without a token",
    [running({ noToken: true }), ...within("ops", rule("create", "core", "pods/exec"))],
  ],
  ["pods/*", [running(), ...within("ops", rule("*", "core", "pods/*"))]],
  ["reading Secrets alone", within("ops", rule("get list", "core", "secrets"))],
  ["creating Secrets alone", within("ops", rule("create delete", "core", "secrets"))],
  [
    "approving for another signer",
    everywhere(...CSR, rule("approve", "certificates.k8s.io", "signers", "example.test/*")),
  ],
  ["an end", everywhere(rule("get", "core", "nodes/proxy"))],
])("%s does not", (_, objects) => {
  expect(stepsTo("cluster-admin", objects)).toBeUndefined();
});

test("in a cluster, a missing account is reached only by those who can create it", () => {
  const given = (resources) => [
    binding("ghost", "cluster-admin", "shop/ghost"),
    ...within("shop", rule("create", "core", resources)),
  ];
  expect([
    stepsTo("cluster-admin", given("pods"), { fromCluster: true }),
    stepsTo("cluster-admin", given("pods serviceaccounts"), { fromCluster: true }),
  ]).toEqual([undefined, ["run-pods"]]);
});

test("pods reach the node only where Pod Security lets them", () => {
  const under = (podSecurity) =>
    stepsTo("node", [
      { kind: "Namespace", name: "shop", podSecurity },
      ...within("shop", rule("create", "core", "pods")),
    ]);
  expect([under("privileged"), under("baseline")]).toEqual([["host-pods"], undefined]);
});

test("an untouched cluster has only Kubernetes' own paths", () => {
  const paths = allPaths(overDefaults([]));
  expect([paths.length > 0, paths.filter(({ fromDefaults }) => !fromDefaults)]).toEqual([true, []]);
});
