/** After a plan is made in the text, what it said is closed is closed, nobody has gained, and a second plan is empty. */
import { readManifests, rewrite, toYaml } from "@rolegraph/manifests";
import { keyOf } from "@rolegraph/rbac";
import { buildState, defaultsBase } from "@rolegraph/sources";
import fc from "fast-check";
import { expect, test } from "vitest";
import { policyText } from "../../../e2e/support/checks.ts";
import { SEED } from "../../../e2e/support/seed.ts";
import { allowed, bound, deployment, guarded, object } from "../../audit/src/testing/operators.ts";
import { ask } from "./ask.ts";

const one = (...values) => fc.constantFrom(...values);
const who = one("ann", "bob", "a/ci", "b/job", "ops/agent");
const where = one("a", "a", "b", "ops", undefined);
const feeder = (verbs, resources) => ({
  ...allowed("feeder", verbs, resources)[0],
  metadata: { name: `feeds-${resources}`, labels: { "rbac.authorization.k8s.io/aggregate-to-view": "true" } },
});

const FLUX = [
  deployment("ops/k", "kustomize-controller"),
  bound("ops/k", "cluster-admin"),
  feeder("create", "kustomizations.kustomize.toolkit.fluxcd.io"),
];
const AGENT = [deployment("ops/agent", "agent"), bound("ops/agent", "cluster-admin")];
/** Few random policies call for an operator's flag or a feeder's label. */
const EXAMPLES = [
  [FLUX, [bound("ann", "edit", "a")]],
  [AGENT, [feeder("create", "pods"), bound("ann", "view", "ops"), bound("bob", "view", undefined)]],
].map((all) => [all, toYaml, {}]);

const parts = fc.oneof(
  fc.tuple(who, one("edit", "admin", "view", "cluster-admin"), where).map((each) => [bound(...each)]),
  fc
    .tuple(
      who,
      one(
        ["create", "pods"],
        ["get create", "secrets configmaps"],
        ["*", "deployments.apps services"],
        ["impersonate", "users serviceaccounts"],
        ["bind create", "clusterroles.rbac.authorization.k8s.io rolebindings.rbac.authorization.k8s.io"],
        ["get", "nodes/proxy nodes"],
        ["patch", "namespaces"],
      ),
      where,
    )
    .map(([subject, [verbs, resources], namespace]) => allowed(subject, verbs, resources, namespace)),
  one(
    [guarded("a")],
    [object("v1", "Namespace", "b")],
    [object("v1", "ServiceAccount", "a/ci"), deployment("b/job", "job")],
    AGENT,
    [feeder("create", "pods")],
    FLUX,
  ),
);
const spellings = one(
  (each) => `# ${each.kind}\n${toYaml(each)}`,
  (each) => toYaml(each, 2),
  (each) => toYaml(each).replaceAll("\n", "\r\n"),
  (each) => `${JSON.stringify(each, undefined, 2)}\n`,
);
const goals = one(
  {},
  { target: "cluster-admin" },
  ...[false, true].map((indirect) => ({
    policy: policyText({ can: { verbs: "get", resources: "secrets" }, only: ["ServiceAccount/ops/*"], indirect }),
  })),
);

const stateOf = (files) => buildState({ base: defaultsBase(), manifests: readManifests(files) });
const openIn = (state, goal) =>
  (goal.policy
    ? ask(state, "check", goal).items
    : ask(state, "escalations", { each: true, chokePoints: false }).items
  ).map(({ subject, target }) => `${target ?? ""} ${keyOf(subject)}`);

test("a plan that is made in the text keeps its word", async () => {
  const kinds = new Set();
  await fc.assert(
    fc.asyncProperty(fc.array(parts, { minLength: 3, maxLength: 10 }), spellings, goals, async (all, spell, goal) => {
      const objects = [
        ...new Map(
          all.flat().map((each) => [keyOf({ kind: each.kind, ...each.metadata }), JSON.parse(JSON.stringify(each))]),
        ).values(),
      ];
      const text = objects.map(spell).join("---\n");
      const before = await stateOf([{ name: "all.yaml", text }]);
      const plan = ask(before, "fix", { ...goal, operations: true });
      const { files, unmade } = rewrite(plan.operations, () => text);
      const edited = files[0]?.after ?? text;
      const after = await stateOf([{ name: "all.yaml", text: edited }]);
      for (const { kind } of plan.items) kinds.add(kind);

      expect([unmade, after.policy.snapshot.problems, plan.minimal]).toEqual([[], [], true]);
      expect(edited.match(/#.*/g) ?? []).toEqual(text.match(/#.*/g) ?? []);
      const closed = plan.closes.flatMap(({ goal: name, subjects }) =>
        subjects.map((each) => `${goal.policy ? "" : name} ${keyOf(each)}`),
      );
      expect(openIn(after, goal).filter((each) => closed.includes(each))).toEqual([]);
      const moved = plan.operations.flatMap(({ op, object: { kind, name } }) =>
        op === "create" && kind === "Namespace" ? name : [],
      );
      const { items } = ask({ before, after }, "diff", {});
      expect(items.filter(({ subject, gained }) => gained.length > 0 && !moved.includes(subject.namespace))).toEqual(
        [],
      );
      const addOns = ask(before, "fix", { ...goal, skip: plan.items.map(({ id }) => id) }).remaining.items.filter(
        ({ type }) => type === "add-on",
      );
      const isMoved = plan.items.some(({ kind }) => kind === "move-account");
      expect(
        items.filter(({ subject }) => !isMoved && addOns.some((each) => keyOf(each.subject) === keyOf(subject))),
      ).toEqual([]);
      expect(ask(after, "fix", goal).items.map(({ title }) => title)).toEqual([]);
    }),
    { seed: SEED, numRuns: 22, examples: EXAMPLES },
  );
  expect([...kinds]).toEqual(
    expect.arrayContaining(["pod-security", "operator-flag", "feeder-label", "move-account", "narrow"]),
  );
}, 120_000);
