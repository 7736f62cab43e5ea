import path from "node:path";
import { expect, test } from "vitest";
import { fingerprintOf, inCluster, loadKubeconfig, selectContext, serverOf } from "./kubeconfig.ts";
import { contextOf, folderWith } from "./testing/fixtures.ts";

function config(name, server, current) {
  return {
    "current-context": current,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server } }],
    users: [{ name, user: { tokenFile: "token" } }],
  };
}

function merged(at, ...names) {
  return loadKubeconfig(undefined, { KUBECONFIG: names.map((name) => name && at(name)).join(path.delimiter) });
}

const servers = ({ contexts }) => contexts.map(({ name, cluster }) => `${name} ${cluster.text("server")}`);

test("the first file to give a name or a current context wins; missing and empty files are skipped", () => {
  const at = folderWith({
    empty: "",
    one: config("a", "1", ""),
    two: config("a", "2", "b"),
    three: config("b", "3", "a"),
  });
  const kubeconfig = merged(at, "missing", "", "empty", "one", "two", "three", "one");
  expect([kubeconfig.current, servers(kubeconfig)]).toEqual(["b", ["a 1", "b 3"]]);
});

test("a relative path starts from the file that holds it", () => {
  const { users, ...rest } = config("a", "1");
  const at = folderWith({ one: rest, "deep/two": { users } });
  expect(merged(at, "one", "deep/two").contexts[0].user.path("tokenFile")).toBe(at("deep/token"));
});

test("an explicit file comes before KUBECONFIG, and that before the home folder", () => {
  const at = folderWith({ given: config("a", "1"), listed: config("b", "2"), ".kube/config": config("c", "3") });
  const env = { HOME: at(), KUBECONFIG: at("listed") };
  expect(servers(loadKubeconfig(at("given"), env))).toEqual(["a 1"]);
  expect(servers(loadKubeconfig(undefined, env))).toEqual(["b 2"]);
  expect(servers(loadKubeconfig(undefined, { HOME: at() }))).toEqual(["c 3"]);
  expect(() => loadKubeconfig(at("missing"), env)).toThrow(`Cannot read ${at("missing")} (ENOENT)`);
});

test("without a kubeconfig no server is invented", () => {
  const kubeconfig = loadKubeconfig(undefined, { HOME: folderWith()() });
  expect(() => selectContext(kubeconfig, undefined)).toThrow("No cluster is configured.");
});

test("an unknown context is refused with the names that there are", () => {
  const kubeconfig = merged(folderWith({ one: config("__proto__", "1") }), "one");
  const hint = "Pass --context with one of: __proto__";
  expect(() => selectContext(kubeconfig, "b")).toThrow(expect.objectContaining({ hint }));
  expect(() => selectContext(kubeconfig, undefined)).toThrow("no current context");
  expect(selectContext(kubeconfig, "__proto__").namespace).toBe("default");
});

test("UTF-16, anchors and merge keys are read", () => {
  const text = `\ufeffclusters:
- {name: a, cluster: &shared {server: one}}
- {name: b, cluster: {<<: *shared}}
contexts: [{name: b, context: {cluster: b}}]`;
  expect(servers(merged(folderWith({ one: Buffer.from(text, "utf16le") }), "one"))).toEqual(["b one"]);
});

test("a broken kubeconfig is placed by its line, and not quoted", () => {
  const at = folderWith({ one: "users:\n- user: {token: hunter2]\n" });
  const message = `The kubeconfig ${at("one")}:2 is not valid YAML.`;
  expect(() => merged(at, "one")).toThrow(expect.objectContaining({ message }));
});

test("inline data comes before a file", () => {
  const { cluster } = contextOf({ "certificate-authority": "missing", "certificate-authority-data": btoa("inline") });
  expect(cluster.bytes("certificate-authority").toString()).toBe("inline");
});

test.for([undefined, "ftp://api.test", "https://"])("%j is no server address", (server) => {
  expect(() => serverOf(contextOf({ server }))).toThrow("valid server address");
  expect(fingerprintOf(contextOf({ server }))).toBeUndefined();
});

test("a fingerprint depends on the server and its authority, not on the user or the spelling", () => {
  const of = (server, authority, user) =>
    fingerprintOf(contextOf({ server, "certificate-authority-data": btoa(authority) }, user));
  expect(of("api.test:443/", "one\r\n", { token: "t" })).toBe(of("https://api.test", "one\n"));
  expect(new Set([of("api.test", "one"), of("api.test", "two"), of("api.test/b", "one")]).size).toBe(3);
});

test("a pod's account needs both the service's address and a token", () => {
  const env = { KUBERNETES_SERVICE_HOST: "::1", KUBERNETES_SERVICE_PORT: "443" };
  const folder = folderWith({ token: "t" })();
  expect(servers(inCluster(env, folder))).toEqual(["in-cluster https://[::1]:443"]);
  expect(servers(inCluster({}, folder))).toEqual([]);
  expect(servers(inCluster(env, folderWith()()))).toEqual([]);
});
