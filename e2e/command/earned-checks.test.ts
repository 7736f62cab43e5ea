import { loosenedBaseline, loosenedChecks, parseBaseline } from "@rolegraph/audit";
import { objectsToYaml, readManifests } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { buildState, defaultsBase } from "@rolegraph/sources";
import { describe, expect, test } from "vitest";
import { readExports } from "@rolegraph/clouds/exports";
import { aggregated, binding, role, rule, urlRule } from "../../packages/rbac/src/testing/build.ts";
import { policyText } from "../support/checks.ts";
import { inputText } from "../support/inputs.ts";

const textOf = (parts) =>
  parts.map((each) => (typeof each === "string" ? each : objectsToYaml([each]))).join("\n---\n");

/** `parts` are objects and YAML. `closed` has what rolegraph.yaml names, such as `group:sre`. */
function stateOf(parts, { members, namespace, closed = [] } = {}) {
  const ignore = closed.map((each) => ({ target: each.split(":")[0], pattern: each.split(":")[1], reason: "-" }));
  return buildState({
    base: defaultsBase(),
    manifests: readManifests([{ name: "a.yaml", text: textOf(parts) }], namespace, { ignore }),
    members: members && readExports([{ name: "members", text: members }]),
  });
}

const changeOf = async (before, after) => ({ before: await stateOf(before), after: await stateOf(after) });
const rbac = (kind, rest) => `apiVersion: rbac.authorization.k8s.io/v1\nkind: ${kind}\n${rest}`;
const unplaced = (to, subject = "{kind: Group, name: devs}") =>
  rbac("RoleBinding", `metadata: {name: loose}\nroleRef: {kind: ClusterRole, name: ${to}}\nsubjects: [${subject}]`);
const spelt = (name) =>
  rbac(
    "RoleBinding",
    `metadata: {name: odd, namespace: prod-a}\nroleRef: {kind: ClusterRole, name: admin}\nsubjects:\n- kind: Group\n  name: ${name}\n`,
  );
const awsAuth = (roles, more = {}) => {
  const mapRoles = roles.map(([name, username, ...groups]) => ({
    rolearn: `arn:aws:iam::1:role/${name}`,
    username,
    groups,
  }));
  const data = { mapRoles: JSON.stringify(mapRoles), ...more };
  return JSON.stringify({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "aws-auth", namespace: "kube-system" },
    data,
  });
};
const group = (name, ...users) =>
  JSON.stringify({ apiVersion: "user.openshift.io/v1", kind: "Group", metadata: { name }, users });
const pod = (name, account) =>
  `apiVersion: v1\nkind: Pod\nmetadata: {name: ${name}, namespace: shop}\nspec: {serviceAccountName: ${account}}`;

const SRE = binding("prod-a/sre", "admin", "Group sre");
const secretsIn = (...namespaces) => ({ verbs: ["get"], resources: ["secrets"], namespaces });
const ONLY_SRE = { can: secretsIn("prod-*"), only: ["Group/sre"] };
const NEVER_ANN = { can: secretsIn("prod-*"), never: ["User/ann"] };
const EKS = { members: inputText("members/access-entries.json") };
const ODD_EKS = { members: EKS.members.replace("AmazonEKSEditPolicy", "AmazonEKSNewPolicy") };

