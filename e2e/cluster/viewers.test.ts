/** One server for many viewers. Every name that somebody must not learn starts with `zz`. */
import { readFileSync } from "node:fs";
import { ALL_TYPES } from "@rolegraph/cluster";
import { encodeLinkData } from "@rolegraph/links";
import { parseSnapshotFile } from "@rolegraph/manifests";
import { ask } from "@rolegraph/questions";
import { signedIn } from "@rolegraph/rbac";
import { buildState } from "@rolegraph/sources";
import { afterAll, expect, test } from "vitest";
import { aggregated, binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { inParallel, pathOf, until } from "../../scripts/control-plane.ts";
import { requestsOfRolegraph } from "../support/audit-check.ts";
import { callsAbout } from "../support/calls.ts";
import { policyText } from "../support/checks.ts";
import { rolegraph, scratchFile, serve } from "../support/command.ts";
import { queryOf, send } from "../support/http.ts";
import { manifestsOf, reviewOf } from "../support/objects.ts";
import { validatorOf } from "../support/openapi.ts";
import { planeForFile } from "../support/plane.ts";

const plane = await planeForFile();
const listing = (types, verbs = "list") => types.map(({ group, resource }) => rule(verbs, group || "core", resource));
const REVIEWER = binding("zzserver-reviews", "zzserver-reviews", "limited");
const core = (kind, namespace, name, rest) => ({ apiVersion: "v1", kind, metadata: { namespace, name }, ...rest });
const pod = (namespace, name, serviceAccountName) =>
  core("Pod", namespace, name, { spec: { serviceAccountName, containers: [{ name: "main", image: "main" }] } });

const SCENE = [
  ...manifestsOf([
    role("zzserver", listing(ALL_TYPES, "list watch")),
    role("zzserver-reviews", [rule("create", "authorization.k8s.io", "subjectaccessreviews")]),
    binding("zzserver", "zzserver", "limited"),
    REVIEWER,
    role("zzfeeder", [rule("get", "example.com", "crates")], {
      labels: { "rbac.authorization.k8s.io/aggregate-to-edit": "true", zzlabel: "x" },
    }),
    aggregated("zzaggregate", { zzlabel: "x" }),
    role("zznodes", [rule("list", "core", "nodes")]),
    role("zzrbac", listing(ALL_TYPES.slice(0, 1))),
    role("zzshop/zzconfig", [rule("get", "core", "secrets", "zzdatabase")]),
    role("zzdepot/zzexec", [rule("create", "core", "pods/exec")]),
    binding("zzroot", "cluster-admin", "zzdepot/zzrobot", "boss"),
    binding("zznodes-binding", "zznodes", "Group shoppers", "zzstranger"),
    binding("zzrbac-binding", "zzrbac", "reader"),
    binding("zzshop/zzowner", "admin", "owner"),
    binding("zzshop/zzdevelopers", "edit", "Group shoppers", "Group zzcontractors"),
    binding("zzshop/zzconfig-binding", "zzshop/zzconfig", "zzshop/zzweb"),
    binding("zzdepot/zzexec-binding", "zzdepot/zzexec", "zzshop/zzweb", "zzneighbour"),
  ]),
  core("ServiceAccount", "zzshop", "zzweb"),
  core("ServiceAccount", "zzdepot", "zzrobot"),
];
const PODS = [pod("zzshop", "zzfront", "zzweb"), pod("zzdepot", "zzcrane", "zzrobot")];
await plane.put(SCENE);
await plane.put(PODS);
await plane.settle();

/** `holds` has the names in the viewer's own rules, and the namespaces where they hold them. */
const VIEWERS = {
  owner: { groups: [], holds: ["zzshop"] },
  developer: { groups: ["shoppers"], holds: ["zzshop"] },
  reader: { groups: [], holds: [] },
  nobody: { groups: ["elsewhere"], holds: [] },
};
const TOKEN = "a-token-for-prometheus";
const config = JSON.parse(readFileSync(plane.kubeconfig("limited", "test", "zzhome"), "utf8"));
config.contexts.push({ ...config.contexts[0], name: "twin" });
const FLAGS = [
  ...[
    "--kubeconfig",
    plane.write("two.kubeconfig", JSON.stringify(config)),
    "--members",
    scratchFile("viewers.csv", "user,group\nzzmember,shoppers\n"),
  ],
  ...["--auth-proxy", "--user-header", "X-User", "--group-header", "X-Groups"],
];
const server = await serve([
  ...[
    ...FLAGS,
    "--history",
    "--data-dir",
    plane.file("data"),
    "--metrics-token-file",
    scratchFile("metrics-token", TOKEN),
  ],
  ...[
    "--policy",
    scratchFile(
      "viewers-policy.yaml",
      policyText({ can: { verbs: "list", resources: "nodes" }, never: ["User/zzstranger"] }),
    ),
  ],
]);
afterAll(server.stop);

const headersOf = (user) => ({ "x-user": user, "x-groups": (VIEWERS[user]?.groups ?? []).join(",") });
const identityOf = (user) => signedIn(user, VIEWERS[user]?.groups);
async function call(user, route, { url = server.url, ...init } = {}) {
  const response = await fetch(`${url}api/v1/${route}`, { ...init, headers: { ...headersOf(user), ...init.headers } });
  const text = await response.text();
  return { status: response.status, text, json: JSON.parse(text) };
}
const get = async (user, route) => (await call(user, `contexts/test/${route}`)).json;
const namesIn = (value) =>
  new Set((typeof value === "string" ? value : JSON.stringify(value)).match(/zz[a-z-]*[a-z]/g));
const metrics = async () =>
  (await send(`${server.url}metrics`, { headers: { authorization: `Bearer ${TOKEN}` } })).text;

/** By the API server's word: all names in the objects that the viewer may list. */
async function mayLearn(user, objects) {
  const readable = await inParallel(objects, async (object) => {
    const { group, resource } = ALL_TYPES.find(({ kind }) => kind === object.kind);
    return (await plane.allows(
      reviewOf(identityOf(user), { verb: "list", group, resource, namespace: object.metadata.namespace }),
    ))
      ? object
      : {};
  });
  return new Set([...namesIn(readable), ...VIEWERS[user].holds]);
}

async function eventsOf(user) {
  const abort = new AbortController();
  const { body } = await fetch(`${server.url}api/v1/contexts/test/events`, {
    headers: headersOf(user),
    signal: abort.signal,
  });
  let text = "";
  body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (chunk) => void (text += chunk) }))
    .catch(() => undefined);
  const events = () => [...text.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data));
  await until("the first event has come", () => events().length > 0);
  return { events, close: () => abort.abort() };
}

