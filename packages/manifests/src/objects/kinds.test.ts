import { Policy } from "@rolegraph/rbac";
import { describe, expect, test } from "vitest";
import { dropsInput } from "../read.ts";
import {
  BINDING,
  BINDING_JSON,
  CLEAN,
  contentOf,
  CRD,
  deployment,
  OPERATOR,
  placesOf,
  podTemplate,
  read,
  ROLE,
  ROLE_JSON,
  RULE,
  snapshotIn,
  template,
  V1,
  yamlOf,
} from "../testing/samples.ts";
import { objectsToYaml } from "../write.ts";
import { readLiveObject } from "./kinds.ts";

const of = (...objects) => snapshotIn(yamlOf(...objects), "home");
const account = (name) => ({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name } });

describe("RBAC", () => {
  test.each(["v1beta1", "v1alpha1"])("%s is analysed as v1, with an error that leaves nothing out", (version) => {
    const snapshot = snapshotIn(CLEAN.replaceAll("/v1", `/${version}`));
    expect(contentOf(snapshot)).toEqual(contentOf(snapshotIn(CLEAN)));
    expect(placesOf(snapshot)).toEqual(["1 error removed-api-version", "13 error removed-api-version"]);
    expect(snapshot.problems.some(dropsInput)).toBe(false);
  });

  test.each([
    ["v1alpha1", { kind: "Group", name: "system:authenticated" }],
    ["v1", { kind: "User", name: "*" }],
  ])("the user * of %s is %o", (version, subject) => {
    const text = BINDING.replace("/v1", `/${version}`).replace("José", '"*"');
    expect(snapshotIn(text).bindings[0].subjects).toEqual([subject]);
  });

  test("an unknown field is dropped and reported with what was meant", () => {
    const snapshot = snapshotIn(`${ROLE}    resourceName: [a]\n    other: null\n`);
    expect(snapshot.roles[0].rules).toEqual([RULE]);
    expect(placesOf(snapshot)).toEqual(["12 error unknown-field", "13 note unknown-field"]);
    expect(snapshot.problems[0].message).toContain("did you mean resourceNames?");
  });

  test("the later of two objects counts, with a warning only if they differ", () => {
    expect(placesOf(snapshotIn(`${ROLE}---\n${ROLE}`))).toEqual([]);
    const snapshot = snapshotIn(`${ROLE}---\n${ROLE}      - watch\n`);
    expect(snapshot.roles.map(({ rules }) => rules[0].verbs)).toEqual([["get", "list", "watch"]]);
    expect(placesOf(snapshot)).toEqual(["13 warning duplicate-object"]);
    expect(snapshot.problems[0].message).toContain("input.yaml:1");
  });

  test("the default namespace goes to what has none and can have one", () => {
    const subjects = [{ kind: "ServiceAccount", name: "a" }];
    const { roles, bindings, serviceAccounts } = of(
      ROLE_JSON,
      { ...ROLE_JSON, kind: "ClusterRole" },
      { ...BINDING_JSON, metadata: { name: "b" }, subjects },
      account("a"),
    );
    const all = [...roles, ...bindings, ...bindings[0].subjects, ...serviceAccounts];
    expect(all.map(({ namespace }) => namespace)).toEqual(["shop", undefined, "home", "home", "home"]);
  });

  test.each(["__proto__", "constructor", "toString"])("%s is an ordinary name", (name) => {
    const { objects, ignored } = read(`${CLEAN.replace(/reader$|José/gm, name)}---\nkind: ${name}\n`);
    const [{ roleRef, subjects }] = objects.bindings;
    expect([objects.roles[0].name, roleRef.name, subjects[0].name]).toEqual([name, name, name]);
    expect(ignored).toEqual([{ kind: name, count: 1 }]);
  });

  test.each(["__proto__: {rules: [{}]}", "<<: {__proto__: {rules: [{}]}}"])(
    "the key in %s is an ordinary key",
    (line) => {
      const snapshot = snapshotIn(`${ROLE.split("rules:")[0]}${line}\n`);
      expect(snapshot.roles[0].rules).toEqual([]);
      expect(snapshot.problems).toMatchObject([{ code: "unknown-field" }]);
    },
  );

  const aggregated = (metadata) => ({
    apiVersion: V1,
    kind: "ClusterRole",
    metadata: { name: "all", ...metadata },
    aggregationRule: { clusterRoleSelectors: [{ matchLabels: { feeds: "yes" } }] },
    rules: [RULE],
  });
  const feeder = {
    apiVersion: V1,
    kind: "ClusterRole",
    metadata: { name: "feeder", labels: { feeds: "yes" } },
    rules: [{ ...RULE, resources: ["nodes"] }],
  };

  test.each([
    ["exported from a cluster keeps its stored rules", { uid: "1" }, ["nodes", "pods"]],
    ["written by an author loses its own rules", {}, ["nodes"]],
  ])("an aggregated role %s beside a feeder", (_, metadata, resources) => {
    const snapshot = of(aggregated(metadata), feeder);
    const rules = new Policy(snapshot).rulesOf(snapshot.roles[0]);
    expect(rules.map(({ rule }) => rule.resources[0]).sort()).toEqual(resources);
  });

  test("what a cluster serves is enforced, and never validated", () => {
    const item = aggregated({ labels: { "not valid": "" } });
    expect(readLiveObject("rbac.authorization.k8s.io", "ClusterRole", item)).toMatchObject([
      { rbac: { stored: "live" } },
    ]);
  });

  test("objects written as YAML read back the same", () => {
    const annotations = { "rolegraph/ignore": "a, b", "rbac.authorization.kubernetes.io/autoupdate": "false" };
    const snapshot = of(aggregated({ annotations, labels: { y: "n", a: "010", b: "1e3" } }), ROLE_JSON, BINDING_JSON);
    expect(snapshot.roles[0]).toMatchObject({ protected: true, ignore: ["a", "b"] });
    expect(contentOf(snapshotIn(objectsToYaml([...snapshot.roles, ...snapshot.bindings])))).toEqual(
      contentOf(snapshot),
    );
  });
});

