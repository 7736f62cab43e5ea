import { expect, test } from "vitest";
import { Connection } from "./connection.ts";
import { proxyFromEnvironment } from "./proxy.ts";
import { contextOf } from "./testing/fixtures.ts";

const PROXY = "http://proxy.test:3128";

test.for([
  ["https://api.test", { HTTPS_PROXY: PROXY }, PROXY],
  ["https://api.test", { HTTPS_PROXY: "", https_proxy: PROXY }, PROXY],
  ["https://api.test", { HTTPS_PROXY: PROXY, https_proxy: "http://other.test" }, PROXY],
  ["https://api.test", { HTTPS_PROXY: "proxy.test:3128" }, PROXY],
  ["https://api.test", { HTTP_PROXY: PROXY }, undefined],
  ["http://api.test", { HTTP_PROXY: PROXY }, PROXY],
  ["https://api.test", { HTTPS_PROXY: PROXY, no_proxy: "api.test" }, undefined],
  ["https://localhost:6443", { HTTPS_PROXY: PROXY }, undefined],
  ["https://127.0.0.2", { HTTPS_PROXY: PROXY }, undefined],
  ["https://[::1]", { HTTPS_PROXY: PROXY }, undefined],
])("%s with %j goes through %s", ([server, env, expected]) => {
  expect(proxyFromEnvironment(new URL(server), env)).toBe(expected);
});

test.for([
  ["*", "api.corp.test", true],
  ["corp.test", "corp.test", true],
  ["CORP.test", "api.corp.test", true],
  ["corp.test", "mycorp.test", false],
  [".corp.test", "api.corp.test", true],
  [".corp.test", "corp.test", false],
  ["*.corp.test", "api.corp.test", true],
  [" corp.test , other.test", "corp.test", true],
  ["corp.test:443", "corp.test", true],
  ["corp.test:443", "corp.test:6443", false],
  ["192.0.2.7", "192.0.2.7:6443", true],
  ["192.0.2.7:6443", "192.0.2.7:6443", true],
  ["2.7", "192.0.2.7", false],
  ["192.0.2.0/24", "192.0.2.7", true],
  ["192.0.2.0/30", "192.0.2.7", false],
  ["192.0.2.0/99", "192.0.2.7", false],
  ["192.0.2.0/24", "corp.test", false],
  ["2001:db8::1", "[2001:db8::1]", true],
  ["[2001:db8::1]:6443", "[2001:db8::1]:6443", true],
  ["2001:db8::/32", "[2001:db8::1]", true],
])("NO_PROXY=%j exempts %s: %s", ([NO_PROXY, host, exempt]) => {
  expect(proxyFromEnvironment(new URL(`https://${host}`), { HTTPS_PROXY: PROXY, NO_PROXY })).toBe(
    exempt ? undefined : PROXY,
  );
});

test("the environment's proxy reaches the agent, and proxy-url comes before it", async () => {
  const proxyOf = async (cluster) => {
    const connection = new Connection(contextOf({ server: "https://api.test", ...cluster }), { HTTPS_PROXY: PROXY });
    return (await connection.options()).agent.proxy.origin;
  };
  expect(await proxyOf({})).toBe(PROXY);
  expect(await proxyOf({ "proxy-url": "http://own.test" })).toBe("http://own.test");
});
