import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: { rolegraph: "src/main.ts", "audit-worker": "@rolegraph/server/audit-worker" },
  outdir: "dist",
  bundle: true,
  // The Kubernetes client and the server become chunks of their own, loaded only by the commands that need them.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // Some bundled libraries are CommonJS and require Node's own modules.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
  // Its ES module builds the parser's state with a spread, which Node 20 runs three times slower from the tenth call on.
  alias: { "js-yaml": createRequire(import.meta.url).resolve("js-yaml") },
  logLevel: "warning",
});