const whole = await buildState({ base: parseSnapshotFile(await get("boss", "snapshot")) });
const CALLS = callsAbout(whole, ["zzshop", "zzdepot"]).filter(
  ([name], index, all) => name !== all[index - 1]?.[0] || index % (name === "can-i" ? 17 : 7) === 0,
);
const ROUTES = [
  ...CALLS.map(([name, params]) => `contexts/test/${name}?${queryOf(params)}`),
  ...[
    "search?q=zz",
    "complete?field=user&q=zz",
    "roles?role=zznode",
    "namespace?namespace=zzdepo",
    "subject?user=zzstrange",
    "subject?group=shoppers",
  ].map((route) => `contexts/test/${route}`),
];

const LATER = manifestsOf([
  role("zzdepot/zzlate", [rule("get", "core", "secrets", "zzvault")]),
  binding("zzdepot/zzlate-binding", "zzdepot/zzlate", "zznewcomer"),
  binding("zzlate-root", "cluster-admin", "zznewcomer"),
]);

test("a change that a viewer may not read changes nothing for them: no event, answer, count or error", async () => {
  const answers = (user, url) =>
    inParallel(
      ROUTES,
      async (route) => `${route} ${(await call(user, route, { url })).text.replace(/"revision":"[\w-]+"/, "")}`,
    );
  const users = ["owner", "developer"];
  const [before, streams] = [
    await Promise.all(users.map((user) => answers(user))),
    await Promise.all([...users, "boss"].map(eventsOf)),
  ];
  await plane.put(LATER);
  await until(
    "the administrator sees it",
    async () => (await get("boss", "search?q=zzlate")).items.length === 3 && streams[2].events().length > 1,
  );
  // A server that never saw the earlier state has nothing cached that could make this pass.
  const fresh = await serve(FLAGS);
  const after = await Promise.all(users.map((user) => answers(user, fresh.url))).finally(fresh.stop);
  expect(after).toEqual(before);
  expect(streams.slice(0, 2).map(({ events }) => events().length)).toEqual([1, 1]);

  await plane.put(manifestsOf([binding("zzshop/zzguests", "admin", "zzguest")]));
  await until("the owner is told", () => streams[0].events().length > 1);
  expect(streams[1].events()).toHaveLength(1);
  for (const { close } of streams) close();
});

