/** kubectl really writes generated changes, and the cluster must end up as predicted. */
import { loadKubeconfig, loadSnapshot, selectContext } from "@rolegraph/cluster";
import { readManifests } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { formatSelector, keyOf, RBAC_GROUP, uncovered } from "@rolegraph/rbac";
import { buildState, changeOf, compareWithChange } from "@rolegraph/sources";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as any from "../../packages/rbac/src/testing/arbitraries.ts";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { rolegraph } from "../support/command.ts";
import { manifestsOf } from "../support/objects.ts";
import { pacedKubectl } from "../support/paced-kubectl.ts";
import { planeForFile } from "../support/plane.ts";
import { SEED } from "../support/seed.ts";

const plane = await planeForFile();
const [kubeconfig, kubectl] = [plane.kubeconfig("explorer"), await pacedKubectl(plane)];
const live = async () =>
  buildState({ base: { snapshot: await loadSnapshot(selectContext(loadKubeconfig(kubeconfig), undefined), "rbac") } });
const listOf = (objects) => JSON.stringify({ apiVersion: "v1", kind: "List", items: manifestsOf(objects) });
await plane.put(
  any.NAMESPACES.map((namespace) => ({
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: { name: "app", namespace },
  })),
);

const KUBECTL_METHODS = [
  [["apply"], { method: "apply" }],
  [["create"], { method: "create" }],
  [["auth", "reconcile"], { method: "reconcile" }],
  [
    ["auth", "reconcile", "--remove-extra-permissions", "--remove-extra-subjects"],
    { method: "reconcile", removeExtraPermissions: true, removeExtraSubjects: true },
  ],
];
const predict = (state, objects, applyOptions) =>
  compareWithChange(state, changeOf(readManifests([{ name: "change", text: listOf(objects) }]), applyOptions, []));

/** Reconcile cuts rules up, so roles are compared by what they allow. */
function expectSame(predicted, actual, tag) {
  const own = ({ snapshot }) => [...snapshot.roles, ...snapshot.bindings].filter(({ name }) => name.startsWith(tag));
  const outline = (policy) =>
    Object.fromEntries(
      own(policy).map((each) => [
        keyOf(each),
        [
          { ...each.labels },
          each.roleRef,
          each.subjects?.map(keyOf),
          each.selectors?.map(formatSelector).map((text) => text.split(", ").sort()),
        ],
      ]),
    );
  expect(outline(predicted)).toEqual(outline(actual));
  for (const { name, namespace } of own(actual).filter((each) => each.rules)) {
    const [ours, theirs] = [predicted, actual].map((policy) =>
      policy.rulesOf(policy.role(name, namespace)).map((each) => each.rule),
    );
    expect([name, uncovered(ours, theirs), uncovered(theirs, ours)]).toEqual([name, [], []]);
  }
}

/** What a cycle keeps depends on the controller's timing, so here no aggregate feeds another. */
function sample(tag, seed, aggregation) {
  const [objects] = fc.sample(any.objects({ tag, aggregation }), { numRuns: 1, seed: SEED + seed });
  return objects.map((each) => (each.selectors ? { ...each, labels: { ...each.labels, tag: "none" } } : each));
}

test("the YAML from explain makes the refused requests succeed", async () => {
  const user = "system:serviceaccount:east:app-to-explain";
  const wanted = role("east/wanted", [rule("get", "core", "secrets", "tls"), rule("list", "apps", "deployments")]);
  await plane.put(
    manifestsOf([role("east/maker", [rule("create", RBAC_GROUP, "roles")]), binding("east/maker", "east/maker", user)]),
  );
  const attempt = () =>
    [
      ["get", "nodes"],
      ["get", "serviceaccount", "app", "-n", "west"],
      ["get", "--raw", "/metrics"],
      ["create", "-f", "-"],
    ].map((args) => plane.kubectl([...args, "--as", user], listOf([wanted])));
  const refused = attempt();
  expect(refused.map(({ status }) => status)).toEqual([1, 1, 1, 1]);

  const { stdout } = await rolegraph(["explain", "--kubeconfig", kubeconfig, "-o", "yaml"], {
    input: refused.map(({ stderr }) => stderr).join(""),
  });
  expect(plane.kubectl(["apply", "-f", "-"], stdout).status).toBe(0);
  expect(attempt().map(({ status }) => status)).toEqual([0, 0, 0, 0]);
  expect(plane.kubectl(["get", "serviceaccounts", "-n", "west", "--as", user]).status).toBe(1);
});