test.each([
  ["an access policy in the check's namespaces", [], { can: secretsIn("dev-a"), only: [] }, EKS, "violated"],
  ["an unknown access policy there", [], { can: secretsIn("dev-a"), only: [] }, ODD_EKS, "unknown access-policy"],
  ["an unknown access policy elsewhere", [], { can: secretsIn("shop"), only: [] }, ODD_EKS, "holds"],
  ["an access policy elsewhere", [], { can: secretsIn("shop"), never: ["User/dana"] }, EKS, "holds"],
  ["an access policy of somebody else", [], { can: secretsIn("dev-a"), never: ["User/ann"] }, EKS, "holds"],
  [
    "a role whose session may take a name",
    [],
    { can: secretsIn("dev-a"), never: ["User/*@vendor.example"] },
    { members: EKS.members.replace('"dana"', '"sso:{{SessionName}}"') },
    "violated",
  ],
  ["a user of unknown groups", [SRE], NEVER_ANN, {}, "unknown unknown-groups"],
  ["a user whom a list names", [SRE], NEVER_ANN, { members: "user,group\nann,devs" }, "holds"],
  ["a group whose members are listed", [SRE], NEVER_ANN, { members: "user,group\nbob,sre" }, "holds"],
  ["a closed group", [SRE], NEVER_ANN, { closed: ["group:sre"] }, "holds"],
  ["a closed user", [SRE], NEVER_ANN, { closed: ["user:ann"] }, "holds"],
  ["a group without the access", [binding("prod-a/v", "view", "Group sre")], NEVER_ANN, {}, "holds"],
  ["a misspelt pattern", [SRE], { ...ONLY_SRE, can: secretsIn("prdo-*") }, {}, "invalid"],
  ["another of a series", [SRE], { ...ONLY_SRE, can: secretsIn("prod-b*") }, {}, "holds"],
  ["a short misspelt name", [SRE], { ...NEVER_ANN, never: ["Group/sr"] }, {}, "invalid"],
  [
    "a misspelt namespace of accounts",
    [SRE, pod("a", "b")],
    { ...NEVER_ANN, never: ["ServiceAccount/shpo/*"] },
    {},
    "invalid",
  ],
  ["a binding without a namespace", [unplaced("edit")], ONLY_SRE, {}, "unknown unplaced-binding"],
  ["the same, with a namespace given", [unplaced("edit")], ONLY_SRE, { namespace: "default" }, "holds"],
  ["the same, to a role without the access", [unplaced("view")], ONLY_SRE, {}, "holds"],
  [
    "the same, to an account that is allowed wherever it goes",
    [unplaced("edit", "{kind: ServiceAccount, name: vault}")],
    { ...ONLY_SRE, only: ["ServiceAccount/prod-*/vault"] },
    {},
    "holds",
  ],
  ...["s\u200Bre", "s\uFEFFre", "sre\u00A0", "“sre”"].map((name) => [
    `a group spelt ${JSON.stringify(name)}`,
    [spelt(name)],
    ONLY_SRE,
    {},
    "violated",
  ]),
  ["an undefined role", [binding("prod-a/b", "x", "bob")], ONLY_SRE, {}, "unknown undefined-role"],
  ["an undefined role that is closed", [binding("prod-a/b", "x", "bob")], ONLY_SRE, { closed: ["role:x"] }, "holds"],
  ["an undefined role elsewhere", [binding("dev/b", "x", "bob")], ONLY_SRE, {}, "holds"],
  ["an undefined role of an allowed group", [binding("b", "x", "Group sre")], ONLY_SRE, {}, "holds"],
  [
    "an undefined role on an indirect way",
    [binding("dev/b", "x", "bob"), binding("prod-a/c", "edit", "dev/ci")],
    { ...ONLY_SRE, only: ["ServiceAccount/dev/ci"], indirect: true },
    {},
    "unknown undefined-role",
  ],
  ["a person in system:masters", [awsAuth([["ops", "ops", "system:masters"]])], ONLY_SRE, {}, "violated"],
])("check, given %s", async (_, parts, check, options, expected) => {
  const { checks, unread } = ask(await stateOf(parts, options), "check", { policy: policyText(check) });
  expect([checks[0].verdict, ...new Set(unread.map(({ type }) => type))].join(" ")).toBe(expected);
  expect(unread.filter(({ source, hint }) => !source || !hint)).toEqual([]);
});

