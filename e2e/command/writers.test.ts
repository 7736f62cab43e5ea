/** Every file that the command writes is whole or untouched, on a full disk and with two writers. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import http from "node:http";
import path from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { encodeLinkData } from "@rolegraph/links";
import { expect, onTestFinished, test } from "vitest";
import { BIN, ENV, rolegraph, rolegraphJson, SCRATCH, spawnRolegraph } from "../support/command.ts";
import { inputPath, stateOfText } from "../support/inputs.ts";

const newFolder = () => mkdtempSync(path.join(SCRATCH, "writers-"));
const contentsOf = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(path.join(folder, name), "utf8")]));
const inShell = (script, args, cwd) =>
  spawn("sh", ["-c", script, "-", process.execPath, BIN, ...args.split(" ")], { cwd, env: ENV });
const onFullDisk = (args, cwd) => inShell('ulimit -f 1; exec "$@"', args, cwd);

async function ended(child) {
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "close"), text(child.stdout)]);
  return { status, stderr };
}

test.each([
  ["risks --demo --write-baseline accepted.json", true],
  ["snapshot --demo --into .", true],
  ["check --demo --init --policy policy.yaml", false],
])("on a full disk, %s fails and leaves the folder as it was", async (args, hasFile) => {
  const cwd = newFolder();
  if (hasFile) await rolegraph(args, { cwd });
  const before = contentsOf(cwd);
  expect(Object.keys(before)).toHaveLength(hasFile ? 1 : 0);
  expect(await ended(onFullDisk(args, cwd))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Cannot write"),
  });
  expect(contentsOf(cwd)).toEqual(before);
});

test("on a full disk, a short link is refused and no part of it is stored", async () => {
  const cwd = newFolder();
  const child = onFullDisk("serve --demo --no-token --no-open --port 0 --data-dir .", cwd);
  onTestFinished(() => void child.kill());
  const [line] = await once(createInterface(child.stdout), "line");
  const { snapshot } = (await stateOfText("")).policy;
  const url = new URL("/api/v1/links", /http:\S+/.exec(line)[0]);
  const response = await fetch(url, { method: "POST", body: encodeLinkData({ snapshot }) });
  expect(response.status).toBe(507);
  expect(readdirSync(cwd, { recursive: true, withFileTypes: true }).filter((each) => each.isFile())).toEqual([]);
});

test("on a full disk, the rotation of an OIDC token leaves the kubeconfig whole, and warns", async () => {
  const part = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const server = http.createServer((request, response) => {
    const claims = { iss: url, aud: "kubectl", sub: "ann", iat: 1, exp: 9e9 };
    const body = {
      "/.well-known/openid-configuration": { issuer: url, token_endpoint: `${url}/token` },
      "/token": {
        token_type: "bearer",
        access_token: "a",
        refresh_token: "second",
        id_token: `${part({ alg: "RS256" })}.${part(claims)}.c2ln`,
      },
    }[request.url];
    response.writeHead(body ? 200 : 403, { "content-type": "application/json" }).end(JSON.stringify(body ?? {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const [url, cwd] = [`http://127.0.0.1:${server.address().port}`, newFolder()];
  const config = `# ${"padding ".repeat(300)}
current-context: a
contexts: [{name: a, context: {cluster: a, user: a}}]
clusters: [{name: a, cluster: {server: "${url.replace("http", "https")}"}}]
users: [{name: a, user: {auth-provider: {name: oidc, config: {idp-issuer-url: "${url}", client-id: kubectl, refresh-token: first}}}}]
`;
  writeFileSync(path.join(cwd, "config"), config);
  const { stderr } = await ended(onFullDisk("roles --kubeconfig config", cwd));
  expect(stderr).toContain("The kubeconfig is as it was");
  expect(contentsOf(cwd)).toEqual({ config });
});

test("two writers at once keep each other's list, leave one whole snapshot, and start one policy file", async () => {
  const cwd = newFolder();
  const atOnce = async (...commands) =>
    (await Promise.all(commands.map((args) => spawnRolegraph(`${args} --demo`, { cwd })))).map(({ status }) => status);
  expect(await atOnce("risks --write-baseline a.json", "escalations --write-baseline a.json")).toEqual([0, 0]);
  expect(await atOnce("snapshot --into .", "snapshot --into .")).toEqual([0, 0]);
  expect((await atOnce("check --init --policy p.yaml", "check --init --policy p.yaml")).sort((a, b) => a - b)).toEqual([
    0, 2,
  ]);
  const files = contentsOf(cwd);
  expect(Object.keys(files).sort()).toEqual(["a.json", "demo.json", "p.yaml"]);
  const { risks, escalations } = JSON.parse(files["a.json"]);
  expect([risks, escalations, JSON.parse(files["demo.json"]).snapshot.roles].map(({ length }) => length)).not.toContain(
    0,
  );
});

test("--write-baseline drops an entry only when it has read everything and was asked about everything", async () => {
  const cwd = newFolder();
  const write = (name, content) => writeFileSync(path.join(cwd, name), content);
  const admin = (name) =>
    `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: ${name}}, roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: User, name: ${name}}]}`;
  const reasonsAfter = async (flags) => {
    await rolegraph(`risks -f ann.yaml -f bob.yaml --write-baseline a.json ${flags}`, { cwd });
    return JSON.parse(contentsOf(cwd)["a.json"]).risks.map(({ reason }) => reason);
  };
  for (const name of ["ann", "bob"]) write(`${name}.yaml`, admin(name));
  expect(await reasonsAfter("--reason first")).toEqual(["first", "first"]);
  expect(await reasonsAfter("--as ann")).toEqual(["first", "first"]);
  write("bob.yaml", admin("bob").slice(0, -9));
  expect(await reasonsAfter("--reason second")).toEqual(["first", "first"]);
  write("bob.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}");
  expect(await reasonsAfter("--reason third")).toEqual(["first"]);
});

test("a snapshot holds member lists only on request, and is then its owner's alone", async () => {
  const cwd = newFolder();
  const [args, file] = [`snapshot --demo --members ${inputPath("members/people.csv")}`, path.join(cwd, "demo.json")];
  await rolegraph(`${args} --into .`, { cwd });
  expect(readFileSync(file, "utf8")).not.toContain("zoë");
  expect((await rolegraphJson(`who-can get secrets -A -f ${file}`)).unread).toMatchObject([{ type: "members" }]);
  chmodSync(file, 0o644);
  await rolegraph(`${args} --with-members --into .`, { cwd });
  await ended(inShell('umask 022; "$@" > sent.json', `${args} --with-members`, cwd));
  for (const each of [file, path.join(cwd, "sent.json")])
    expect([readFileSync(each, "utf8").includes("zoë"), statSync(each).mode & 0o777]).toEqual([true, 0o600]);
});
