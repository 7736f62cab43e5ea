/** Situations from public bug reports, and manifests of distributions and newer versions. */
import { readManifests, writeSnapshotFile } from "@rolegraph/manifests";
import { ask, sliceAnswering } from "@rolegraph/questions";
import { changeOf, compareWithChange } from "@rolegraph/sources";
import { describe, expect, test } from "vitest";
import { inputText, stateOfInput, stateOfText } from "../support/inputs.ts";

const report = (name) => stateOfInput(`reports/${name}.yaml`);
const answerOn = async (name, question, params = {}) => ask(await report(name), question, params);

test.each([
  ["binding-names-other-account", "missing-service-account", "warning", "runs as sync/copier"],
  ["misspelt-system-group", "subject-wrong-kind", "warning", "system:serviceaccounts:ci"],
  ["verbs-a-subresource-lacks", "unknown-verb", "note", "pods/log has no"],
  ["workload-account-undefined", "workload-account-missing", "warning", "chk/chk-manager"],
  ["workload-omits-account", "workload-omits-account", "warning", "serviceAccountName: ip-keeper"],
  ["write-verbs-feed-view", "view-allows-writing", "warning", "create, update, delete on widgets"],
])("lint finds %s", async (name, rule, severity, words) => {
  const { items } = await answerOn(name, "lint", { ignore: ["unused-role"] });
  expect(items).toMatchObject([{ rule, severity, message: expect.stringContaining(words) }]);
});

test("can-apply says which verbs can go", async () => {
  const change = changeOf(
    readManifests([{ name: "c", text: inputText("reports/verbs-a-subresource-lacks.yaml") }]),
    { method: "apply" },
    [],
  );
  const { items } = ask(compareWithChange(await report("verbs-a-subresource-lacks.base"), change), "can-apply", {
    user: "lead",
  });
  expect(items).toMatchObject([{ verdict: "no", spareVerbs: ["pods/log has no create, delete or update"] }]);
});

test("a wildcard on its own resource makes no DaemonSet powerful", async () => {
  expect((await answerOn("harmless-daemonset-called-powerful", "risks")).items).toMatchObject([{ rule: "wildcard" }]);
});

test("a risk cites the rule that gives its severity", async () => {
  const [{ repair, message }] = (await answerOn("risk-cites-the-wrong-rule", "risks")).items;
  expect([repair, message]).toEqual([
    expect.stringMatching(/^Narrow rule 2 .*\. Or install/),
    expect.stringContaining("customresourcedefinitions"),
  ]);
});

test.each(["psp/db", "podsecuritypolicy/db", "PodSecurityPolicy.policy/db"])(
  "%s is resolved against the rules",
  async (resource) => {
    const { items } = await answerOn("short-name-outside-catalogue", "who-can", {
      verb: "use",
      resource,
      namespace: "shop",
    });
    expect(items[0].subject).toMatchObject({ namespace: "shop", name: "db" });
  },
);

test("an unknown subresource is remarked on", async () => {
  const { notes } = await answerOn("unknown-subresource-unremarked", "can-i", {
    user: "root",
    verb: "create",
    resource: "pods",
    subresource: "exce",
  });
  expect(notes.join()).toContain("Did you mean pods/exec?");
});

const may = (state, user, verb, resource, namespace?) =>
  ask(state, "can-i", { user, verb, resource, namespace }).verdict;
const targetsOf = (state, user) => ask(state, "escalations", { user }).items.map(({ target }) => target);

test.each(["constrained", "dra"])("%s.yaml has no unknown verb or resource", async (name) => {
  expect(ask(await stateOfInput(`manifests/${name}.yaml`), "lint", { ignore: ["unused-role"] }).items).toEqual([]);
});