describe("OpenShift", () => {
  const apiVersion = "authorization.openshift.io/v1";
  const metadata = { name: "a" };

  test.each([
    [
      "no groups is the core group",
      { resources: ["pods"], verbs: ["get"] },
      [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }],
    ],
    [
      "stars without groups is everything",
      { resources: ["*"], verbs: ["*"] },
      [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }],
    ],
    [
      "URLs beside resources is two rules",
      { ...RULE, nonResourceURLs: ["/a"] },
      [RULE, { nonResourceURLs: ["/a"], verbs: RULE.verbs }],
    ],
    ["restrictions is dropped", { ...RULE, attributeRestrictions: {} }, []],
    ["null restrictions is kept", { ...RULE, attributeRestrictions: null }, [RULE]],
  ])("a rule with %s", (_, rule, rules) => {
    const { roles, problems } = of({ apiVersion, kind: "ClusterRole", metadata, rules: [rule] });
    expect([roles[0].rules, roles[0].ruleLines, problems]).toEqual([rules, rules.map(() => 6), []]);
  });

  test.each([
    ["a role without a namespace is a ClusterRole", {}, { roleRef: { kind: "ClusterRole", name: "r" } }],
    ["a role with a namespace is a Role", { roleRef: { name: "r", namespace: "home" } }, { roleRef: { kind: "Role" } }],
    [
      "a SystemGroup is a Group",
      { subjects: [{ kind: "SystemGroup", name: "g" }] },
      { subjects: [{ kind: "Group", name: "g" }] },
    ],
    [
      "lists of names replace subjects",
      { subjects: [{ kind: "User", name: "u" }], userNames: ["system:serviceaccount:n:a"], groupNames: ["g"] },
      {
        subjects: [
          { kind: "ServiceAccount", namespace: "n", name: "a" },
          { kind: "Group", name: "g" },
        ],
      },
    ],
  ])("in a binding %s", (_, given, expected) => {
    expect(of({ apiVersion, kind: "RoleBinding", metadata, roleRef: { name: "r" }, ...given })).toMatchObject({
      bindings: [expected],
      problems: [],
    });
  });

  const role = { ...ROLE_JSON, metadata: { name: "${NAME}-reader", namespace: "fixed" } };

  test("a Template gives its objects with defaults, labels and the default namespace", () => {
    const parameters = [
      { name: "NAME", value: "shop" },
      { name: "VERBS", value: '["get"]' },
    ];
    const objects = [{ ...role, rules: [{ ...RULE, verbs: "${{VERBS}}" }] }];
    expect(of(template(objects, parameters, { labels: { app: "${NAME}" } }))).toMatchObject({
      roles: [
        {
          name: "shop-reader",
          namespace: "home",
          labels: { app: "shop" },
          rules: [{ verbs: ["get"] }],
          derivedFrom: "Template app",
          source: { line: 6 },
        },
      ],
      problems: [],
    });
  });

  test.each([
    ["a role's name", role],
    ["an account's name", account("${NAME}")],
    ["a workload's account", deployment({ serviceAccountName: "${NAME}" })],
  ])("a parameter without a value in %s is asked for", (_, object) => {
    const snapshot = of(template([object], [{ name: "NAME", required: true }]));
    expect(snapshot).toMatchObject({ roles: [], serviceAccounts: [], workloads: [] });
    expect(placesOf(snapshot)).toEqual(["6 error invalid-object"]);
    expect(snapshot.problems[0].message).toContain("a value for NAME. Use: oc process");
  });

  test("a parameter without a value does no harm where nothing is read", () => {
    const object = deployment({ hostname: "${HOST}" });
    expect(of(template([object], [{ name: "HOST", generate: "expression" }]))).toMatchObject({
      workloads: [{}],
      problems: [],
    });
  });
});

