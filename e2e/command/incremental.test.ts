/** Neither what outlives a change of bindings, nor what equal scopes share, may ever change an answer. */
import { loadDefaults } from "@rolegraph/defaults";
import { ask } from "@rolegraph/questions";
import { buildState, nextState } from "@rolegraph/sources";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { CapabilityIndex } from "../../packages/audit/src/risks/capability-index.ts";
import { binding, role, rule, snapshotOf } from "../../packages/rbac/src/testing/build.ts";

const { resources, roles: builtIn } = await loadDefaults();
const RBAC = "rbac.authorization.k8s.io";
const ROLES = [
  role("tokens", [rule("create", "core", "serviceaccounts/token", "app")]),
  role("binder", [rule("bind", RBAC, "clusterroles roles"), rule("update", RBAC, "rolebindings clusterrolebindings")]),
  role("constrained", [
    rule("impersonate:serviceaccount", "authentication.k8s.io", "serviceaccounts"),
    rule("impersonate-on:serviceaccount:get", "core", "secrets"),
  ]),
  role("maker", [rule("create", "core", "secrets serviceaccounts")]),
  role("nodes", [rule("patch", "core", "nodes namespaces configmaps")]),
  ...["east", "west", "kube-system"].flatMap((namespace, index) => [
    role(`${namespace}/own`, [
      rule("get", "core", "pods"),
      rule(["list", "watch", "delete"][index], "core", "secrets"),
    ]),
    role(`${namespace}/runner`, [rule("create", "core", "pods")]),
  ]),
];
const OTHERS = [
  { kind: "ServiceAccount", namespace: "east", name: "app" },
  { kind: "Namespace", name: "east", podSecurity: "restricted" },
  { kind: "DaemonSet", namespace: "west", name: "agent", serviceAccount: "app" },
];
const SUBJECTS = [
  "ann",
  "bob",
  "east/app",
  "west/app",
  "west/default",
  "system:serviceaccount:east:app",
  "Group devs",
  "Group system:authenticated",
  "Group system:serviceaccounts:west",
];

const bindingCalled = (name) =>
  fc
    .tuple(
      fc.constantFrom("", "east/", "east/", "west/", "west/", "kube-system/"),
      fc.constantFrom(
        "edit",
        "admin",
        "cluster-admin",
        "absent",
        "/own",
        "/runner",
        ...ROLES.slice(0, 5).map((each) => each.name),
      ),
      fc.uniqueArray(fc.constantFrom(...SUBJECTS), { minLength: 1, maxLength: 2 }),
    )
    .map(([scope, bound, subjects]) => binding(scope + name, bound.replace("/", scope), ...subjects));

const CALLS = [
  ["lint", {}],
  ["risks", { builtIn: true }],
  ["escalations", { builtIn: true }],
  ["triage", {}],
  ["powerful", {}],
];
const answersOf = (state) =>
  JSON.stringify(
    CALLS.map(([name, params]) => ask(state, name, params)),
    null,
    1,
  );

/** From a copy, and with the rules run in every single scope. */
async function answersAfresh({ file }) {
  const state = await buildState({ base: structuredClone(file) });
  const classes = vi.spyOn(CapabilityIndex.prototype, "classOf").mockReturnValue(undefined);
  const answers = answersOf(state);
  classes.mockRestore();
  return answers;
}

test("audits after bindings change equal those of a state that is read afresh", async () => {
  const start = fc.tuple(...["a", "b", "c", "d", "e", "f"].map(bindingCalled));
  const changes = fc.tuple(
    ...["g", "h", "i"].map((name) => fc.tuple(fc.nat(6), fc.option(bindingCalled(name), { nil: undefined }))),
  );
  await fc.assert(
    fc.asyncProperty(start, changes, async (bindings, steps) => {
      let state = await buildState({
        base: {
          snapshot: snapshotOf([...builtIn, ...ROLES, ...OTHERS, ...bindings], { resources, fromCluster: true }),
        },
      });
      answersOf(state);
      for (const [at, added] of steps) {
        const { snapshot } = state.file;
        const next = nextState(state, {
          snapshot: { ...snapshot, bindings: snapshot.bindings.toSpliced(at, 1, ...(added ? [added] : [])) },
        });
        expect(next.policy.withoutBindings).toBe(state.policy.withoutBindings);
        expect(answersOf(next)).toBe(await answersAfresh(next));
        state = next;
      }
    }),
    { numRuns: 25 },
  );
});
