import { expect, test } from "vitest";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { until } from "../../scripts/control-plane.ts";
import { requestsOfRolegraph } from "../support/audit-check.ts";
import { manifestsOf } from "../support/objects.ts";
import { planeForFile } from "../support/plane.ts";
import { reset } from "../support/plane-reset.ts";

const plane = await planeForFile();
const RBAC = "/apis/rbac.authorization.k8s.io/v1";

async function contents() {
  const urls = ["clusterroles", "clusterrolebindings", "roles", "rolebindings"].map((kind) => `${RBAC}/${kind}`);
  const replies = await Promise.all([...urls, "/api/v1/serviceaccounts"].map((url) => plane.request("GET", url)));
  return replies.flatMap(({ body }) =>
    body.items.map((item) => ({ ...item, metadata: { ...item.metadata, resourceVersion: undefined } })),
  );
}

test("the next file finds nothing of what one file created, changed, deleted or logged", async () => {
  const before = await contents();
  const mayRead = () => plane.allows({ user: "ann", resourceAttributes: { verb: "get", resource: "pods" } });
  const beLogged = () => plane.request("GET", "/version", undefined, { "user-agent": "rolegraph" });
  await plane.put([
    ...manifestsOf([role("view", [rule("get", "core", "pods")]), binding("left", "view", "ann")]),
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "left", namespace: "left" } },
  ]);
  await plane.request("DELETE", `${RBAC}/clusterrolebindings/system:basic-user`);
  await beLogged();
  await until("it counts", async () => (await mayRead()) && requestsOfRolegraph(plane).length > 1);

  await reset(plane);
  expect([await mayRead(), requestsOfRolegraph(plane)]).toEqual([false, []]);
  expect(await contents()).toEqual(before);
  expect((await plane.request("GET", "/api/v1/namespaces/left")).status).toBe(404);
  await beLogged();
  await until("the log goes on", () => requestsOfRolegraph(plane).length > 1);
});