test.each(Object.keys(VIEWERS))("no route names an object that %s may not read", async (user) => {
  const at = new Date().toISOString();
  const once = [...new Map(CALLS).entries()];
  const change = JSON.stringify(manifestsOf([binding("mine", "edit", "ann")])[0]);
  const requests = [
    ...[...ROUTES, "contexts", "contexts/absent/summary", "contexts/twin/snapshot?once"].map((route) => [route]),
    ...[
      "snapshot",
      `snapshot?at=${at}`,
      "me",
      "history",
      "timeline",
      "history?user=zzmember",
      `review?${queryOf({ user, verb: "list", resource: "nodes", group: VIEWERS[user].groups })}`,
      "review?user=boss&verb=get&resource=pods",
    ].map((route) => [`contexts/test/${route}`]),
    ...once.map(([name, params]) => [`contexts/test/${name}?${queryOf({ ...params, at })}`]),
    ...["summary", "subjects", "search?q=zz", "profile", "who-can?verb=list&resource=nodes"].map((route) => [
      `fleet/${route}`,
    ]),
    ...once.map(([name, params]) => [
      `contexts/test/${name}`,
      { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify({ ...params, change }) },
    ]),
  ];
  const allowed = await mayLearn(user, [
    ...SCENE,
    ...PODS,
    ...LATER,
    ...manifestsOf([binding("zzshop/zzguests", "admin", "zzguest")]),
  ]);
  const seen = new Set();
  const leaks = await inParallel(requests, async ([route, init]) => {
    const { status, text } = await call(user, route, init);
    // The names of the roles that derive, explain and can-apply write are made from the caller's own words.
    const asked = namesIn([route, init]);
    const names = [...namesIn(text.replace(/(-without-secrets|-access|-installer)[\w-]*/g, ""))].filter(
      (name) => !asked.has(name),
    );
    for (const name of names) seen.add(name);
    const stray = names.filter((name) => !allowed.has(name));
    return stray.length > 0 || status >= 500 ? `${route}: ${status} ${stray.join(" ")}` : [];
  });
  expect(leaks.flat()).toEqual([]);
  expect([...seen].sort()).toEqual([...allowed].sort());
});

test.each(Object.keys(VIEWERS))("%s knows their own access for certain, as the API server decides it", async (user) => {
  const requests = [undefined, "zzshop", "zzdepot"].flatMap((namespace) =>
    [
      ["get", "", "secrets"],
      ["create", "apps", "deployments"],
      ["get", "example.com", "crates"],
      ["list", "rbac.authorization.k8s.io", "rolebindings"],
    ].map(([verb, group, resource]) => ({ verb, group, resource, namespace })),
  );
  const exported = await buildState({ base: parseSnapshotFile(await get(user, "snapshot")) });
  for (const request of [...requests, { verb: "list", group: "", resource: "nodes" }]) {
    const params = {
      user,
      verb: request.verb,
      resource: request.resource,
      apiGroup: request.group,
      namespace: request.namespace,
    };
    const verdict = (await plane.allows(reviewOf(identityOf(user), request))) ? "yes" : "no";
    expect(await get(user, `proof?${queryOf(params)}`)).toMatchObject({ verdict, partial: false });
    expect(ask(exported, "proof", params).verdict).toBe(verdict);
  }
  expect(await get(user, "can-i?user=zzstranger&verb=list&resource=nodes")).toMatchObject({
    verdict: "unknown",
    partial: true,
  });
  expect(await get(user, "me")).toEqual(identityOf(user));
});

test("a change that binds an unread role is unknown, and a write that is barred is refused", async () => {
  const body = JSON.stringify(manifestsOf([binding("zzshop/new", "view", "ann")])[0]);
  const post = async (user, route) => (await call(user, `contexts/test/${route}`, { method: "POST", body })).json;
  expect(await post("owner", "can-apply?user=owner")).toMatchObject({
    verdict: "unknown",
    items: [{ reasons: [expect.stringContaining("could not be read")], missing: [] }],
  });
  expect((await post("developer", "can-apply?user=developer")).verdict).toBe("no");
  expect((await post("owner", "diff")).sentence).toContain("binds ClusterRole view, whose rules could not be read");
});

