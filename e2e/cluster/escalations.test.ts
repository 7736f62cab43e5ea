/** Each step that a control plane can prove is really taken there, and its near miss is really refused. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { RBAC_GROUP, RBAC_GROUP as RBAC } from "@rolegraph/rbac";
import { expect, test } from "vitest";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { pathOf, until } from "../../scripts/control-plane.ts";
import { rolegraph, rolegraphJson, scratchFile } from "../support/command.ts";
import { manifestsOf } from "../support/objects.ts";
import { planeForFile } from "../support/plane.ts";

const plane = await planeForFile();
await plane.settle();
const source = ["--kubeconfig", plane.kubeconfig("explorer")];

test("an untouched cluster shows nothing outside the folded defaults", async () => {
  for (const command of ["lint", "risks", "escalations"])
    expect((await rolegraphJson([command, ...source])).items).toEqual([]);
});

/** A real token, since somebody who is impersonated cannot impersonate in turn. */
async function tokenFor(namespace, name, headers = {}) {
  const { body } = await plane.request(
    "POST",
    `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`,
    { spec: {} },
    headers,
  );
  return { authorization: `Bearer ${body.status?.token ?? "refused"}` };
}
async function account(namespace, name) {
  await plane.put([{ apiVersion: "v1", kind: "ServiceAccount", metadata: { name, namespace } }]);
  return tokenFor(namespace, name);
}
const write = (method, object, headers) =>
  plane.request(method, pathOf(manifestsOf([object])[0], method === "PUT"), manifestsOf([object])[0], headers);
const isAdmin = async (headers) => (await plane.request("GET", "/api/v1/secrets", undefined, headers)).status === 200;

const STEPS = {
  bind: async (name, own) => (await write("POST", binding(`${name}-won`, "cluster-admin", `team/${name}`), own), own),
  escalate: async (name, own) => (await write("PUT", role(name, [rule("*", "*", "*")]), own), own),
  "impersonate-users": (_, own) => ({ ...own, "impersonate-user": "boss" }),
  "impersonate-groups": (_, own) => ({ ...own, "impersonate-user": "nobody", "impersonate-group": "system:masters" }),
  "impersonate-accounts": (_, own) => ({ ...own, "impersonate-user": "system:serviceaccount:ops:root" }),
  "create-tokens": (_, own) => tokenFor("ops", "root", own),
};

test.each([
  [
    "bind",
    [rule("create", RBAC, "clusterrolebindings"), rule("bind", RBAC, "clusterroles")],
    [rule("create", RBAC, "clusterrolebindings"), rule("bind", RBAC, "clusterroles", "view")],
  ],
  ["escalate", [rule("update escalate", RBAC, "clusterroles")], [rule("update", RBAC, "clusterroles")]],
  [
    "impersonate-users",
    [rule("impersonate", "core", "users", "boss")],
    [rule("impersonate", "core", "users", "nobody")],
  ],
  [
    "impersonate-groups",
    [rule("impersonate", "core", "groups"), rule("impersonate", "core", "users", "nobody")],
    [rule("impersonate", "core", "groups")],
  ],
  [
    "impersonate-accounts",
    [rule("impersonate", "core", "serviceaccounts", "root")],
    [rule("impersonate", "core", "users", "system:serviceaccount:ops:root")],
  ],
  [
    "create-tokens",
    [rule("create", "core", "serviceaccounts/token", "root")],
    [rule("create", "core", "serviceaccounts/token", "other")],
  ],
])("%s", async (step, enough, nearly) => {
  await account("ops", "root");
  await plane.put(manifestsOf([binding("roots", "cluster-admin", "ops/root", "boss")]));
  for (const [name, rules, works] of [
    [step, enough, true],
    [`nearly-${step}`, nearly, false],
  ]) {
    await plane.put(manifestsOf([role(name, rules), binding(name, name, `team/${name}`)]));
    const own = await account("team", name);
    const { items } = await rolegraphJson([
      "escalations",
      "--as",
      `system:serviceaccount:team:${name}`,
      "--target",
      "cluster-admin",
      ...source,
    ]);
    expect(items[0]?.steps[0].rule).toBe(works ? step : undefined);
    expect(await isAdmin(own)).toBe(false);
    const after = await STEPS[step](name, own);
    if (works) await until("the new rights count", () => isAdmin(after));
    else expect(await isAdmin(after)).toBe(false);
  }
});

