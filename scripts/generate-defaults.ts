/** Records the roles, bindings and API catalogue of a new API server as the base that manifests are laid over. */
import { writeFileSync } from "node:fs";
import { loadKubeconfig, loadSnapshot, selectContext } from "@rolegraph/cluster";
import { EMPTY_SNAPSHOT } from "@rolegraph/rbac";
import { ControlPlane } from "./control-plane.ts";

// The aggregation controller is not started, so admin, edit and view are recorded without rules.
const plane = await ControlPlane.start();
try {
  const { major, minor } = (await plane.request("GET", "/version")).body;
  const { roles, bindings, resources } = await loadSnapshot(
    selectContext(loadKubeconfig(plane.kubeconfig("admin")), undefined),
    "rbac",
  );
  const defaults = {
    ...EMPTY_SNAPSHOT,
    roles: roles.map((role) => ({ ...role, stored: undefined })),
    bindings,
    resources,
  };
  const sections = Object.entries(defaults).map(
    ([name, items]) => `"${name}":[${(items as object[]).map((item) => `\n${JSON.stringify(item)}`).join()}]`,
  );
  const file = new URL(`../packages/defaults/src/${String(major)}.${String(minor)}.json`, import.meta.url);
  writeFileSync(file, `{\n${sections.join(",\n")}\n}\n`);
  console.log(
    `Wrote ${roles.length} roles, ${bindings.length} bindings and ${resources.length} resources to ${file.pathname}`,
  );
} finally {
  plane.stop();
}