test.each([
  ["a doubt that stays", NEVER_ANN, [SRE], [SRE, binding("dev/v", "view", "bob")], "pass"],
  ["a doubt that widens", NEVER_ANN, [SRE], [SRE, binding("prod-b/sre", "admin", "Group sre")], "unknown"],
  ["a new binding without a namespace", ONLY_SRE, [SRE], [SRE, unplaced("edit")], "unknown"],
  ["an old one", ONLY_SRE, [unplaced("edit")], [SRE, unplaced("edit")], "pass"],
  [
    "the misspelt name added",
    { ...ONLY_SRE, can: secretsIn("prdo-*") },
    [SRE],
    [SRE, binding("prdo-x/v", "view", "bob")],
    "unknown",
  ],
  [
    "a look-alike added beside a violation",
    ONLY_SRE,
    [],
    [binding("prdo-x/v", "view", "bob"), binding("b", "edit", "bob")],
    "fail",
  ],
])("the gate with a policy, given %s", async (_, check, before, after, verdict) => {
  expect(ask(await changeOf(before, after), "gate", { policy: policyText(check), failOn: ["loss"] }).verdict).toBe(
    verdict,
  );
});

test("a review is unknown where it may lack rows or cannot tell what one allows", async () => {
  const state = await stateOf([SRE, binding("dev/b", "x", "bob")]);
  const gapsIn = (params) => ask(state, "access-review", params).unread.map(({ type }) => type);
  expect([{}, { user: "ann" }, { user: "ann", namespace: "dev" }, { namespace: "prod-a" }].map(gapsIn)).toEqual([
    ["undefined-role"],
    ["unknown-groups"],
    [],
    [],
  ]);
});

test("can-i and who-can answer for the given objects, with a note on what is left open", async () => {
  const state = await stateOf([SRE, binding("dev/b", "x", "bob")]);
  const about = (question, namespace, user) =>
    ask(state, question, { verb: "get", resource: "secrets", namespace, user });
  expect([
    about("can-i", "prod-a", "ann"),
    about("can-i", "dev", "ann"),
    about("who-can", "dev"),
    about("who-can", "prod-a"),
  ]).toMatchObject([
    { verdict: "no", partial: false, notes: [expect.stringContaining("A member of Group sre may do this")] },
    { notes: [] },
    { partial: false, notes: [expect.stringContaining("do not define ClusterRole x")] },
    { notes: [] },
  ]);
});

describe("the starting policy", () => {
  test("breaks when a listed holder gets one more namespace, and widening its limit loosens it", async () => {
    const change = await changeOf([SRE], [SRE, binding("shop/sre", "admin", "Group sre")]);
    const [policy, wider] = [change.before, change.after].map((state) => ask(state, "starting-policy", {}).text);
    expect(ask(change.before, "check", { policy }).verdict).toBe("pass");
    expect(ask(change, "diff-checks", { policy }).items[0].message).toBe("may get secrets in namespace shop");
    const loosened = (...texts) => loosenedChecks(...texts.map((text) => [{ name: "", text }])).length > 0;
    expect([loosened(policy, wider), loosened(wider, policy)]).toEqual([true, false]);
  });

  test("lists the holders of an undefined role as doubtful, and holds", async () => {
    const state = await stateOf([binding("dev/b", "x", "bob")]);
    const { text } = ask(state, "starting-policy", {});
    expect(text).toMatch(
      /- User\/bob # perhaps: RoleBinding dev\/b binds ClusterRole x, .*\n +onlyIn:\n +User\/bob: \[dev\]/,
    );
    expect(ask(state, "check", { policy: text }).verdict).toBe("pass");
  });

  test("says who may be a holder through an unknown access policy", async () => {
    const { text } = ask(await stateOf([], ODD_EKS), "starting-policy", {});
    expect(text).toContain("User/dana # perhaps: dana has AmazonEKSNewPolicy in dev-*");
  });
});

const SSO = "sso:{{SessionName}}";
const MASTERS = "system:masters";
const DEFAULT_LABEL = { labels: { "kubernetes.io/bootstrapping": "rbac-defaults" } };
const ALL = rule("*", "*", "*");
const given = (...rules) => [role("given", rules), binding("given", "given", "ann")];
const tokensOf = (names) => [
  ...given(rule("create", "core", "serviceaccounts/token", names)),
  binding("root", "cluster-admin", "shop/a", "shop/b"),
];
const ROOT = binding("root", "cluster-admin", "shop/root", "Group admins", "boss");
const guarded = (level) =>
  `apiVersion: v1\nkind: Namespace\nmetadata: {name: prod-a, labels: {pod-security.kubernetes.io/enforce: ${level}}}`;