test("no repair tells a viewer to edit what only stands in for a role", async () => {
  const { items } = await get("developer", "risks");
  expect([items.length > 0, items.filter(({ repair }) => /rule \d/.test(repair))]).toEqual([true, []]);
});

test("what stands in for hidden defaults is no finding and no risk", async () => {
  for (const question of ["lint", "risks", "escalations"])
    expect(await get("nobody", question)).toMatchObject({ items: [], partial: true });
});

test("viewers with the same rights have one view, and one who may read everything has the server's own", async () => {
  const revision = async (user, groups) =>
    (await call(user, "contexts/test/summary", { headers: { "x-groups": groups } })).json.revision;
  expect(await revision("colleague", "shoppers, unbound")).toBe(await revision("developer", "shoppers"));
  expect(await revision("owner", "")).not.toBe(await revision("developer", "shoppers"));
  expect(await revision("root", "system:masters")).toBe(await revision("boss", ""));
  expect(await get("boss", "summary")).toMatchObject({ partial: false, members: { users: 1 } });
});

test("the history holds what a viewer may read", async () => {
  const objects = async (user) => (await get(user, "timeline")).items.map(({ object }) => object.name).sort();
  await until("all is recorded", async () => (await objects("boss")).includes("zzguests"));
  expect(await objects("boss")).toContain("zzlate-root");
  expect([await objects("owner"), await objects("developer")]).toEqual([["zzguests"], []]);
  expect((await get("developer", "timeline")).partial).toBe(true);
});

test("a short link opens for its sender and for those who may read all of it", async () => {
  const share = async (user) =>
    (
      await call(user, "links", {
        method: "POST",
        body: encodeLinkData(parseSnapshotFile(await get(user, "snapshot"))),
      })
    ).json.id;
  const statuses = (id) =>
    Promise.all(["boss", "owner", "developer", "nobody"].map(async (user) => (await call(user, `links/${id}`)).status));
  expect(await statuses(await share("boss"))).toEqual([200, 403, 403, 403]);
  expect(await statuses(await share("owner"))).toEqual([200, 200, 403, 403]);
  const id = await share("developer");
  expect((await call("colleague", `links/${id}`, { headers: { "x-groups": "shoppers" } })).status).toBe(200);
  const pasted = encodeLinkData({ snapshot: { ...whole.file.snapshot, bindings: [] } });
  expect(await statuses((await call("nobody", "links", { method: "POST", body: pasted })).json.id)).toEqual([
    200, 403, 403, 200,
  ]);
});

test("a request that names no user, or two, is refused, and only the probes need none", async () => {
  for (const route of [
    "",
    "metrics",
    "api/v1/contexts",
    "api/v1/openapi.json",
    "api/v1/contexts/test/events",
    "api/v1/fleet/summary",
  ])
    for (const headers of [{}, { "x-user": "" }, { "x-groups": "system:masters" }, { "x-user": ["boss", "nobody"] }])
      expect((await send(server.url + route, { headers })).status).toBe(401);
  expect((await send(`${server.url}readyz`, { headers: { host: "10.0.0.7:4180" } })).status).toBe(200);
  const user = Buffer.from("zoë").toString("latin1");
  expect((await call(user, "contexts")).json.viewer.user).toBe("zoë");
});

test("the log tells who asked what, and holds no pasted text", async () => {
  await get("developer", "explain?text=hunter2&namespace=logged");
  await until("it is logged", () => server.log().includes("logged"));
  const line = JSON.parse(
    server
      .log()
      .split("\n")
      .find((each) => each.includes("logged")),
  );
  expect(line).toMatchObject({
    user: "developer",
    groups: ["shoppers", "system:authenticated"],
    path: "/api/v1/contexts/test/explain",
    query: { namespace: "logged" },
    status: 200,
  });
  expect(server.log()).not.toContain("hunter2");
});

test("the answers of a cluster's own routes are as OpenAPI describes them", async () => {
  const differences = validatorOf((await call("owner", "openapi.json")).json);
  for (const user of ["boss", "owner"]) {
    for (const route of [
      "me",
      "snapshot",
      "history",
      "timeline",
      "summary",
      `review?user=${user}&verb=get&resource=pods`,
      `roles?at=${new Date().toISOString()}`,
    ])
      expect(
        differences(`/api/v1/contexts/{context}/${route.split("?")[0]}`, "get", 200, await get(user, route)),
      ).toEqual([]);
    expect(differences("/api/v1/contexts", "get", 200, (await call(user, "contexts")).json)).toEqual([]);
    expect(differences("/api/v1/fleet/{question}", "get", 200, (await call(user, "fleet/subjects")).json)).toEqual([]);
  }
});