test("a ClusterServiceVersion gives derived roles, bindings, an account and a workload", () => {
  const common = { name: "shop.v1-manager", derivedFrom: "ClusterServiceVersion shop.v1" };
  const subjects = [{ kind: "ServiceAccount", name: "manager", namespace: "home" }];
  expect(of(OPERATOR)).toMatchObject({
    roles: [
      { ...common, kind: "Role", namespace: "home", rules: [RULE], source: { line: 10 }, ruleLines: [12] },
      { ...common, kind: "ClusterRole", namespace: undefined, rules: [RULE] },
    ],
    bindings: ["Role", "ClusterRole"].map((kind) => ({ ...common, roleRef: { kind, name: common.name }, subjects })),
    serviceAccounts: subjects,
    workloads: [{ name: "operator", serviceAccount: "manager" }],
    problems: [{ code: "operator-group", severity: "note" }],
  });
});

test("a CRD adds its resource and the subresources of any version", () => {
  expect(of(CRD).resources).toMatchObject([
    { group: "shop.example", name: "carts", namespaced: false, kind: "Cart", shortNames: ["ct"] },
    { group: "shop.example", name: "carts/status", namespaced: false },
  ]);
});

describe("workloads", () => {
  const pod = podTemplate({ serviceAccountName: "runner" });

  test.each([
    ["v1", "Pod", pod.spec],
    ["v1", "ReplicationController", { template: pod }],
    ...["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"].map((kind) => ["apps/v1", kind, { template: pod }]),
    ["batch/v1", "Job", { template: pod }],
    ["batch/v1", "CronJob", { jobTemplate: { spec: { template: pod } } }],
    ["apps.openshift.io/v1", "DeploymentConfig", { template: pod }],
  ])("%s %s gives its account", (apiVersion, kind, spec) => {
    const { workloads } = contentOf(of({ apiVersion, kind, metadata: { name: "a" }, spec }));
    expect(workloads).toEqual([{ kind, name: "a", namespace: "home", serviceAccount: "runner", images: ["app"] }]);
  });

  test.each([
    [{}, { serviceAccount: "default", noToken: undefined }],
    [{ serviceAccount: "old" }, { serviceAccount: "old" }],
    [{ automountServiceAccountToken: false }, { noToken: true }],
  ])("a pod with %o runs as %o", (spec, expected) => {
    expect(of(deployment(spec)).workloads).toMatchObject([expected]);
  });

  test.each([
    ["replicas", { replicas: 2 }],
    ["arguments", { template: { spec: { containers: [{ name: "app", args: [] }] } } }],
  ])("a patch of %s does not reset the account", (_, spec) => {
    expect(of(deployment(pod.spec), { ...deployment({}), spec })).toMatchObject({
      workloads: [{ serviceAccount: "runner" }],
      problems: [{ code: "kustomize" }],
    });
  });

  test("a workload never changes its account in silence", () => {
    expect(of(deployment(pod.spec), deployment({})).problems).toMatchObject([{ code: "duplicate-object" }]);
  });
});

test("other kinds are counted and ignored, even if they are called Role", () => {
  const service = { apiVersion: "v1", kind: "Service" };
  const others = [
    service,
    service,
    { ...ROLE_JSON, apiVersion: "iam.example/v1" },
    { apiVersion: "kustomize.toolkit.fluxcd.io/v1", kind: "Kustomization" },
    { replicas: 1 },
  ];
  const { objects, ...counts } = read(yamlOf(BINDING_JSON, ...others));
  expect(counts.read).toEqual([{ kind: "RoleBinding", count: 1 }]);
  expect(counts.ignored.map(({ kind, count }) => `${count} ${kind}`)).toEqual([
    "2 Service",
    "1 Kustomization",
    "1 Role",
    "1 not Kubernetes",
  ]);
  expect(objects).toMatchObject({ roles: [], problems: [] });
});