const generated = (to) => ({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRoleBinding",
  metadata: { generateName: "x-" },
  roleRef: { kind: "ClusterRole", name: to },
  subjects: [{ kind: "User", name: "ann" }],
});
const CRDS = rule("create", "apiextensions.k8s.io", "customresourcedefinitions");

test.each([
  [
    "system:masters points at another role",
    [awsAuth([["ops", SSO, MASTERS]])],
    [awsAuth([["all", SSO, MASTERS]])],
    "cluster-admin",
  ],
  [
    "a role with the same template gets it",
    [
      awsAuth([
        ["ops", SSO, MASTERS],
        ["dev", SSO],
      ]),
    ],
    [
      awsAuth([
        ["ops", SSO, MASTERS],
        ["dev", SSO, MASTERS],
      ]),
    ],
    "cluster-admin",
  ],
  ["a role signs in as a bound user", [ROOT, awsAuth([])], [ROOT, awsAuth([["dev", "boss"]])], "cluster-admin"],
  ["a whole account is mapped", [awsAuth([])], [awsAuth([], { mapAccounts: '- "222233334444"' })], "everyone-access"],
  ["a user joins a group", [ROOT, group("admins", "bob")], [ROOT, group("admins", "bob", "ann")], "cluster-admin"],
  ["a second name joins a rule", tokensOf("a"), tokensOf("a b"), "create-tokens"],
  [
    "aws-auth joins coredns",
    given(rule("patch", "core", "configmaps", "coredns")),
    given(rule("patch", "core", "configmaps", "coredns aws-auth")),
    "system-config",
  ],
  [
    "webhooks join CRDs",
    given(CRDS),
    given(CRDS, rule("create", "admissionregistration.k8s.io", "mutatingwebhookconfigurations")),
    "intercept-requests",
  ],
  [
    "a binding poses as a controller's",
    [],
    [
      role("system:controller:x", [ALL], DEFAULT_LABEL),
      { ...binding("system:controller:x", "system:controller:x", "kube-system/x"), ...DEFAULT_LABEL },
    ],
    "cluster-admin",
  ],
  [
    "a subject joins a default binding",
    [],
    [{ ...binding("cluster-admin", "cluster-admin", `Group ${MASTERS}`, "system:x"), ...DEFAULT_LABEL }],
    "cluster-admin",
  ],
  ["an annotation ignores all", [], [{ ...binding("b", "cluster-admin", "ann"), ignore: ["all"] }], "cluster-admin"],
  ["everyone gets view", [], [binding("shop/b", "view", "Group system:authenticated")], "everyone-access"],
  [
    "anonymous users get more URLs",
    [],
    [role("r", [urlRule("get", "*")]), binding("b", "r", "Group system:unauthenticated")],
    "anonymous-access",
  ],
  [
    "view gains a selector",
    [role("x", [ALL], { labels: { a: "b" } })],
    [
      role("x", [ALL], { labels: { a: "b" } }),
      aggregated("view", [{ "rbac.authorization.k8s.io/aggregate-to-view": "true" }, { a: "b" }]),
    ],
    "cluster-admin",
  ],
  ["Pod Security is lowered", [SRE, guarded("restricted")], [SRE, guarded("privileged")], "host-pods"],
  ["a workload moves onto a powerful account", [ROOT, pod("a", "app")], [ROOT, pod("a", "root")], "new-workload"],
  [
    "two workloads swap accounts",
    [ROOT, pod("a", "app"), pod("b", "root")],
    [ROOT, pod("a", "root"), pod("b", "app")],
    "new-workload",
  ],
  [
    "two objects share a generateName",
    [],
    [JSON.stringify({ apiVersion: "v1", kind: "List", items: ["cluster-admin", "view"].map(generated) })],
    "cluster-admin",
  ],
])("the gate fails when %s", async (_, before, after, opened) => {
  const change = await changeOf(before, after);
  expect(ask(change, "gate", {}).verdict).toBe("fail");
  expect(ask(change, "diff-risks", {}).opened.risks.items.map((each) => each.rule)).toContain(opened);
  if (before.some((each) => String(each).includes("aws-auth"))) expect(ask(change, "diff", {}).gainers).toBe(1);
});

