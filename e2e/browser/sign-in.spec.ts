/** The pod of deploy/, with its own arguments: the real oauth2-proxy in front, and a real OIDC provider beside it. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import { expect } from "@playwright/test";
import Provider from "oidc-provider";
import { binding } from "../../packages/rbac/src/testing/build.ts";
import { freePort, until } from "../../scripts/control-plane.ts";
import { ensureSignInProxy } from "../../scripts/test-tools.ts";
import { go, sharedLink, test } from "../support/browser.ts";
import { scratchFile, serve } from "../support/command.ts";
import { send } from "../support/http.ts";
import { argumentsIn, renderKustomization } from "../support/installs.ts";
import { manifestsOf } from "../support/objects.ts";

const TOKEN = "a-token-for-prometheus";
const claimsOf = (name) => ({
  sub: name,
  email: `${name}@example.com`,
  email_verified: true,
  groups: name === "ann" ? ["bakers"] : [],
});

async function startProvider(callback) {
  const server = http.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");

  const url = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(url, {
    clients: [{ client_id: "rolegraph", client_secret: "client-secret", redirect_uris: [callback] }],
    claims: { email: ["email", "email_verified"], profile: ["groups"] },
    conformIdTokenClaims: false,
    features: { devInteractions: { enabled: false } },
    findAccount: (_, accountId) => ({ accountId, claims: () => claimsOf(accountId) }),
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
  });
  const handle = provider.callback();
  server.on("request", async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return handle(request, response);
    const accountId = new URL(request.url, url).searchParams.get("name");
    if (!accountId)
      return response.setHeader("content-type", "text/html").end('<form><input name="name" aria-label="Name"></form>');
    const grant = new provider.Grant({ accountId, clientId: "rolegraph" });
    grant.addOIDCScope("openid email profile");
    return provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });
  async function idTokenOf(name) {
    const token = new provider.IdToken(claimsOf(name), { client: await provider.Client.find("rolegraph") });
    return Object.assign(token, { scope: "openid email profile" }).issue({ use: "idtoken" });
  }
  return { url, idTokenOf, stop: () => server.close().closeAllConnections() };
}

test("a tenant signs in through oauth2-proxy, and lands on the shared link's view @cluster @sign-in", async ({
  page,
  plane,
}) => {
  await plane.put(
    manifestsOf([
      binding("bakery/bakers", "admin", "Group oidc:bakers"),
      binding("bakery/tasters", "view", "taster"),
      binding("mill/millers", "edit", "miller"),
    ]),
  );
  const port = await freePort();
  const home = `http://localhost:${port}/`;
  const provider = await startProvider(`${home}oauth2/callback`);
  const pod = argumentsIn(renderKustomization(), { ISSUER_URL: provider.url, PUBLIC_HOST: `localhost:${port}` });
  const own = pod.rolegraph.filter((arg) => !/^--(port|no-open|metrics)/.test(arg));
  const server = await serve([
    ...own,
    "--metrics-token-file",
    scratchFile("token", TOKEN),
    "--kubeconfig",
    plane.kubeconfig("explorer"),
  ]);
  const local = pod["oauth2-proxy"].map((arg) =>
    arg
      .replace("0.0.0.0:4180", `127.0.0.1:${port}`)
      .replace("http://127.0.0.1:7222/", server.url)
      .replace("https://", "http://"),
  );
  const env = {
    OAUTH2_PROXY_CLIENT_ID: "rolegraph",
    OAUTH2_PROXY_CLIENT_SECRET: "client-secret",
    OAUTH2_PROXY_COOKIE_SECRET: "c".repeat(32),
  };
  const proxy = spawn(ensureSignInProxy(), [...local, "--cookie-secure=false"], { env, stdio: "ignore" });
  const through = (route, headers) => send(`http://127.0.0.1:${port}/${route}`, { headers });
  try {
    await until("the pod is ready", async () => (await through("readyz").catch(() => ({}))).status === 200);

    await page.goto(`${home}#/who-can?context=test&verb=get&resource=pods&namespace=bakery`);
    await page.getByRole("button", { name: /^Sign in with/ }).click();
    await page.getByRole("textbox", { name: "Name" }).fill("ann");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("main").getByRole("link", { name: "oidc:bakers" }).first()).toBeVisible();
    expect(page.url()).toContain("#/who-can?");
    await expect(page.getByRole("main")).toContainText("You see what your own rights let you read");

    await page.goto(home);
    await expect(page.getByRole("link", { name: "My access" })).toHaveAttribute("aria-current", /./);
    await expect(page.getByRole("heading", { name: "In bakery" })).toBeVisible();
    expect(await sharedLink(page)).toContain("user=ann");
    await page.keyboard.press("Escape");
    for (const [name, value] of [
      ["Verb", "create"],
      ["Resource or URL", "quota"],
    ]) {
      await page.getByRole("combobox", { name, exact: true }).fill(value);
      await page.keyboard.press("Enter");
    }
    await expect(page.getByText("Not allowed.")).toBeVisible();
    await page.getByRole("button", { name: "The YAML to ask for" }).click();
    await expect(page.getByRole("main")).toContainText(
      /kind: Role[^]*resourcequotas[^]*kind: RoleBinding[^]*ann@example\.com/,
    );
    await go(page, "Subjects");
    await expect(page.getByRole("link", { name: "taster" })).toBeVisible();
    await expect(page.getByRole("link", { name: "miller" })).toHaveCount(0);

    // A client's own headers count for nothing: not without a sign-in, not with one, and not where none is needed.
    const forged = { "x-forwarded-email": "admin", "x-forwarded-groups": "system:masters" };
    const bearer = (token) => ({ ...forged, authorization: `Bearer ${token}` });
    const statuses = [
      through("api/v1/contexts", forged),
      through("metrics", forged),
      through("metrics", bearer(TOKEN)),
    ];
    expect((await Promise.all(statuses)).map(({ status }) => status)).toEqual([401, 401, 200]);
    expect((await through("api/v1/contexts", bearer(await provider.idTokenOf("bob")))).json().viewer).toEqual({
      user: "bob@example.com",
      groups: ["system:authenticated"],
    });
  } finally {
    proxy.kill();
    provider.stop();
    await server.stop();
  }
});