test("the metrics are closed to tenants", async () => {
  const statusFor = async (headers) => (await send(`${server.url}metrics`, { headers })).status;
  expect(
    await Promise.all([headersOf("owner"), headersOf("boss"), { authorization: "Bearer wrong" }].map(statusFor)),
  ).toEqual([403, 200, 401]);
  expect((await send(`${server.url}api/v1/contexts`, { headers: { authorization: `Bearer ${TOKEN}` } })).status).toBe(
    401,
  );
  const text = await metrics();
  for (const line of [
    'context_stale_seconds{context="test"} 0',
    'checks_failed{context="test"} 1',
    'check_violations{context="test",check="c0"} 1',
    'answer_duration_seconds_count{question="who-can",code="200"}',
  ])
    expect(text).toContain(`rolegraph_${line}`);
  expect([...namesIn(text)]).toEqual([]);
});

test("a revoked right ends, and a new one begins", async () => {
  const [owner] = manifestsOf([binding("zzshop/zzowner", "admin", "owner")]);
  const sees = async () => (await call("owner", "contexts/test/search?q=zzconfig")).text.includes("zzconfig");
  const receiptOf = async (route) =>
    (await send(`${server.url}api/v1/contexts/${route}`, { headers: headersOf("owner") })).headers[
      "rolegraph-receipts"
    ];
  const receipts = [await receiptOf("test/timeline"), await receiptOf("twin/snapshot?once=true")];
  const current = () =>
    Promise.all(receipts.map(async (each) => (await call("owner", `rights?receipts=${each}`)).json.isCurrent));
  expect([await sees(), await current()]).toEqual([true, [true, true]]);
  await plane.request("DELETE", pathOf(owner, true));
  await until("no receipt holds", async () => !(await current()).includes(true));
  await until("the right has ended", async () => !(await sees()));
  await plane.put([owner]);
  await until("the right has begun", sees);
});

test("a review that fails denies, even an administrator", async () => {
  expect(
    requestsOfRolegraph(plane).filter(
      ({ impersonatedUser, responseStatus }) => impersonatedUser ?? responseStatus?.code === 403,
    ),
  ).toEqual([]);
  const [reviewer] = manifestsOf([REVIEWER]);
  await plane.request("DELETE", pathOf(reviewer, true));
  await until(
    "the API server refuses reviews",
    async () =>
      !(await plane.allows(
        reviewOf(
          { user: "limited" },
          { verb: "create", group: "authorization.k8s.io", resource: "subjectaccessreviews" },
        ),
      )),
  );
  const { text, json } = await call("admin", "contexts/test/snapshot", { headers: { "x-groups": "system:masters" } });
  expect([...namesIn(text)]).toEqual([]);
  expect(json.snapshot.gaps[0].reason).toMatch(/could not be asked/);
  expect(server.log()).toContain("could not be reviewed");
  expect(await metrics()).toMatch(/viewer_reviews_total\{context="test",outcome="failed"\} [1-9]/);
  await plane.put([reviewer]);
});

test("while the cluster is away a tenant learns no more than that, and the metrics tell it", async () => {
  await plane.killApiServer();
  await until("the data is stale", async () => (await get("nobody", "summary")).stale !== undefined);
  for (const route of ["contexts/test/summary", "fleet/summary", "contexts/twin/summary"])
    expect((await call("nobody", route)).text).not.toMatch(/127\.0\.0\.1|zz/);
  expect(await metrics()).toMatch(/context_up\{context="test"\} 0[^]*context_stale_seconds\{context="test"\} (?!0\n)/);
  await plane.startApiServer();
  await until("a watch has reconnected", async () =>
    /watch_reconnects_total\{context="test"\} [1-9]/.test(await metrics()),
  );
});

test.each([
  ["--user-header X-User", "add --auth-proxy"],
  ["--auth-proxy --group-header X-Groups", "Add --user-header"],
  ["--auth-proxy --user-header X-User --demo", "needs a live cluster"],
  ["--auth-proxy --user-header X-User", "needs a live cluster"],
])("serve %s is refused", async (flags, message) => {
  expect(await rolegraph(`serve --no-open --port 0 ${flags}`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});
