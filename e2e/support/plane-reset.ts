/** Puts a control plane back as it started. That is done in etcd, so it holds for every kind and needs no controller. */
import { readFileSync, truncateSync } from "node:fs";
import { binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { inParallel, until } from "../../scripts/control-plane.ts";
import { manifestsOf } from "./objects.ts";

/** Tests cannot see these, or the API server keeps them up by itself, some only a while after it is ready. */
const SELF_KEPT =
  /^\/registry\/(?:(?:leases|configmaps)\/kube-system|masterleases|peerserverleases|ranges|flowschemas|prioritylevelconfigurations|apiregistration\.k8s\.io|ipaddresses|servicecidrs|services\/\w+\/default\/kubernetes$|namespaces\/(?:default|kube-[a-z-]+)$)/;

async function etcd(plane, method, body) {
  const response = await fetch(`${plane.handle.etcdUrl}/v3/kv/${method}`, {
    method: "POST",
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`etcd refused ${method}: ${await response.text()}`);
  return response.json();
}

/** Keys and values are in base64. */
async function storedIn(plane) {
  const { kvs } = await etcd(plane, "range", { key: btoa("/registry/"), range_end: btoa("/registry0") });
  return new Map(kvs.filter(({ key }) => !SELF_KEPT.test(atob(key))).map(({ key, value }) => [key, value]));
}

export async function rememberStart(plane) {
  plane.write("start.json", JSON.stringify([...(await storedIn(plane))]));
}

/** Tells whether anything differed. */
async function restore(plane) {
  const [start, now] = [new Map(JSON.parse(readFileSync(plane.file("start.json"), "utf8"))), await storedIn(plane)];
  const differing = [...new Set([...start.keys(), ...now.keys()])].filter((key) => start.get(key) !== now.get(key));
  await inParallel(differing, (key) =>
    start.has(key) ? etcd(plane, "put", { key, value: start.get(key) }) : etcd(plane, "deleterange", { key }),
  );
  return differing.length > 0;
}

export async function reset(plane) {
  plane.end("kube-controller-manager");
  await restore(plane);
  // The authorizer takes each kind's writes in order, so once it knows of these it has forgotten the earlier objects.
  const marks = [undefined, "default"].map((namespace) => {
    const [id, user] = [namespace ? `${namespace}/reset` : "reset", `reset-${namespace}`];
    const objects = [role(id, [rule("get", "reset.test", "marks")]), binding(id, id, user)];
    return { objects, user, resourceAttributes: { verb: "get", group: "reset.test", resource: "marks", namespace } };
  });
  const authorizerSays = (expected) =>
    until("the authorizer has caught up", async () =>
      (await inParallel(marks, ({ objects: _, ...spec }) => plane.allows(spec))).every((each) => each === expected),
    );
  await plane.put(manifestsOf(marks.flatMap(({ objects }) => objects)));
  await authorizerSays(true);
  await until("nothing differs from the start", async () => !(await restore(plane)));
  await authorizerSays(false);
  truncateSync(plane.auditLog);
}
