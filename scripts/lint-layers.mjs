/** The linter's rule for the directions of imports, which docs/architecture.md describes. */
import { isBuiltin } from "node:module";
import path from "node:path";

/** Each package may import those before it. */
const PACKAGES =
  "rbac demo defaults manifests clouds audit sources questions links reports library inputs cluster history runtime server cli web".split(
    " ",
  );
const NODE_ONLY = ["cluster", "inputs", "history", "runtime", "server", "cli"];

/** Each folder of the web app may import those with a lower number. */
const WEB_LAYERS = new Map(
  Object.entries({ routing: 0, data: 1, ui: 1, components: 2, features: 3, app: 4, "main.tsx": 5 }),
);

/**
 * Why a file may not import a module, if it may not.
 * @param {string} file relative to the repository
 * @param {string} specifier
 * @returns {string | undefined}
 */
export function faultOf(file, specifier) {
  const [, own = "", , folder = "", feature] = file.split("/");
  if (specifier.startsWith(".")) {
    const target = path.posix.join(path.posix.dirname(file), specifier);
    const [, other, , otherFolder = "", otherFeature] = target.split("/");
    if (other !== own) return target === "package.json" ? undefined : "Import another package by its name.";
    if (own !== "web") return undefined;
    if (folder === otherFolder)
      return folder === "features" && feature !== otherFeature
        ? "A feature never imports another feature. Move the shared code to components/."
        : undefined;
    const isBelow = (WEB_LAYERS.get(otherFolder) ?? Infinity) < (WEB_LAYERS.get(folder) ?? 0);
    return isBelow ? undefined : `${folder}/ may not import ${otherFolder}/.`;
  }
  const [scope, other = ""] = specifier.split("/");
  if (scope === "@rolegraph" && !PACKAGES.slice(0, PACKAGES.indexOf(own)).includes(other))
    return `${own} may not import ${other}.`;
  if (own === "rbac") return "The engine has no dependencies.";
  if (scope === "@kubernetes" && own !== "cluster") return "Only the cluster package talks to Kubernetes.";
  const needsNode = isBuiltin(specifier) || (scope === "@rolegraph" && NODE_ONLY.includes(other));
  return needsNode && !NODE_ONLY.includes(own)
    ? `${own} also runs in a browser, and ${specifier} needs Node.`
    : undefined;
}

/** @typedef {{ value: unknown }} Literal */

const layers = {
  /** @param {{ filename: string, report(problem: { node: Literal, message: string }): void }} context */
  create: (context) => ({
    /** @param {Literal} node */
    ":matches(ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration, TSImportType) > Literal.source"(
      node,
    ) {
      const message = faultOf(
        path.relative(process.cwd(), context.filename).replaceAll(path.sep, "/"),
        typeof node.value === "string" ? node.value : "",
      );
      if (message) context.report({ node, message: `${message} See docs/architecture.md.` });
    },
  }),
};

export default { meta: { name: "rolegraph" }, rules: { layers } };
