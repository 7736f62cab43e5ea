import { expect, test } from "vitest";
import { list, listReadable } from "./listing.ts";
import { RBAC_TYPES } from "./resource-types.ts";
import { fakeServer, listOf } from "./testing/fake-server.ts";

const [CLUSTER_ROLES, , ROLES] = RBAC_TYPES;

test("a list whose continue token expires starts again, and keeps nothing of the first try", async () => {
  let starts = 0;
  const { client } = await fakeServer(({ query, send, fail }) => {
    if (query.continue === "old") fail(410);
    else if (query.continue === "a+b=") send(listOf(["second"], { resourceVersion: "9" }));
    else send(++starts === 1 ? listOf(["deleted"], { continue: "old" }) : listOf(["first"], { continue: "a+b=" }));
  });
  const { items, resourceVersion } = await list(client, CLUSTER_ROLES, undefined);
  expect([[...items.keys()], resourceVersion]).toEqual([["/first", "/second"], "9"]);
});

test("a list whose tokens always expire is read in one piece", async () => {
  const { client } = await fakeServer(({ query, send, fail }) => {
    if (query.continue) fail(410);
    else send(query.limit === "0" ? listOf(["a", "b"]) : listOf(["a"], { continue: "old" }));
  });
  expect((await list(client, CLUSTER_ROLES, undefined)).items.size).toBe(2);
});

test("an answer without items is an error, not an empty list", async () => {
  const { client } = await fakeServer((call) => call.send({ hello: "world" }));
  await expect(list(client, CLUSTER_ROLES, undefined)).rejects.toThrow("is no list");
});

test("a server's failure is an error, not a gap", async () => {
  const { client } = await fakeServer((call) => call.fail(500));
  await expect(listReadable(client, ROLES, ["shop"])).rejects.toMatchObject({ apiStatus: 500 });
});

test("a resource that is not served is a gap", async () => {
  const { client } = await fakeServer((call) => call.fail(404));
  expect((await listReadable(client, ROLES, ["shop"])).gap.reason).toBe("the server does not serve them");
});
