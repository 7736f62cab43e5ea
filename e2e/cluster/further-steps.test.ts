/** Steps over Secrets, nodes and two identities, taken on a real control plane; and operators as a cluster shows them. */
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { allowed, bound, deployment, guarded, object } from "../../packages/audit/src/testing/operators.ts";
import { until } from "../../scripts/control-plane.ts";
import { ensureFlux } from "../../scripts/test-tools.ts";
import { rolegraph, rolegraphJson } from "../support/command.ts";
import { planeForFile } from "../support/plane.ts";

const RBAC = "rbac.authorization.k8s.io";
const plane = await planeForFile();
await plane.killApiServer();
await plane.startApiServer({
  "authorization-mode": "Node,RBAC",
  "enable-admission-plugins": "NodeRestriction",
  "allow-privileged": "true",
});
await plane.settle();
const source = ["--kubeconfig", plane.kubeconfig("explorer")];

function apply(...objects) {
  const { status, stderr } = plane.kubectl(
    ["apply", "--server-side", "-f", "-"],
    objects
      .flat()
      .map((each) => (typeof each === "string" ? each : JSON.stringify(each)))
      .join("\n---\n")
      .replace(/^/, "---\n"),
  );
  expect([status, status === 0 ? "" : stderr]).toEqual([0, ""]);
}
const namespace = (name) => object("v1", "Namespace", name);
const account = (id) => object("v1", "ServiceAccount", id);
const as = (user, ...groups) => ({
  "impersonate-user": user,
  "impersonate-group": [...groups, "system:authenticated"],
});
const patch = (url, body, headers) =>
  plane.request("PATCH", url, body, { ...headers, "content-type": "application/merge-patch+json" });
const counts = (user, resourceAttributes) =>
  until("the binding counts", () => plane.allows({ user, resourceAttributes }));
const isAdmin = async (headers) => (await plane.request("GET", "/api/v1/secrets", undefined, headers)).status === 200;
const actionsOf = async (user, target = "cluster-admin") =>
  (await rolegraphJson(["escalations", "--as", user, "--target", target, ...source])).items[0]?.steps.map(
    ({ action }) => action,
  );

apply(namespace("ops"), namespace("open"), guarded("team"), object("v1", "Node", "n1"));
apply(account("ops/root"), account("open/default"), account("team/default"), bound("ops/root", "cluster-admin"));

test("the answer to an empty patch holds the Secret", async () => {
  apply(
    object("v1", "Secret", "team/key", { stringData: { key: "value" } }),
    allowed("patcher", "patch", "secrets", "team"),
  );
  await counts("patcher", { verb: "patch", resource: "secrets", namespace: "team" });
  const url = "/api/v1/namespaces/team/secrets/key";
  expect((await plane.request("GET", url, undefined, as("patcher"))).status).toBe(403);
  expect((await patch(url, {}, as("patcher"))).body.data).toEqual({ key: btoa("value") });
  const { items } = await rolegraphJson(["who-can", "get", "secrets", "-n", "team", "--indirect", ...source]);
  expect(items.find(({ subject }) => subject.name === "patcher").steps).toMatchObject([{ rule: "read-secrets" }]);
});

test("a node's status takes the labels and the capacity by which pods are placed", async () => {
  apply(allowed("agent", "patch", "nodes/status"));
  await counts("agent", { verb: "patch", resource: "nodes", subresource: "status" });
  const { body } = await patch(
    "/api/v1/nodes/n1/status",
    { metadata: { labels: { pool: "vault" } }, status: { capacity: { cpu: "999" } } },
    as("agent"),
  );
  expect([body.metadata.labels.pool, body.status.capacity.cpu]).toEqual(["vault", "999"]);
  expect(await actionsOf("agent", "traffic")).toEqual(["redirect traffic or pods"]);
});

test("one identity binds its half to another, which then has the whole", async () => {
  const writer = "system:serviceaccount:team:writer";
  const writing = allowed("team/writer", "create", `clusterrolebindings.${RBAC}`);
  apply(
    account("team/writer"),
    writing,
    allowed("ann", "bind", `clusterroles.${RBAC}`),
    allowed("ann", "create", "serviceaccounts/token", "team", ["writer"]),
  );
  await counts("ann", {
    verb: "create",
    resource: "serviceaccounts",
    subresource: "token",
    name: "writer",
    namespace: "team",
  });
  await counts(writer, { verb: "create", group: RBAC, resource: "clusterrolebindings" });
  expect((await actionsOf("ann"))[1]).toMatch(/^join the rights of User ann and ServiceAccount team\/writer/);
  expect(await actionsOf(writer)).toBeUndefined();

  const { body } = await plane.request(
    "POST",
    "/api/v1/namespaces/team/serviceaccounts/writer/token",
    { spec: {} },
    as("ann"),
  );
  const own = { authorization: `Bearer ${body.status.token}` };
  const create = async (role, headers) =>
    (await plane.request("POST", `/apis/${RBAC}/v1/clusterrolebindings`, bound("ann", role), headers)).status;
  expect([
    await create("cluster-admin", as("ann")),
    await create("cluster-admin", own),
    await create(writing[0].metadata.name, own),
  ]).toEqual([403, 403, 201]);
  await until("ann has both halves", async () => (await create("cluster-admin", as("ann"))) === 201);
  await until("ann is an administrator", () => isAdmin(as("ann")));
});

