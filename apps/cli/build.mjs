import { rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: { rolegraph: "src/main.ts" },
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
  logLevel: "warning",
});