test.each(KUBECTL_METHODS)("kubectl %j gets the predicted verdicts", async (command, applyOptions) => {
  const verdicts = [];
  const method = KUBECTL_METHODS.findIndex(([each]) => each === command);
  for (const round of method % 2 === 0 ? [0, 3] : [1, 2]) {
    const seed = 100 + method * 20 + round;
    const [tag, user] = [`verdict${seed}`, `writer${seed}`];
    const mine = (each) => (each.subjects ? { ...each, subjects: [{ kind: "User", name: user }] } : each);
    const verbs = [
      "get create patch update delete",
      "get create patch update",
      "* ",
      "get create delete update patch bind",
    ][round].trim();
    const rights = [
      role(`${tag}-writer`, [rule(verbs, RBAC_GROUP, round === 2 ? "roles rolebindings" : "*")]),
      binding(`${tag}-writer`, `${tag}-writer`, user),
    ];
    await plane.put(manifestsOf([...sample(tag, seed, false).map(mine), ...rights]));

    const change = [
      ...sample(tag, seed + 7, false)
        .filter((_, at) => at % 2 !== round % 2)
        .map(mine),
      ...sample(tag, seed, false)
        .filter((_, at) => at % 2 === round % 2)
        .map((each) => ({ ...mine(each), name: `${each.name}-copy` })),
    ];
    const before = await live();
    const { items } = ask(predict(before, change, applyOptions), "can-apply", { user });
    const stderr = await kubectl(
      [...command, "--as", user, "--validate=false", "-f", "-"].filter(
        (arg) => !(arg.startsWith("--validate") && command[0] === "auth"),
      ),
      listOf(change),
    );
    const accepted = change.filter((_, index) => items[index].allowed);
    const after = (await live()).policy;
    // A refused recreation has deleted its binding by then.
    const halfDone = items.filter((each) => !each.allowed && each.outcome === "recreated" && !after.binding(each));
    const expected = compareWithChange(before, {
      ...predict(before, accepted, applyOptions).change,
      deletions: halfDone,
    });
    expect(() => expectSame(expected.after.policy, after, tag), stderr).not.toThrow();
    verdicts.push(...items.map(({ allowed }) => allowed));
  }
  expect(new Set(verdicts)).toEqual(new Set([true, false]));
});

// These come last: their bindings give everyone something.
test.each(KUBECTL_METHODS)("kubectl %j leaves the predicted state", async (command, applyOptions) => {
  const seed = KUBECTL_METHODS.findIndex(([each]) => each === command) * 10;
  const tags = [0, 1, 2].map((index) => `state${seed + index}`);
  const [applied, created, guarded] = tags.map((tag, index) =>
    sample(tag, seed + index, true).filter((_, at) => at % 5 !== index),
  );
  expect(plane.kubectl(["apply", "-f", "-"], listOf(applied)).stderr).toBe("");
  await plane.put(manifestsOf([...created, ...guarded.map((each, at) => ({ ...each, protected: at % 2 === 0 }))]));
  await plane.settle();

  // kubectl auth reconcile sends five requests a second, so it gets half as many objects.
  const change = tags
    .flatMap((tag, index) => sample(tag, seed + index + 5, true))
    .filter((_, at) => applyOptions.method !== "reconcile" || at % 2 === 0);
  // Aggregates go first: reconcile gives up on a role that the controller rewrites under its hands.
  change.sort((a, b) => Number(!a.selectors) - Number(!b.selectors));
  const predicted = predict(await live(), change, applyOptions);
  plane.kubectl([...command, "-f", "-"], listOf(change));
  await plane.settle();
  expectSame(predicted.after.policy, (await live()).policy, "state");
});
