/** Kubernetes is the judge of checks: it confirms each violation, and finds none where a check holds. */
import { loadKubeconfig, loadSnapshot } from "@rolegraph/cluster";
import { getOrCreate, splitResource } from "@rolegraph/rbac";
import { buildState } from "@rolegraph/sources";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as any from "../../packages/rbac/src/testing/arbitraries.ts";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { inParallel, pathOf, until } from "../../scripts/control-plane.ts";
import { checkLaw, randomChecks } from "../support/check-law.ts";
import { policyText } from "../support/checks.ts";
import { inTurn, rolegraph, rolegraphJson, scratchFile } from "../support/command.ts";
import { manifestsOf } from "../support/objects.ts";
import { planeForFile } from "../support/plane.ts";

const plane = await planeForFile();
const stateOf = async () =>
  buildState({
    base: {
      snapshot: await loadSnapshot(loadKubeconfig(plane.kubeconfig("explorer")).contexts[0], "all", { env: {} }),
    },
  });

test("on random policies and checks, the API server agrees with every verdict", async () => {
  const seen = new Set();
  for (const [objects, specs] of fc.sample(
    fc.tuple(any.objects({ aggregation: false }), fc.array(randomChecks, { minLength: 25, maxLength: 25 })),
    2,
  )) {
    const manifests = manifestsOf([
      ...objects,
      role("wide", [rule("get list", "*", "*")]),
      binding("east/wide", "wide", "ann"),
    ]);
    await plane.put(manifests);
    const known = new Map();
    const allowsAll = (reviews) =>
      inParallel(reviews, (spec) => getOrCreate(known, JSON.stringify(spec), () => plane.allows(spec)));
    // The authorizer's cache follows the writes in order, so the last one tells when it has caught up.
    const last = manifestsOf([
      binding("last", "cluster-admin", "last"),
      binding("east/last", "cluster-admin", "east-last"),
    ]);
    const hasCaughtUp = async (expected) =>
      (
        await inParallel(["last", "east-last"], (user) =>
          plane.allows({ user, resourceAttributes: { verb: "get", resource: "pods", namespace: "east" } }),
        )
      ).every((each) => each === expected);
    await plane.put(last);
    await until("the authorizer has the policy", () => hasCaughtUp(true));
    await inParallel(last, (each) => plane.request("DELETE", pathOf(each, true)));
    await until("the authorizer has dropped the marker", () => hasCaughtUp(false));
    for (const outcome of Object.keys(await checkLaw(await stateOf(), specs, allowsAll))) seen.add(outcome);
    await inParallel(manifests, (each) => plane.request("DELETE", pathOf(each, true)));
  }
  expect([...seen]).toEqual(
    expect.arrayContaining(["only violated", "only holds", "never violated", "never holds", "must violated"]),
  );
});

test("a new cluster passes its own starting file, and a grant through aggregation breaks it directly and indirectly", async () => {
  const cluster = ["--kubeconfig", plane.kubeconfig("explorer")];
  await plane.settle();
  const starting = (await rolegraph(["check", "--init", ...cluster])).stdout;
  expect(starting.match(/only: \[\]/g)).toHaveLength(10);

  const feeder = role("feeder", [rule("get", "core", "secrets", "db")], {
    labels: { "rbac.authorization.k8s.io/aggregate-to-view": "true" },
  });
  await plane.put(
    manifestsOf([
      feeder,
      binding("prod-eu/viewers", "view", "Group interns", "tools/ci"),
      role("tools/runner", [rule("impersonate", "core", "serviceaccounts")]),
      binding("tools/runner", "tools/runner", "bob"),
    ]),
  );
  await plane.settle();
  const policy = scratchFile(
    "live-policy.yaml",
    policyText({
      can: { verbs: "get", resources: "secrets", namespaces: "prod-*" },
      only: ["ServiceAccount/tools/ci"],
      indirect: true,
    }),
  );
  const { items } = await rolegraphJson(["check", "--policy", policy, ...cluster]);
  expect(items).toMatchObject([
    {
      subject: { name: "interns" },
      request: { resourceAttributes: { name: "db", namespace: "prod-eu" } },
      cut: [{ object: { name: "feeder" }, index: 0 }],
    },
    {
      subject: { name: "bob" },
      steps: [{ object: { name: "ci" } }],
      goal: { resource: "secrets", namespace: "prod-eu" },
    },
  ]);
  expect(await inParallel(items, ({ request }) => plane.allows(request))).toEqual([true, true]);
  expect((await rolegraph(["check", "--policy", scratchFile("starting.yaml", starting), ...cluster])).status).toBe(1);
});

test("the API server takes a derived role, which allows all that edit does but for Secrets", async () => {
  const derived = await inTurn(
    ["edit", "cluster-admin"],
    async (name) =>
      (await rolegraph(["derive", name, "--without", "secrets", "--kubeconfig", plane.kubeconfig("explorer")])).stdout,
  );
  expect(plane.kubectl(["create", "-f", "-"], derived.join("---\n")).stderr).toBe("");
  await plane.put(
    manifestsOf(
      ["edit", "edit-without-secrets", "cluster-admin-without-secrets"].map((name) =>
        binding(`for-${name}`, name, name),
      ),
    ),
  );
  const may = (user, verb, { group, name }) =>
    plane.allows({ user, resourceAttributes: { verb, group, ...splitResource(name), namespace: "east" } });
  await until("the bindings count", async () =>
    (
      await inParallel(["edit", "edit-without-secrets", "cluster-admin-without-secrets"], (user) =>
        may(user, "get", { group: "", name: "pods" }),
      )
    ).every(Boolean),
  );
  const asked = (await stateOf()).policy.catalog.resources.flatMap((resource) =>
    ["get", "create"].map((verb) => [verb, resource]),
  );
  const [original, without, rest] = [
    await inParallel(asked, (each) => may("edit", ...each)),
    await inParallel(asked, (each) => may("edit-without-secrets", ...each)),
    await inParallel(asked, (each) => may("cluster-admin-without-secrets", ...each)),
  ];
  expect(without).toEqual(asked.map(([, { name }], at) => original[at] && name !== "secrets"));
  expect(rest).toEqual(asked.map(([, { name }]) => name !== "secrets"));
});
