/** A cluster in which every "none" would be false, and accounts that can each read all of it but one part. */
import { readFileSync } from "node:fs";
import { ALL_TYPES } from "@rolegraph/cluster";
import { aggregated, binding, role, rule } from "../../packages/rbac/src/testing/build.ts";
import { manifestsOf } from "./objects.ts";

export const NAMESPACES = ["shop", "depot"];
const WORKLOADS = ALL_TYPES.slice(6).map(({ resource }) => resource);

/** What each account cannot read. `depot` can read nothing in that namespace, and `shop-admin` only its own namespace. */
const UNREADABLE = {
  ...Object.fromEntries(ALL_TYPES.slice(0, 6).map(({ resource }) => [resource, [resource]])),
  workloads: WORKLOADS,
  depot: ALL_TYPES.filter(({ namespaced }) => namespaced).map(({ resource }) => resource),
};
export const READERS = [...Object.keys(UNREADABLE), "shop-admin"];

const readerRole = (id, types) =>
  role(
    id,
    types.map(({ group, resource }) => rule("list watch", group || "core", resource)),
  );
const inNamespace = (apiVersion, kind, id, rest = {}) => ({
  apiVersion,
  kind,
  metadata: { namespace: id.split("/")[0], name: id.split("/")[1] },
  ...rest,
});
const podSpec = (serviceAccountName) => ({ serviceAccountName, containers: [{ name: "main", image: "main" }] });

/** Sets the scene, and gives a function from a reader's name to its kubeconfig. */
export async function partialCluster(plane) {
  await plane.put([
    ...manifestsOf([
      aggregated("support", { to: "support" }),
      role("secret-reader", [rule("get", "core", "secrets")], { labels: { to: "support" } }),
      role("nearly", [rule("list", "core", "nodes")], { labels: { to: "suport" } }),
      role("shop/nodes", [rule("list", "core", "nodes pods")]),
      role("depot/exec", [rule("create", "core", "pods/exec")]),
      binding("root", "cluster-admin", "depot/root"),
      binding("support", "support", "Group helpdesk"),
      binding("nodes", "nearly", "ann"),
      binding("shop/nodes", "shop/nodes", "ann", "shop/web"),
      binding("depot/edit", "edit", "ann"),
      binding("depot/exec", "depot/exec", "shop/web"),
      binding("depot/lost", "depot/absent", "bob"),
      binding("shop/admin", "admin", "no-shop-admin"),
      ...Object.entries(UNREADABLE).flatMap(([name, hidden]) => [
        readerRole(
          `no-${name}`,
          ALL_TYPES.filter(({ resource }) => !hidden.includes(resource)),
        ),
        binding(`no-${name}`, `no-${name}`, `no-${name}`),
      ]),
      binding("shop/no-depot", "no-namespaces", "no-depot"),
    ]),
    inNamespace("v1", "ServiceAccount", "depot/root"),
    inNamespace("v1", "ServiceAccount", "shop/web"),
  ]);
  await plane.put([
    inNamespace("v1", "Pod", "depot/root", { spec: podSpec("root") }),
    inNamespace("v1", "Pod", "shop/web", { spec: podSpec("web") }),
  ]);
  await plane.settle();
  return (reader) => {
    const config = JSON.parse(
      readFileSync(
        plane.kubeconfig("explorer", "test", reader === "depot" || reader === "shop-admin" ? "shop" : "default"),
        "utf8",
      ),
    );
    config.users[0].user.as = `no-${reader}`;
    return plane.write(`no-${reader}.kubeconfig`, JSON.stringify(config));
  };
}