test("under the roles written from a real audit log, the same requests succeed and others do not", async () => {
  const as = { "impersonate-user": "worker" };
  const maps = "/api/v1/namespaces/team/configmaps";
  const work = async () =>
    [
      await plane.request("POST", maps, { metadata: { name: "state" } }, as),
      await plane.request("GET", `${maps}/state`, undefined, as),
      await plane.request("GET", `${maps}?watch=1&timeoutSeconds=1&fieldSelector=metadata.name=none`, undefined, as),
      await plane.request("DELETE", `${maps}/state`, undefined, as),
      await plane.request("GET", "/api/v1/nodes", undefined, as),
      await plane.request("GET", "/api/v1/namespaces/team", undefined, as),
      await plane.request("GET", "/metrics/slis", undefined, as),
    ].map(({ status }) => status < 300);
  await account("team", "any");
  await plane.put(manifestsOf([binding("worker", "cluster-admin", "worker")]));
  await until("the binding counts", () =>
    plane.allows({ user: "worker", nonResourceAttributes: { verb: "get", path: "/x" } }),
  );
  expect(await work()).not.toContain(false);
  await until("the log is written", () =>
    /ResponseComplete","requestURI":"\/metrics\/slis/.test(readFileSync(plane.auditLog, "utf8")),
  );

  const args = [
    "usage",
    "--audit-log",
    scratchFile("audit.gz", gzipSync(readFileSync(plane.auditLog))),
    "--as",
    "worker",
    ...source,
  ];
  const { requests, items } = await rolegraphJson(args);
  expect([requests, items.find(({ name }) => name === "configmaps").used]).toEqual([
    7,
    ["get", "watch", "create", "delete", "*"],
  ]);
  const { stdout } = await rolegraph([...args, "-o", "yaml"]);
  expect([
    plane.kubectl(["delete", "clusterrolebinding", "worker"]).status,
    plane.kubectl(["apply", "-f", "-"], stdout).status,
  ]).toEqual([0, 0]);
  expect(await work()).not.toContain(false);
  for (const url of [maps, `${maps}/other`, "/api/v1/namespaces/ops"])
    expect((await plane.request("GET", url, undefined, as)).status).toBe(403);
});