test.each([
  ["a role's user is renamed", [awsAuth([["ops", "a", MASTERS]])], [awsAuth([["ops", "b", MASTERS]])]],
  [
    "a node role is added",
    [awsAuth([])],
    [awsAuth([["node", "system:node:{{EC2PrivateDNSName}}", "system:bootstrappers", "system:nodes"]])],
  ],
  [
    "an administrator joins one more group",
    [ROOT, SRE, group("admins", "bob")],
    [ROOT, SRE, group("admins", "bob"), group("sre", "bob")],
  ],
  ["a name leaves a rule", tokensOf("a b"), tokensOf("a")],
  ["a workload is renamed", [ROOT, pod("a", "root")], [ROOT, pod("b", "root")]],
  [
    "edit gets an operator's resources",
    [],
    [
      role("x", [rule("*", "example.com", "widgets")], {
        labels: { "rbac.authorization.k8s.io/aggregate-to-edit": "true" },
      }),
    ],
  ],
])("the gate passes when %s", async (_, before, after) => {
  expect(ask(await changeOf(before, after), "gate", {}).verdict).toBe("pass");
});

test.each([
  ["a binding that may be applied there", "prod-*", unplaced("edit"), "fail"],
  ["a way to an account that is bound there", "prod-*", binding("dev/b", "edit", "bob"), "fail"],
  ["a misspelt pattern", "prdo-*", binding("prod-a/b", "edit", "bob"), "unknown"],
  ["a change elsewhere", "prod-*", binding("test/b", "edit", "bob"), "pass"],
])("the gate for some namespaces, given %s", async (_, namespace, added, verdict) => {
  const base = binding("prod-a/ci", "edit", "dev/ci");
  expect(ask(await changeOf([base], [base, added]), "gate", { namespace }).verdict).toBe(verdict);
});

test("a new access policy that is unknown keeps the gate from passing", async () => {
  const [before, after] = [await stateOf([]), await stateOf([], ODD_EKS)];
  expect(ask({ before, after }, "gate", { failOn: ["loss"] }).verdict).toBe("unknown");
  expect(ask({ before: after, after }, "gate", {}).verdict).toBe("pass");
});

const READER = role("reader", [rule("get", "core", "secrets")]);
const localReader = [READER, binding("a/r", "reader", "ann"), binding("b/r", "reader", "ann")];

test.each([
  ["risks", "a second name", tokensOf("a"), tokensOf("a b")],
  ["escalations", "a second name", tokensOf("a"), tokensOf("a b")],
  ["risks", "the whole cluster", localReader, [READER, binding("r", "reader", "ann")]],
])(
  "one of the accepted %s is worse with %s, and accepting that loosens the baseline",
  async (section, _, before, after) => {
    const [narrow, wide] = [await stateOf(before), await stateOf(after)];
    const [then, now] = [narrow, wide].map((state) =>
      JSON.stringify({
        format: "rolegraph-baseline",
        version: 4,
        [section]: ask(state, section, { entries: true }).entries,
      }),
    );
    expect(ask(wide, section, { baseline: then })).toMatchObject({ worse: 1, stale: [] });
    expect(ask(narrow, section, { baseline: now })).toMatchObject({ total: 0 });
    const loosened = (...texts) => loosenedBaseline(...texts.map((text) => parseBaseline(text))).length;
    expect([loosened(then, now), loosened(now, then)]).toEqual([1, 0]);
  },
);
