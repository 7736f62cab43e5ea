import { describe, expect, test } from "vitest";
import { allowed, bound, deployment, guarded, policyOfManifests, wayOfAnn } from "../testing/operators.ts";
import { chokePointsOf } from "./choke-points.ts";
import { allPaths } from "./paths.ts";

const RBAC = "rbac.authorization.k8s.io";
const actionsOf = (objects, goal?) => wayOfAnn(policyOfManifests(objects), goal)?.map(({ action }) => action);

describe("a node", () => {
  const ROOT = [deployment("ops/root", "root"), bound("ops/root", "cluster-admin")];
  const ON_NODE = ["take what a pod on the node has", "do anything"];

  test("leads on to each account whose token a pod mounts", () => {
    expect(actionsOf([ROOT, bound("ann", "edit", "team")])).toEqual(["run a privileged pod", ...ON_NODE]);
    expect(actionsOf([ROOT, allowed("ann", "get", "nodes/proxy")])).toEqual(["call the kubelet", ...ON_NODE]);
    expect(
      actionsOf([deployment("vault/app", "app"), allowed("ann", "get", "nodes/proxy")], "secrets in vault"),
    ).toEqual(["call the kubelet", ON_NODE[0]]);
  });

  test("is out of reach under Pod Security, unless the subject can switch that off", () => {
    const tenant = [ROOT, guarded("team"), bound("ann", "edit", "team")];
    expect(actionsOf(tenant)).toBeUndefined();
    expect(actionsOf([...tenant, allowed("ann", "patch", "namespaces", "team")])[0]).toBe(
      "switch Pod Security off and run a privileged pod",
    );
  });

  test("gives no account that runs nowhere, or without its token", () => {
    const tokenless = deployment("ops/root", "root");
    tokenless.spec.template.spec.automountServiceAccountToken = false;
    for (const workloads of [[], [tokenless]])
      expect(actionsOf([workloads, bound("ops/root", "cluster-admin"), bound("ann", "edit", "team")])).toBeUndefined();
  });

  test("is steered through its status", () => {
    expect(["patch", "get"].map((verb) => actionsOf([allowed("ann", verb, "nodes/status")], "traffic"))).toEqual([
      ["redirect traffic or pods"],
      undefined,
    ]);
  });
});

test.each(["patch", "update"])("%s on Secrets gives their contents, and with create a token", (verb) => {
  expect(actionsOf([allowed("ann", verb, "secrets", "team")], "secrets in team")).toEqual([
    "write a Secret, and read the answer",
  ]);
  expect(actionsOf([allowed("ann", verb, "secrets", "team")], "secrets in other")).toBeUndefined();
  expect(actionsOf([allowed("ann", `create ${verb}`, "secrets", "team"), bound("team/root", "cluster-admin")])[0]).toBe(
    "create a token Secret and read it",
  );
});

describe("halves that two identities hold", () => {
  const controls = (account) => allowed("ann", "create", "serviceaccounts/token", "team", [account]);
  const binds = (who) => allowed(who, "bind", `clusterroles.${RBAC}`);
  const writesBindings = (who) => allowed(who, "create", `clusterrolebindings.${RBAC}`);

  test("count together for whoever controls both", () => {
    const joined = (a, b) => `join the rights of ${a} and ${b}, and bind itself to a role that it does not hold`;
    expect(actionsOf([binds("ann"), controls("w"), writesBindings("team/w")])).toEqual([
      "create a token",
      joined("User ann", "ServiceAccount team/w"),
      "do anything",
    ]);
    expect(
      actionsOf([
        allowed("ann", "create", "serviceaccounts/token", "team"),
        binds("team/b"),
        writesBindings("team/w"),
      ]).slice(-2),
    ).toEqual([joined("ServiceAccount team/b", "ServiceAccount team/w"), "do anything"]);
  });

  test("do not count without control of both, or if neither may write bindings", () => {
    expect(actionsOf([controls("b"), binds("team/b"), writesBindings("team/w")])).toBeUndefined();
    const halves = [
      allowed("ann", "impersonate", "groups"),
      controls("w"),
      allowed("team/w", "impersonate", "users", undefined, ["nobody"]),
    ];
    expect(actionsOf(halves)).toBeUndefined();
    expect(actionsOf([...halves, writesBindings("team/w")])).toHaveLength(3);
  });

  test("need no binding where each can do its part alone", () => {
    expect(
      actionsOf([
        allowed("ann", "get", "secrets", "ops"),
        controls("w"),
        allowed("team/w", "create", "secrets", "ops"),
        bound("ops/root", "cluster-admin"),
      ]),
    ).toHaveLength(3);
  });

  test("are cut by taking away either half, or the control", () => {
    const paths = allPaths(policyOfManifests([binds("ann"), controls("w"), writesBindings("team/w")])).filter(
      ({ subject, target }) => subject.name === "ann" && target === "cluster-admin",
    );
    expect(chokePointsOf(paths).items.filter(({ index }) => index === undefined)).toHaveLength(3);
  });
});
