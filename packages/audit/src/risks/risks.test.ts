import { expect, test } from "vitest";
import { binding, DEFAULTS, everywhere, risksIn, role, rule, within } from "../testing/audit.ts";

const reader = role("reader", [rule("get", "core", "pods")]);
const secrets = rule("list", "core", "secrets");
const rulesFound = (objects, extra?) => risksIn(objects, extra).map((risk) => risk.rule);

test("an untouched cluster shows nothing outside the folded defaults", () => {
  expect([risksIn([]), risksIn([], { fromCluster: true })]).toEqual([[], []]);
});

test.each([
  ["cluster-admin", [binding("b", "cluster-admin", "ann")], []],
  ["read-secrets", everywhere(secrets), everywhere(rule("get", "core", "secrets", "one"))],
  ["node-proxy", everywhere(rule("get", "core", "nodes/proxy")), within("a", rule("get", "core", "nodes/proxy"))],
  [
    "create-volumes",
    everywhere(rule("create", "core", "persistentvolumes")),
    everywhere(rule("get", "core", "persistentvolumes")),
  ],
  [
    "privileged-scc",
    within("a", rule("use", "security.openshift.io", "securitycontextconstraints", "privileged")),
    within("a", rule("use", "security.openshift.io", "securitycontextconstraints", "nonroot")),
  ],
  [
    "relabel-namespaces",
    within("a", rule("patch", "core", "namespaces")),
    within("a", rule("patch", "core", "namespaces", "b")),
  ],
  [
    "intercept-requests",
    everywhere(rule("patch", "apiregistration.k8s.io", "apiservices")),
    within("a", rule("patch", "apiregistration.k8s.io", "apiservices")),
  ],
  [
    "write-cluster-roles",
    everywhere(rule("create", "rbac.authorization.k8s.io", "clusterroles")),
    everywhere(rule("create", "rbac.authorization.k8s.io", "roles")),
  ],
  [
    "redirect-traffic",
    within("a", rule("update", "core", "services/status")),
    within("a", rule("get", "core", "endpoints")),
  ],
  [
    "system-config",
    within("kube-system", rule("update", "core", "configmaps")),
    within("a", rule("update", "core", "configmaps")),
  ],
  ["wildcard", within("a", rule("*", "x.test", "widgets")), within("a", rule("get", "x.test", "widgets/*"))],
  [
    "anonymous-access",
    [reader, binding("b", "reader", "system:anonymous")],
    [reader, binding("b", "reader", "Group system:anonymous")],
  ],
  [
    "everyone-access",
    [reader, binding("b", "reader", "Group system:authenticated")],
    [reader, binding("b", "reader", "system:authenticated")],
  ],
  ["default-account", [reader, binding("b", "reader", "a/default")], [reader, binding("b", "reader", "a/app")]],
  ["claimable-name", [binding("b", "gone", "ann")], []],
])("%s is found, and its near miss is not", (name, risky, harmless) => {
  expect([rulesFound(risky), rulesFound(harmless)]).toEqual([[name], []]);
});

test("a powerful account on a DaemonSet is found, with its workload", () => {
  const on = (kind) =>
    risksIn([
      role("r", [secrets]),
      binding("b", "r", "a/agent"),
      { kind, name: "agent", namespace: "a", serviceAccount: "agent" },
    ]);
  expect(on("DaemonSet")).toMatchObject([
    { rule: "read-secrets", cis: "5.1.2", workloads: [{ name: "agent" }] },
    { rule: "token-on-every-node" },
  ]);
  expect(on("Deployment")).toHaveLength(1);
});

test("one feeder's gift to many subjects is one result", () => {
  const feeder = role("leaky", [secrets], { labels: { "rbac.authorization.k8s.io/aggregate-to-view": "true" } });
  const viewers = Array.from({ length: 312 }, (_, scope) => binding(`n${scope}/v`, "view", `user${scope}`));
  expect(risksIn([feeder, ...viewers])).toMatchObject([
    {
      message:
        "312 subjects have list on secrets in 312 namespaces, through bindings such as RoleBinding n0/v and the feeder leaky.",
      repair: expect.stringContaining("stop that role from feeding view"),
      grants: [{ chains: [["leaky"]] }],
    },
  ]);
});

test("broad groups come before single subjects, and cluster-wide before one namespace", () => {
  const objects = [
    role("r", [secrets]),
    binding("a/b", "r", "amy"),
    binding("b", "r", "ann", "Group system:serviceaccounts"),
  ];
  expect(
    risksIn(objects)
      .filter((risk) => risk.rule === "read-secrets")
      .map(({ subject }) => subject.name),
  ).toEqual(["system:serviceaccounts", "ann", "amy"]);
});

test("nothing hides behind the label or the name of one of Kubernetes' own objects", () => {
  const basic = DEFAULTS.roles.find(({ name }) => name === "system:basic-user");
  const admins = DEFAULTS.bindings.find(({ name }) => name === "cluster-admin");
  expect(rulesFound([{ ...basic, rules: [...basic.rules, secrets] }])).toEqual(["read-secrets", "everyone-access"]);
  expect(rulesFound([{ ...admins, subjects: [...admins.subjects, { kind: "User", name: "ann" }] }])).toEqual([
    "cluster-admin",
  ]);
  expect(rulesFound([{ ...binding("system:controller:x", "cluster-admin", "kube-system/x"), builtIn: true }])).toEqual([
    "cluster-admin",
  ]);
});

test("a risk that a subject has cluster-wide is not repeated for a namespace, unless it is worse there", () => {
  const scopesOf = (wide) =>
    risksIn([...everywhere(wide), ...within("kube-system", rule("create", "core", "serviceaccounts/token"))]).map(
      ({ namespace }) => namespace,
    );
  expect(scopesOf(rule("create", "core", "serviceaccounts/token"))).toEqual([undefined]);
  expect(scopesOf(rule("create", "core", "serviceaccounts/token", "one"))).toEqual(["kube-system", undefined]);
});

test("the repair names every rule that gives the risk", () => {
  const [{ repair }] = risksIn(
    everywhere(rule("get", "core", "secrets"), rule("get", "core", "pods"), rule("list", "core", "secrets")),
  );
  expect(repair).toMatch(/^Narrow rule 1 of .* and rule 3 of /);
});

test("where Kubernetes wrote the rule, the binding is the cause", () => {
  for (const { cause, message } of risksIn([binding("shop/devs", "edit", "ann")])) {
    expect([cause.kind, message]).toEqual(["RoleBinding", expect.not.stringContaining("feeder")]);
  }
});
