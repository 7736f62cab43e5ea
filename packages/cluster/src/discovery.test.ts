import { expect, test } from "vitest";
import { loadSnapshot } from "./load.ts";
import { CLUSTER_ROLES, fakeServer, listOf } from "./testing/fake-server.ts";

/** Loads from a server that answers these paths with a document or a status. */
async function loadFrom(answers) {
  const { context } = await fakeServer(({ path, send, fail }) => {
    const answer = { [CLUSTER_ROLES]: listOf(["reader"]), ...answers }[path];
    if (answer) (typeof answer === "number" ? fail : send)(answer);
  });
  const { roles, resources, gaps } = await loadSnapshot(context, "rbac", { env: {} });
  expect(roles).toHaveLength(1);
  return { names: resources.map(({ group, name }) => `${group}/${name}`), failed: gaps.map(({ group }) => group) };
}

test("a stale group is a gap, and stops neither the load nor other groups", async () => {
  const widgets = { resource: "widgets", scope: "Namespaced", subresources: [{ subresource: "status" }] };
  const items = [
    { metadata: { name: "metrics.test" }, versions: [{ freshness: "Stale" }, { freshness: "Stale" }] },
    { metadata: { name: "shop.test" }, versions: [{ resources: [widgets] }, { resources: [widgets] }] },
  ];
  expect(await loadFrom({ "/apis": { items } })).toEqual({
    names: ["shop.test/widgets", "shop.test/widgets/status"],
    failed: ["metrics.test"],
  });
});

test("without aggregated discovery each group is asked, and a built-in one that fails is assumed", async () => {
  const { names, failed } = await loadFrom({
    "/api": { versions: ["v1"] },
    "/api/v1": { resources: [{ name: "pods", namespaced: true }] },
    "/apis": { groups: ["shop.test/v1", "batch/v1"].map((groupVersion) => ({ versions: [{ groupVersion }] })) },
    "/apis/shop.test/v1": { resources: [{ name: "widgets" }] },
    "/apis/batch/v1": 503,
  });
  expect(failed).toEqual(["batch"]);
  expect(names).toEqual(expect.arrayContaining(["/pods", "shop.test/widgets", "batch/jobs"]));
  expect(names).not.toContain("apps/deployments");
});

test.for([403, 503])("if all discovery answers %i, Kubernetes' own catalogue stands in", async (status) => {
  const { names, failed } = await loadFrom({ "/api": status, "/apis": status });
  expect(failed).toEqual(["", "*"]);
  expect(names).toEqual(expect.arrayContaining(["/pods", "apps/deployments"]));
});