test("a workload that approves a certificate, impersonates and creates a binding still works with the role from usage", async () => {
  const [user, certificates] = [
    "system:serviceaccount:team:issuer",
    "/apis/certificates.k8s.io/v1/certificatesigningrequests",
  ];
  const own = role("issuer", [
    rule("update", "certificates.k8s.io", "certificatesigningrequests/approval"),
    rule("approve", "certificates.k8s.io", "signers", "example.com/*"),
    rule("impersonate", "core authentication.k8s.io", "users groups uids userextras/scopes"),
    rule("create bind", RBAC_GROUP, "roles rolebindings clusterroles"),
    rule("get delete", "core", "secrets pods"),
  ]);
  await account("team", "issuer");
  await plane.put(manifestsOf([own, binding("issuer", "issuer", "team/issuer")]));
  await until("the binding counts", () =>
    plane.allows({ user, resourceAttributes: { verb: "get", resource: "pods" } }),
  );
  const token = plane.kubectl(["create", "token", "issuer", "-n", "team"]).stdout.trim();
  const call = (method, url, body, headers = {}) =>
    plane.request(method, url, body, { authorization: `Bearer ${token}`, ...headers });

  async function work(name) {
    const spec = {
      request: execFileSync(
        "openssl",
        [
          ..."req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=guest -keyout".split(" "),
          plane.file("guest.key"),
        ],
        { stdio: "pipe" },
      ).toString("base64"),
      signerName: "example.com/issuer",
      usages: ["client auth"],
    };
    const { body } = await plane.request("POST", certificates, { metadata: { name }, spec });
    const [made, bound] = manifestsOf([
      role(`team/${name}`, [rule("get", "core", "pods")]),
      binding(`team/${name}`, "view", "guest"),
    ]);
    const asGuest = {
      "impersonate-user": "guest",
      "impersonate-group": ["visitors", "system:authenticated"],
      "impersonate-uid": "7",
      "impersonate-extra-scopes": "read",
    };
    const replies = [
      await call("PUT", `${certificates}/${name}/approval`, {
        ...body,
        status: { conditions: [{ type: "Approved", status: "True" }] },
      }),
      await call("POST", pathOf(made), made),
      await call("POST", pathOf(bound), bound),
      await call("GET", `/version?${name}`, undefined, asGuest),
    ];
    return replies.filter(({ status }) => status >= 300).map((reply) => reply.body.message);
  }

  expect(await work("first")).toEqual([]);
  await until("the log is written", () =>
    /ResponseComplete","requestURI":"\/version\?first/.test(readFileSync(plane.auditLog, "utf8")),
  );
  const { stdout, stderr } = await rolegraph([
    "usage",
    "--audit-log",
    plane.auditLog,
    "--as",
    user,
    ...source,
    "-o",
    "yaml",
  ]);
  expect(stderr).toMatch(/Kept cluster-wide: approve on signers[^]*Kept in team: bind on clusterroles/);
  const replayed = (...flags) =>
    rolegraph([
      "diff",
      "--delete",
      "clusterrolebinding/issuer",
      "--audit-log",
      plane.auditLog,
      "--fail-on",
      "break",
      ...source,
      ...flags,
    ]);
  expect(await replayed()).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/would be refused[^]*create rolebindings/),
  });
  expect((await replayed("--change", scratchFile("least.yaml", stdout))).status).not.toBe(1);
  plane.kubectl(["delete", "clusterrolebinding", "issuer"]);
  expect(plane.kubectl(["apply", "-f", "-"], stdout).status).toBe(0);
  expect(await work("second")).toEqual([]);
  expect([
    (await call("GET", "/api/v1/namespaces/team/secrets/x")).status,
    (await call("GET", "/version", undefined, { "impersonate-user": "root" })).status,
  ]).toEqual([403, 403]);
});

test("a person whose groups together give a step has a path, which the API server lets them take", async () => {
  const halves = { binders: rule("bind", RBAC, "clusterroles"), writers: rule("create", RBAC, "clusterrolebindings") };
  await plane.put(
    manifestsOf(
      Object.entries(halves).flatMap(([name, half]) => [role(name, [half]), binding(name, name, `Group ${name}`)]),
    ),
  );
  const members = ["--members", scratchFile("halves.csv", "user,group\nboth,binders\nboth,writers\nhalf,writers")];
  const isOurs = ({ subject }) => /^(both|half|binders|writers)$/.test(subject.name);
  const found = async (args) =>
    (await rolegraphJson([...args.split(" "), ...source, ...members])).items
      .filter(isOurs)
      .map(({ subject, steps }) => [subject.name, steps[0].rule]);
  expect(await found("escalations --target cluster-admin")).toEqual([["both", "bind"]]);
  expect(await found("who-can delete nodes --indirect")).toEqual([["both", "bind"]]);
  const bindAs = async (user, groups) =>
    (
      await write("POST", binding(`${user}-won`, "cluster-admin", user), {
        "impersonate-user": user,
        "impersonate-group": groups,
      })
    ).status;
  expect([await bindAs("half", ["writers"]), await bindAs("both", ["binders", "writers"])]).toEqual([403, 201]);
});
