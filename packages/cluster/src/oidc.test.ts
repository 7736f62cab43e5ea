import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import http from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { Connection } from "./connection.ts";
import { loadKubeconfig } from "./kubeconfig.ts";
import { failureOf, folderWith, holdClock, listen } from "./testing/fixtures.ts";

function idToken(seconds) {
  return `head.${Buffer.from(JSON.stringify({ exp: Math.floor(Date.now() / 1000) + seconds })).toString("base64url")}.sign`;
}

/** An issuer that takes each refresh token once if it rotates, and a kubeconfig whose token lasts `seconds`. */
async function signedIn({ seconds = -60, rotates = true, secretIn = "header" } = {}) {
  const issuer = { refresh: "refresh-0", id: idToken(seconds), renewals: 0 };
  const server = http.createServer(async (request, response) => {
    if (request.method === "GET") return response.end(JSON.stringify({ token_endpoint: `${url}/token` }));
    const form = new URLSearchParams(await text(request));
    const known =
      secretIn === "header"
        ? request.headers.authorization === `Basic ${btoa("kubectl:client-secret")}`
        : form.get("client_secret") === "client-secret";
    if (!known || form.get("refresh_token") !== issuer.refresh)
      return response.writeHead(400).end(JSON.stringify({ error: `invalid_grant ${form}` }));
    issuer.renewals++;
    issuer.id = idToken(3600);
    if (rotates) issuer.refresh = `refresh-$&-${issuer.renewals}`;
    response.end(JSON.stringify({ id_token: issuer.id, refresh_token: rotates ? issuer.refresh : undefined }));
  });
  const url = `http://${await listen(server)}`;
  const expected = () => `# A comment that must stay.
contexts: [{name: a, context: {cluster: a, user: a}}]
clusters: [{name: a, cluster: {server: "https://api.test"}}]
users:
- name: a
  user:
    auth-provider:
      name: oidc
      config:
        idp-issuer-url: ${url}/
        client-id: kubectl
        client-secret: client-secret
        id-token: ${issuer.id}
        refresh-token: ${issuer.refresh}
`;
  const at = folderWith({ config: expected() });
  const load = (name = "config") => loadKubeconfig(at(name)).contexts[0];
  return { issuer, at, load, expected, written: () => readFileSync(at("config"), "utf8") };
}

async function tokenOf(context, connection = new Connection(context, {})) {
  return (await connection.options()).headers.Authorization.replace("Bearer ", "");
}

test("an ID token is used until it expires, and then renewed, again and again", async () => {
  const advance = holdClock();
  const { issuer, load, written, expected } = await signedIn({ seconds: 3600 });
  const context = load();
  const connection = new Connection(context, {});
  for (const renewals of [0, 1, 2]) {
    expect(await tokenOf(context, connection)).toBe(issuer.id);
    expect([issuer.renewals, written()]).toEqual([renewals, expected()]);
    advance(3600);
  }
});

test.for(["header", "form"])("an issuer may want the client's secret in the %s", async (secretIn) => {
  const { issuer, load } = await signedIn({ secretIn });
  expect(await tokenOf(load())).toBe(issuer.id);
  expect(issuer.renewals).toBe(1);
});

test("without rotation the kubeconfig is not written", async () => {
  const { load, written } = await signedIn({ rotates: false });
  const before = written();
  await tokenOf(load());
  expect(written()).toBe(before);
});

test("writing back keeps the file's mode and a link to it, and leaves no copy", async () => {
  const { at, load, written, expected } = await signedIn();
  chmodSync(at("config"), 0o600);
  symlinkSync(at("config"), at("link"));
  await tokenOf(load("link"));
  expect(written()).toBe(expected());
  expect(statSync(at("config")).mode & 0o777).toBe(0o600);
  expect(lstatSync(at("link")).isSymbolicLink()).toBe(true);
  expect(readdirSync(at()).sort()).toEqual(["config", "link"]);
});

test("the clients of one user spend a refresh token once", async () => {
  const { issuer, load } = await signedIn();
  const context = load();
  const tokens = [...(await Promise.all([tokenOf(context), tokenOf(context)])), await tokenOf(context)];
  expect([tokens, issuer.renewals]).toEqual([[issuer.id, issuer.id, issuer.id], 1]);
});

test("tokens that another program has renewed are taken from the file", async () => {
  const { issuer, load } = await signedIn();
  const ours = load();
  await tokenOf(load());
  expect([await tokenOf(ours), issuer.renewals]).toEqual([issuer.id, 1]);
});

test("a refused refresh asks for a new sign-in, and quotes nothing", async () => {
  const { issuer, load } = await signedIn();
  issuer.refresh = "revoked";
  expect(await failureOf(tokenOf(load()))).toMatchObject({
    message: "The OIDC token has expired and could not be renewed.",
    hint: "Sign in to the cluster again.",
  });
});
