/** The ways to install Rolegraph in a cluster, rendered. */
import { execFileSync } from "node:child_process";
import path from "node:path";
import { loadAll } from "js-yaml";
import { ensureRenderers } from "../../scripts/test-tools.ts";
import { ROOT } from "./command.ts";

export const DEPLOY = path.join(ROOT, "deploy");

export const renderKustomization = () =>
  execFileSync(ensureRenderers().kustomize, ["build", DEPLOY], { encoding: "utf8", stdio: "pipe" });

/** What an operator must state, for the kustomization and for the chart. */
const PREFIXES = { USER_PREFIX: "", GROUP_PREFIX: "oidc:" };
export const PREFIX_FLAGS = ["--set", "signIn.userPrefix=,signIn.groupPrefix=oidc:"];

export const renderChart = (...flags) =>
  execFileSync(ensureRenderers().helm, ["template", "rolegraph", path.join(DEPLOY, "chart"), ...flags], {
    encoding: "utf8",
    stdio: "pipe",
  });

export const objectsIn = (text) => loadAll(text).filter(Boolean);

/** Each container's arguments as the kubelet would pass them, with `variables` over those of the ConfigMap. */
export function argumentsIn(text, variables = {}) {
  const objects = objectsIn(text);
  const all = { ...PREFIXES, ...objects.find(({ kind }) => kind === "ConfigMap")?.data, ...variables };
  const { containers } = objects.find(({ kind }) => kind === "Deployment").spec.template.spec;
  return Object.fromEntries(
    containers.map(({ name, args }) => [name, args.map((arg) => arg.replace(/\$\((\w+)\)/g, (_, key) => all[key]))]),
  );
}
