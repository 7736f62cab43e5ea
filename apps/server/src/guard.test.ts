import { once } from "node:events";
import express from "express";
import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { send } from "../../../e2e/support/http.ts";
import { tokenGate } from "./auth.ts";
import { guard } from "./guard.ts";
import { problemHandler } from "./problem.ts";
import { addressTestOf, proxyGate } from "./proxy.ts";

const TOKEN = "a-token-of-enough-length";

/** A server with nothing but these guards before an empty answer. */
async function behind(...guards) {
  const app = express().use(...guards, (_, response) => response.end(), problemHandler(pino({ level: "silent" })));
  const server = app.listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return (options, route = "") => send(`http://127.0.0.1:${server.address().port}/${route}`, options);
}

test.for([
  [{ host: "localhost:7222" }, 200, 200],
  [{ host: "[::1]:7222" }, 200, 200],
  [{ host: "RBAC.example.test" }, 200, 200],
  [{ host: "192.0.2.7:7222" }, 403, 200],
  [{ host: "rbac.example.test.other.test" }, 403, 403],
  [{ host: "localhost:7222", origin: "http://localhost:7222" }, 200, 200],
  [{ host: "localhost:7222", origin: "http://localhost:8080" }, 403, 403],
  [{ "sec-fetch-site": "same-site" }, 403, 403],
  [{ "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" }, 200, 200],
  [{ "sec-fetch-site": "cross-site", "sec-fetch-dest": "iframe" }, 403, 403],
])("%j gets %i on loopback and %i when hosted", async ([headers, ...statuses]) => {
  const statusWith = async (hosted) => (await (await behind(guard(["rbac.example.test"], hosted)))({ headers })).status;
  expect([await statusWith(false), await statusWith(true)]).toEqual(statuses);
});

test("a session holds for twelve hours, under its own token alone, and cannot be prolonged", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const [get, other] = [await behind(tokenGate(TOKEN, "/")), await behind(tokenGate(`${TOKEN}-2`, "/"))];
  const body = JSON.stringify({ token: TOKEN });
  const { headers } = await get({ method: "POST", headers: { "content-type": "application/json" }, body }, "session");
  const cookie = headers["set-cookie"][0].split(";")[0];
  const statusOf = async (server, value) => (await server({ headers: { cookie: value } })).status;

  expect(await statusOf(get, cookie)).toBe(200);
  expect(await statusOf(other, cookie)).toBe(401);
  expect(await statusOf(get, cookie.replace("=1", "=2"))).toBe(401);
  vi.setSystemTime(Date.now() + 12 * 3600_000 + 1);
  expect(await statusOf(get, cookie)).toBe(401);
});

test("the eleventh wrong token in a minute is refused unread, and the right one still works", async () => {
  const get = await behind(tokenGate(TOKEN, "/"));
  const statuses = [];
  for (const token of [...Array(11).fill("wrong"), TOKEN])
    statuses.push((await get({ headers: { authorization: `Bearer ${token}` } })).status);
  expect(statuses).toEqual([...Array(10).fill(401), 429, 200]);
});

test.for([
  [undefined, 200],
  [["192.0.2.7", "127.0.0.0/30"], 200],
  [["192.0.2.0/24"], 403],
])("with the proxy at %j, loopback gets %i, whatever address its headers claim", async ([ranges, status]) => {
  const get = await behind(proxyGate(addressTestOf(ranges)));
  expect((await get({ headers: { "x-forwarded-for": "192.0.2.7" } })).status).toBe(status);
});

test("by default only loopback is the proxy, in either family's spelling", () => {
  const addresses = ["::1", "::ffff:127.0.0.1", "192.0.2.7", "::ffff:192.0.2.7", ""];
  expect(addresses.map(addressTestOf())).toEqual([true, true, false, false, false]);
});

test("an unexpected error's message stays on the server", async () => {
  const get = await behind(() => {
    throw new Error("hunter2");
  });
  expect((await get()).json()).toMatchObject({ status: 500, detail: "Rolegraph failed to answer." });
});
