import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import { pipeline } from "node:stream";
import { inspect } from "node:util";
import { ApiClient, loadKubeconfig, loadSnapshot, selectContext, whoAmI } from "@rolegraph/cluster";
import { expect, test } from "vitest";
import { inCluster } from "../../packages/cluster/src/kubeconfig.ts";
import { contextOf, failureOf, folderWith, holdClock, listen } from "../../packages/cluster/src/testing/fixtures.ts";
import { freePort } from "../../scripts/control-plane.ts";
import { rolegraph, SCRATCH } from "../support/command.ts";
import { planeWithFlags } from "../support/plane.ts";

/** The certificate is its own authority, so that one call makes all that the test needs. */
function selfSigned(name, subject) {
  const [certificate, key] = ["crt", "key"].map((suffix) => path.join(SCRATCH, `${name}.${suffix}`));
  const request = "req -x509 -newkey rsa:2048 -nodes -days 2".split(" ");
  execFileSync("openssl", [...request, "-subj", subject, "-out", certificate, "-keyout", key], { stdio: "pipe" });
  return { certificate: readFileSync(certificate, "utf8"), key: readFileSync(key, "utf8") };
}

const signed = selfSigned("signer", "/CN=limited/O=certified");
const plane = await planeWithFlags({ "client-ca-file": path.join(SCRATCH, "signer.crt") });

const authority = readFileSync(plane.certificate, "utf8");
const CLUSTER = { server: plane.server, "certificate-authority-data": btoa(authority) };
const EXPLORER = { token: plane.tokens.explorer };
const EXEC_VERSION = "client.authentication.k8s.io/v1";

const clientOf = (user, cluster, file) => new ApiClient(contextOf({ ...CLUSTER, ...cluster }, user, file), { env: {} });
const nameOf = async (client) => (await whoAmI(client)).user;

function kubeconfigOf(user, cluster) {
  return {
    "current-context": "test",
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    clusters: [{ name: "test", cluster: { ...CLUSTER, ...cluster } }],
    users: [{ name: "test", user }],
  };
}

/** A plugin beside its kubeconfig that prints what it was last told to, and logs its runs. */
function plugin(status, exec = {}) {
  const at = folderWith({
    status,
    runs: "",
    "bin/plugin.cjs": `#!${process.execPath}
const fs = require("node:fs");
const info = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
const run = { info, args: process.argv.slice(2), team: process.env.TEAM };
fs.appendFileSync(__dirname + "/../runs", JSON.stringify(run) + "\\n");
const status = JSON.parse(fs.readFileSync(__dirname + "/../status"));
console.log(JSON.stringify({ apiVersion: info.apiVersion, kind: "ExecCredential", status }));`,
  });
  chmodSync(at("bin/plugin.cjs"), 0o755);
  return {
    client: clientOf({ exec: { apiVersion: EXEC_VERSION, command: "./bin/plugin.cjs", ...exec } }, {}, at("config")),
    give: (next) => writeFileSync(at("status"), JSON.stringify(next)),
    runs: () =>
      readFileSync(at("runs"), "utf8")
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
  };
}

/** A proxy that wants a password, and tunnels to the control plane only. */
async function proxy() {
  const targets = [];
  const server = http.createServer().on("connect", (request, socket) => {
    if (request.headers["proxy-authorization"] !== `Basic ${btoa("ann:open sesame")}`)
      return socket.on("error", () => {}).end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    targets.push(request.url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, net.connect(plane.port, "127.0.0.1"), socket, () => {});
  });
  const host = await listen(server);
  return { targets, host, url: `http://ann:open%20sesame@${host}` };
}

test("merged files give one context, and each relative path starts from its own file", async () => {
  const { clusters, users, ...contexts } = kubeconfigOf({ tokenFile: "../secrets/token" });
  clusters[0].cluster = { server: plane.server, "certificate-authority": "ca.crt" };
  const at = folderWith({
    contexts,
    "clusters/config": { clusters },
    "clusters/ca.crt": authority,
    "users/config": { users },
    "secrets/token": `${plane.tokens.limited}\n`,
    late: kubeconfigOf(EXPLORER),
  });
  const KUBECONFIG = ["missing", "contexts", "clusters/config", "users/config", "late"]
    .map((name) => at(name))
    .join(path.delimiter);
  const context = selectContext(loadKubeconfig(undefined, { KUBECONFIG }), undefined);
  expect(await nameOf(new ApiClient(context, { env: {} }))).toBe("limited");
  const { stdout } = await rolegraph("can-i get pods -o json", { env: { KUBECONFIG } });
  expect(JSON.parse(stdout).items[0].identity.user).toBe("limited");
});

test.for([
  ["in files", { "client-certificate": "signer.crt", "client-key": "signer.key" }],
  ["inline", { "client-certificate-data": btoa(signed.certificate), "client-key-data": btoa(signed.key) }],
])("a client certificate %s signs in", async ([, user]) => {
  expect(await whoAmI(clientOf(user, {}, path.join(SCRATCH, "config")))).toEqual({
    user: "limited",
    groups: ["certified", "system:authenticated"],
  });
});

test("a token file is read again as soon as its token is refused", async () => {
  const at = folderWith({ token: "revoked" });
  const client = clientOf({ tokenFile: at("token") });
  await expect(whoAmI(client)).rejects.toMatchObject({ apiStatus: 401 });
  writeFileSync(at("token"), plane.tokens.explorer);
  expect(await nameOf(client)).toBe("explorer");
});

