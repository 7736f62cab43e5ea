import { chmodSync, lstatSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import http from "node:http";
import Provider from "oidc-provider";
import { expect, test, vi } from "vitest";
import { Connection } from "./connection.ts";
import { loadKubeconfig } from "./kubeconfig.ts";
import { failureOf, folderWith, holdClock, listen } from "./testing/fixtures.ts";

// The provider warns of its development settings.
vi.spyOn(console, "warn").mockImplementation(() => undefined);

/** A real provider, at which the user has signed in, and a kubeconfig whose ID token lasts `seconds`. */
async function signedIn({ seconds = -60, rotates = true, secretIn = "header" } = {}) {
  const server = http.createServer();
  const url = `http://${await listen(server)}`;
  const provider = new Provider(url, {
    clients: [
      {
        client_id: "kubectl",
        client_secret: "client-secret",
        grant_types: ["authorization_code", "refresh_token"],
        redirect_uris: [url],
      },
    ],
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    rotateRefreshToken: rotates,
    ttl: { AccessToken: 3600, IdToken: 3600, RefreshToken: 86_400, Grant: 86_400 },
  });
  const handle = provider.callback();
  server.on("request", (request, response) => {
    const isMisplaced = request.method === "POST" && "authorization" in request.headers !== (secretIn === "header");
    return isMisplaced ? response.writeHead(401).end() : handle(request, response);
  });

  const [client, scope] = [await provider.Client.find("kubectl"), "openid offline_access"];
  const grant = new provider.Grant({ accountId: "ann", clientId: "kubectl" });
  grant.addOIDCScope(scope);
  const issuer = {
    refresh: await new provider.RefreshToken({ accountId: "ann", client, scope, grantId: await grant.save() }).save(),
    id: `head.${Buffer.from(JSON.stringify({ exp: Math.floor(Date.now() / 1000) + seconds })).toString("base64url")}.sign`,
    renewals: 0,
    revoke: () => grant.destroy(),
  };
  provider.on("grant.success", ({ body }) =>
    Object.assign(issuer, { id: body.id_token, refresh: body.refresh_token, renewals: issuer.renewals + 1 }),
  );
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

test("writing back waits for kubectl's lock, and keeps what kubectl wrote", async () => {
  const { issuer, at, load, written, expected } = await signedIn();
  writeFileSync(at("config.lock"), "");
  const before = written();
  const token = tokenOf(load());
  await vi.waitUntil(() => issuer.renewals === 1, 10_000);
  writeFileSync(at("config"), `${before}current-context: a\n`);
  rmSync(at("config.lock"));
  await token;
  expect(written()).toBe(`${expected()}current-context: a\n`);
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
  await issuer.revoke();
  expect(await failureOf(tokenOf(load()))).toMatchObject({
    message: "The OIDC token has expired and could not be renewed.",
    hint: "Sign in to the cluster again.",
  });
});
