import { readFileSync, rmSync } from "node:fs";
import { build, transform } from "esbuild";

/** The parser builds its state with a spread, which under Node 20 makes every call after the first few three times slower. */
const withoutSpreadInYaml = {
  name: "without-spread-in-yaml",
  setup: (bundler) =>
    bundler.onLoad({ filter: /js-yaml\.mjs$/ }, async ({ path }) => ({
      contents: (await transform(readFileSync(path, "utf8"), { supported: { "object-rest-spread": false } })).code,
    })),
};

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: {
    rolegraph: "src/main.ts",
    "audit-worker": "@rolegraph/runtime/audit-worker",
    "history-worker": "@rolegraph/runtime/history-worker",
  },
  // It holds native code.
  external: ["libsql"],
  outdir: "dist",
  bundle: true,
  // The Kubernetes client and the server become chunks of their own, loaded only by the commands that need them.
  splitting: true,
  // Node parses all of it at every start.
  minifyWhitespace: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // Some bundled libraries are CommonJS and require Node's own modules.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
  define: { __filename: "import.meta.url" },
  plugins: [withoutSpreadInYaml],
  logLevel: "warning",
});