test("a kubeconfig's user may impersonate another", async () => {
  const user = { ...EXPLORER, as: "limited", "as-groups": ["a", "b"], "as-user-extra": { "corp.test/team": ["x"] } };
  const { status } = await clientOf(user).review("self", {});
  expect(status.userInfo).toEqual({
    username: "limited",
    groups: ["a", "b", "system:authenticated"],
    extra: { "corp.test/team": ["x"] },
  });
});

test("a plugin gets its arguments, its environment and KUBERNETES_EXEC_INFO", async () => {
  const exec = { args: ["two words"], env: [{ name: "TEAM", value: "shop" }], provideClusterInfo: true };
  const { client, runs } = plugin(EXPLORER, { ...exec, interactiveMode: "Never" });
  expect(await nameOf(client)).toBe("explorer");
  const info = { kind: "ExecCredential", apiVersion: EXEC_VERSION, spec: { interactive: false, cluster: CLUSTER } };
  expect(runs()).toEqual([{ info, args: ["two words"], team: "shop" }]);
});

test("a plugin runs once for all requests until its credential expires", async () => {
  const advance = holdClock();
  const { client, runs, give } = plugin({ ...EXPLORER, expirationTimestamp: new Date(Date.now() + 600_000) });
  await Promise.all([whoAmI(client), whoAmI(client), whoAmI(client)]);
  give({ token: plane.tokens.limited });
  advance(599);
  expect([await nameOf(client), runs().length]).toEqual(["explorer", 1]);
  advance(2);
  expect([await nameOf(client), runs().length]).toEqual(["limited", 2]);
});

test("a plugin runs again when its credential is refused", async () => {
  const { client, give } = plugin({ token: "revoked" });
  await expect(whoAmI(client)).rejects.toMatchObject({ apiStatus: 401 });
  give(EXPLORER);
  expect(await nameOf(client)).toBe("explorer");
});

test("a plugin may give a client certificate", async () => {
  const { client } = plugin({ clientCertificateData: signed.certificate, clientKeyData: signed.key });
  expect((await whoAmI(client)).groups).toContain("certified");
});

test("proxy-url carries every request", async () => {
  const { url, targets } = await proxy();
  // Nothing listens at this address, so an answer can only have come through the proxy.
  const target = `127.0.0.1:${await freePort()}`;
  const context = contextOf({ ...CLUSTER, server: `https://${target}`, "proxy-url": url }, EXPLORER);
  const { roles, gaps } = await loadSnapshot(context, "all", { env: {} });
  expect(roles.map(({ name }) => name)).toContain("cluster-admin");
  expect([gaps, new Set(targets)]).toEqual([[], new Set([target])]);
});

test("a proxy that refuses is named, without its password", async () => {
  const { host } = await proxy();
  const error = await failureOf(whoAmI(clientOf(EXPLORER, { "proxy-url": `http://ann:hunter2@${host}` })));
  expect(error.message).toContain(`through the proxy ${host}: the proxy answered with status 407`);
  expect(inspect(error)).not.toContain("hunter2");
});

test("a damaged client key is an error, even behind a proxy", async () => {
  const user = { "client-certificate-data": btoa(signed.certificate), "client-key-data": btoa("damaged") };
  await expect(whoAmI(clientOf(user, { "proxy-url": (await proxy()).url }))).rejects.toThrow("could not be used");
});

test.for(["directly", "through a proxy"])("the certificate is checked against tls-server-name %s", async (way) => {
  const route = way === "directly" ? {} : { "proxy-url": (await proxy()).url };
  const named = (name) => nameOf(clientOf(EXPLORER, { ...route, "tls-server-name": name }));
  expect(await named("kubernetes.default")).toBe("explorer");
  await expect(named("other.test")).rejects.toThrow("ERR_TLS_CERT_ALTNAME_INVALID");
});

test("a server of another authority is trusted only with insecure-skip-tls-verify", async () => {
  const other = { "certificate-authority-data": btoa(signed.certificate) };
  expect((await failureOf(whoAmI(clientOf(EXPLORER, other)))).hint).toContain("certificate-authority");
  const insecure = { "certificate-authority-data": undefined, "insecure-skip-tls-verify": true };
  expect(await nameOf(clientOf(EXPLORER, insecure))).toBe("explorer");
});

test("a pod's account signs in, in the pod's namespace", async () => {
  const at = folderWith({ token: plane.tokens.limited, "ca.crt": authority, namespace: "shop\n" });
  const env = { KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: String(plane.port) };
  const context = selectContext(inCluster(env, at()), undefined);
  expect([context.namespace, await nameOf(new ApiClient(context, { env }))]).toEqual(["shop", "limited"]);
});

test.for([
  ["a refused token", async () => ({}), "refused the credentials", "Sign in again"],
  [
    "an unreachable server",
    async () => ({ server: `https://ann:hunter2@127.0.0.1:${await freePort()}` }),
    "the connection was refused",
    "Check that the cluster is running",
  ],
])("%s gives cause, hint and status 2, and no credential", async ([, cluster, cause, hint]) => {
  const at = folderWith({ config: kubeconfigOf({ token: "hunter2" }, await cluster()) });
  const { status, stdout, stderr } = await rolegraph(["roles", "--kubeconfig", at("config")]);
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr).toContain(cause);
  expect(stderr).toContain(hint);
  expect(stderr).not.toMatch(/hunter2|\n\s+at /);
});