describe("constrained impersonation", () => {
  const text = inputText("manifests/constrained.yaml");

  test("leads to cluster-admin through an administrator", async () => {
    const [{ steps }] = ask(await stateOfText(text), "escalations", { user: "dana" }).items;
    expect(steps[0]).toMatchObject({ rule: "impersonate-constrained", gives: "User boss" });
  });

  test.each([
    ["without the right to act on bindings", /.*clusterrolebindings.*\n/, ""],
    ["without the right to be anyone", /"impersonate:[\w-]+"/g, "get"],
    ["as others than the administrator", /\["impersonate:[\w-]+"\]/g, "$&, resourceNames: [ann]"],
  ])("does not %s", async (_, from, to) => {
    expect(
      targetsOf(
        await stateOfText(text.replace(from, to).replace("name: cluster-admin}", "name: cluster-admin }")),
        "dana",
      ),
    ).not.toContain("cluster-admin");
  });

  test("gives only what the one impersonated may do too", async () => {
    const toVolumes = text
      .replace("[rbac.authorization.k8s.io], resources: [clusterrolebindings]", '[""], resources: [persistentvolumes]')
      .replaceAll(":serviceaccount:create", ":serviceaccount:get");
    expect(targetsOf(await stateOfText(toVolumes), "dana")).toContain("node");
    expect(targetsOf(await stateOfText(toVolumes.replace("name: cluster-admin", "name: view")), "dana")).toEqual([]);
  });
});

describe("OLM", () => {
  const text = inputText("manifests/olm.yaml");
  const reads = (state) =>
    ["ops", "shop", "other"].map((namespace) =>
      may(state, "system:serviceaccount:ops:widget", "get", "secrets", namespace),
    );

  test.each([
    ["{}", ["yes", "yes", "yes"]],
    ["{targetNamespaces: [shop]}", ["yes", "yes", "no"]],
    ["{selector: {matchLabels: {a: b}}}", ["yes", "unknown", "unknown"]],
  ])("an OperatorGroup with %s spreads the permissions", async (spec, verdicts) => {
    const own = text.replace("spec: {}", `spec: ${spec}`).replace("supported: false", "supported: true");
    expect(reads(await stateOfText(own))).toEqual(verdicts);
  });

  test("an operator that supports only all namespaces needs no OperatorGroup to say so", async () => {
    expect(reads(await stateOfText(text.slice(text.indexOf("---"))))).toEqual(["yes", "yes", "yes"]);
  });

  test("owned resources reach edit", async () => {
    const state = await stateOfText(text);
    expect(
      ["create", "list", "deletecollection"].map((verb) => may(state, "eve", verb, "widgets.example.com", "shop")),
    ).toEqual(["yes", "yes", "no"]);
  });
});

describe("OpenShift", async () => {
  const state = await stateOfInput("manifests/openshift.yaml");

  test("a Group's users have its access", () => {
    expect([may(state, "olga", "delete", "nodes"), may(state, "otto", "delete", "nodes")]).toEqual(["yes", "no"]);
    expect(targetsOf(state, "olga")).toEqual(["cluster-admin"]);
    expect(ask(state, "who-can", { verb: "delete", resource: "nodes", q: "olga" }).items).toMatchObject([
      { through: "ops" },
    ]);
  });

  test("a snapshot keeps the members, and a slice only those that it needs", async () => {
    expect(may(await stateOfText(writeSnapshotFile(state.file)), "olga", "delete", "nodes")).toBe("yes");
    expect(sliceAnswering(state, ["access", { user: "olga" }]).snapshot.groups).toHaveLength(1);
    expect(JSON.stringify(sliceAnswering(state, ["access", { user: "otto" }]))).not.toContain("olga");
  });

  test("people are in the OAuth group, and accounts are not", () => {
    expect(["otto", "system:serviceaccount:a:b"].map((user) => may(state, user, "list", "pods"))).toEqual([
      "yes",
      "no",
    ]);
  });

  test("the role of an SCC need not be defined", () => {
    expect(ask(state, "risks", { user: "system:serviceaccount:shop:agent" }).items).toMatchObject([
      { rule: "privileged-scc" },
    ]);
  });

  test("an empty list of groups is the core group", () => {
    expect(state.policy.role("empty-groups", "shop").rules[0].apiGroups).toEqual([""]);
  });
});