test("a privileged pod chooses its node, and the node gets the tokens of its pods", async () => {
  const pod = (id, spec) =>
    object("v1", "Pod", id, { spec: { nodeName: "n1", containers: [{ name: "main", image: "app" }], ...spec } });
  apply(pod("ops/root", { serviceAccountName: "root" }), bound("free", "edit", "open"), bound("held", "edit", "team"));
  await counts("held", { verb: "create", resource: "pods", namespace: "team" });
  const run = async (user, where) =>
    (
      await plane.request(
        "POST",
        `/api/v1/namespaces/${where}/pods`,
        pod(`${where}/out`, {
          hostPID: true,
          containers: [{ name: "main", image: "app", securityContext: { privileged: true } }],
        }),
        as(user),
      )
    ).status;
  expect([await run("free", "open"), await run("held", "team")]).toEqual([201, 403]);
  expect([await actionsOf("free"), await actionsOf("held")]).toEqual([
    ["run a privileged pod", "take what a pod on the node has", "do anything"],
    undefined,
  ]);

  const { uid } = (await plane.request("GET", "/api/v1/namespaces/ops/pods/root")).body.metadata;
  const tokenOn = (node) =>
    plane.request(
      "POST",
      "/api/v1/namespaces/ops/serviceaccounts/root/token",
      { spec: { boundObjectRef: { apiVersion: "v1", kind: "Pod", name: "root", uid } } },
      as(`system:node:${node}`, "system:nodes"),
    );
  expect((await tokenOn("n2")).status).toBe(403);
  expect(await isAdmin({ authorization: `Bearer ${(await tokenOn("n1")).body.status.token}` })).toBe(true);
});

test("what flux install writes gives the cluster to a tenant, until both controllers are locked down", async () => {
  const manifests = execFileSync(
    ensureFlux(),
    [
      "install",
      "--export",
      "--network-policy=false",
      "--components=source-controller,kustomize-controller,helm-controller",
    ],
    { encoding: "utf8", maxBuffer: 1 << 26 },
  );
  apply(manifests);
  await counts("held", {
    verb: "create",
    group: "kustomize.toolkit.fluxcd.io",
    resource: "kustomizations",
    namespace: "team",
  });
  const lock = (name) =>
    plane.kubectl([
      "patch",
      "deployment",
      name,
      "-n",
      "flux-system",
      "--type=json",
      "-p",
      JSON.stringify([
        { op: "add", path: "/spec/template/spec/containers/0/args/-", value: "--default-service-account=default" },
      ]),
    ]);
  await until("Flux's resources are served", async () => (await actionsOf("held")) !== undefined);
  expect(await actionsOf("held")).toEqual(["have Flux's kustomize-controller apply anything", "do anything"]);
  lock("kustomize-controller");
  expect((await actionsOf("held"))[0]).toBe("have Flux's helm-controller apply anything");
  lock("helm-controller");
  expect(await actionsOf("held")).toBeUndefined();
});

test("AppProjects are listed, and are a gap for whoever may not list them", async () => {
  const definition = (kind, plural) =>
    object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `${plural}.argoproj.io`, {
      spec: {
        group: "argoproj.io",
        scope: "Namespaced",
        names: { kind, plural },
        versions: [
          {
            name: "v1alpha1",
            served: true,
            storage: true,
            schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
          },
        ],
      },
    });
  const controller = deployment(
    "ops/root",
    "argoproj/argocd",
    "argocd-application-controller --application-namespaces=*",
  );
  Object.assign(controller.spec, { selector: { matchLabels: { a: "b" } } }).template.metadata = { labels: { a: "b" } };
  apply(
    definition("Application", "applications"),
    definition("AppProject", "appprojects"),
    controller,
    allowed("dev", "create", "applications.argoproj.io", "team"),
  );
  await until("they are served", () => plane.kubectl(["get", "appprojects,applications"]).status === 0);
  expect(await actionsOf("dev")).toBeUndefined();
  apply(object("argoproj.io/v1alpha1", "AppProject", "ops/teams", { spec: { sourceNamespaces: ["team"] } }));
  expect((await actionsOf("dev"))[0]).toBe("have Argo CD apply anything");

  const lists =
    "namespaces serviceaccounts pods replicationcontrollers *.apps *.batch customresourcedefinitions.apiextensions.k8s.io";
  const [role, binding] = allowed("limited", "list", `${lists} *.${RBAC}`);
  apply(
    { ...role, metadata: { name: "lister" } },
    { ...binding, metadata: { name: "lister" }, roleRef: { kind: "ClusterRole", name: "lister" } },
  );
  await counts("limited", { verb: "list", resource: "pods" });
  const limited = ["--kubeconfig", plane.kubeconfig("limited")];
  expect((await rolegraphJson(["escalations", ...limited])).unread).toMatchObject([
    { type: "operator", resource: "appprojects" },
  ]);
  expect((await rolegraph(["who-can", "get", "pods", ...limited])).status).toBe(0);
});
