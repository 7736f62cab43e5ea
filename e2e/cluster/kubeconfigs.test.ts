/** kubectl and Rolegraph get the same kubeconfig, and must agree on whether it works. The servers and proxies are started here. */
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import path from "node:path";
import { pipeline } from "node:stream";
import { promisify } from "node:util";
import { ApiClient, loadKubeconfig, selectContext } from "@rolegraph/cluster";
import { expect, test } from "vitest";
import { folderWith, listen } from "../../packages/cluster/src/testing/fixtures.ts";
import { ensureControlPlane } from "../../scripts/test-tools.ts";
import { SCRATCH } from "../support/command.ts";

const TOKEN = "secret";

function certificate(name, issuer?, isAuthority = false) {
  const [cert, key] = ["crt", "key"].map((suffix) => path.join(SCRATCH, `${name}.${suffix}`));
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name}`.split(" ");
  const extensions = isAuthority
    ? []
    : ["-addext", "subjectAltName=IP:127.0.0.1,DNS:api.invalid", "-addext", "basicConstraints=CA:FALSE"];
  const signing = issuer ? ["-CA", issuer.file, "-CAkey", issuer.keyFile] : [];
  execFileSync("openssl", [...request, ...extensions, ...signing, "-out", cert, "-keyout", key], { stdio: "pipe" });
  return { file: cert, keyFile: key, cert: readFileSync(cert, "utf8"), key: readFileSync(key, "utf8") };
}

const [root, stranger] = ["root", "stranger"].map((name) => certificate(name, undefined, true));
const intermediate = certificate("intermediate", root, true);
const leaf = certificate("leaf", intermediate);
const TLS = { cert: leaf.cert + intermediate.cert, key: leaf.key };
const TRUSTED = { "certificate-authority": root.file };

/** Wants the token, except over plain HTTP. */
function answer({ socket, headers }, response) {
  const isSignedIn = !socket.encrypted || headers.authorization === `Bearer ${TOKEN}`;
  response.writeHead(isSignedIn ? 200 : 401, { "content-type": "application/json" }).end('{"kind":"Namespace"}');
}

/** `intercept` may answer first. */
async function front(intercept = () => false) {
  return `https://${await listen(https.createServer(TLS, (request, response) => intercept(request, response) || answer(request, response)))}`;
}

/** Every tunnel leads to `server`, whatever was asked for. */
const tunnel = (socket, server) =>
  pipeline(socket, net.connect(Number(new URL(server).port), "127.0.0.1"), socket, () => {});

async function httpsProxy(server, tls = TLS) {
  const proxy = https
    .createServer(tls)
    .on("connect", (_, socket) => socket.write("HTTP/1.1 200 OK\r\n\r\n", () => tunnel(socket, server)));
  return `https://${await listen(proxy)}`;
}

/** Takes only a name, so a client that resolved it by itself fails. */
async function socksProxy(server) {
  const proxy = net.createServer(async (socket) => {
    await once(socket, "data");
    socket.write(Buffer.from([5, 0]));
    const [request] = await once(socket, "data");
    if (!request.includes("api.invalid")) return socket.destroy();
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    tunnel(socket, server);
  });
  return `socks5://${await listen(Object.assign(proxy, { closeAllConnections() {} }))}`;
}

/** Fails every other request. */
function flaky(status) {
  let calls = 0;
  return front((_, response) => calls++ % 2 === 0 && response.writeHead(status, { "retry-after": "0" }).end());
}

const CASES = {
  "an intermediate as the authority": [
    true,
    async () => ({ cluster: { server: await front(), "certificate-authority": intermediate.file } }),
  ],
  "another authority": [
    false,
    async () => ({
      cluster: { server: await front(), "certificate-authority": stranger.file },
      env: { SSL_CERT_FILE: root.file },
    }),
  ],
  SSL_CERT_FILE: [true, async () => ({ cluster: { server: await front() }, env: { SSL_CERT_FILE: root.file } })],
  SSL_CERT_DIR: [
    true,
    async () => ({
      cluster: { server: await front() },
      env: { SSL_CERT_DIR: folderWith({ "root.pem": root.cert })() },
    }),
  ],
  "no authority at all": [false, async () => ({ cluster: { server: await front() } })],
  "an HTTPS proxy that the cluster's authority signed": [
    true,
    async () => ({
      cluster: { server: "https://api.invalid", ...TRUSTED, "proxy-url": await httpsProxy(await front()) },
    }),
  ],
  "an HTTPS proxy of another authority": [
    false,
    async () => ({
      cluster: {
        server: "https://api.invalid",
        ...TRUSTED,
        "proxy-url": await httpsProxy(await front(), certificate("proxy", stranger)),
      },
    }),
  ],
  "socks5, where the proxy resolves the name": [
    true,
    async () => ({
      cluster: { server: "https://api.invalid", ...TRUSTED, "proxy-url": await socksProxy(await front()) },
    }),
  ],
  "500 with Retry-After": [true, async () => ({ cluster: { server: await flaky(500), ...TRUSTED } })],
  "503 with Retry-After": [true, async () => ({ cluster: { server: await flaky(503), ...TRUSTED } })],
  "a 307": [
    true,
    async () => {
      const real = await front();
      return {
        cluster: {
          server: await front(({ url }, response) => response.writeHead(307, { location: real + url }).end()),
          ...TRUSTED,
        },
      };
    },
  ],
  "a token beside a missing token file": [
    true,
    async () => ({
      cluster: { server: await front(), ...TRUSTED },
      user: { token: TOKEN, tokenFile: "missing" },
    }),
  ],
  "a missing token file alone": [
    false,
    async () => ({ cluster: { server: await front(), ...TRUSTED }, user: { tokenFile: "missing" } }),
  ],
  "a bare address, as of kubectl proxy": [
    true,
    async () => ({ cluster: { server: await listen(http.createServer(answer)) }, user: {} }),
  ],
};

test.for(Object.entries(CASES))("%s", async ([, [works, arrange]]) => {
  const { cluster, user = { token: TOKEN }, env = {} } = await arrange();
  const at = folderWith({
    config: {
      "current-context": "c",
      contexts: [{ name: "c", context: { cluster: "c", user: "c" } }],
      clusters: [{ name: "c", cluster }],
      users: [{ name: "c", user }],
    },
  });
  const args = ["--kubeconfig", at("config"), "get", "--raw", "/api/v1/namespaces/default"];
  const theirs = promisify(execFile)(ensureControlPlane().kubectl, args, { env }).then(({ stdout }) =>
    JSON.parse(stdout),
  );
  const kindOf = (reply) =>
    reply.then(
      ({ kind }) => kind,
      () => "failed",
    );
  const expected = works ? "Namespace" : "failed";
  expect(await kindOf(theirs)).toBe(expected);
  expect(
    await kindOf(new ApiClient(selectContext(loadKubeconfig(at("config")), undefined), { env }).get(args.at(-1))),
  ).toBe(expected);
});
