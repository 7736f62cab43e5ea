import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build, transform } from "esbuild";

/** The parser builds its state with a spread, which under Node 20 makes every call after the first few three times slower. */
const withoutSpreadInYaml = {
  name: "without-spread-in-yaml",
  setup: (bundler) =>
    bundler.onLoad({ filter: /js-yaml\.mjs$/ }, async ({ path }) => ({
      contents: (await transform(readFileSync(path, "utf8"), { supported: { "object-rest-spread": false } })).code,
    })),
};

/** Large parts that few commands need, and that share no state with the rest. Each becomes a file of its own. */
const LARGE =
  /^(express$|compression|helmet|pino|prom-client|open$|openid-client|node-fetch|@kubernetes\/|\.\/sdk\.ts$|\.\/1\.\d+\.json$)/;
const parts = new Map();
const apart = {
  name: "large-parts-apart",
  setup: (bundler) =>
    bundler.onResolve({ filter: LARGE }, async ({ path, pluginData, resolveDir, kind }) => {
      if (pluginData || resolveDir.includes("node_modules")) return undefined;
      const found = (await bundler.resolve(path, { resolveDir, kind, pluginData: true })).path;
      const name = path.replace(/\W+/g, "-").replace(/^-/, "");
      if (path.endsWith(".json")) cpSync(found, `dist/parts/${path}`);
      else parts.set(name, found);
      return {
        path: path.endsWith(".json") ? `./parts/${path}` : `./parts/${name}.js`,
        external: true,
        sideEffects: false,
      };
    }),
};

const BUNDLE_URL = 'const bundleUrl = require("node:url").pathToFileURL(__filename).href;';
const common = {
  bundle: true,
  minifyWhitespace: true,
  // A script starts sooner than modules do. What is imported dynamically still runs only on demand.
  format: "cjs",
  supported: { "dynamic-import": false },
  platform: "node",
  target: "node20.19",
  define: { "import.meta.url": "bundleUrl" },
  banner: { js: `"use strict"; ${BUNDLE_URL}` },
  logLevel: "warning",
};

rmSync("dist", { recursive: true, force: true });
await build({
  ...common,
  entryPoints: {
    main: "src/main.ts",
    "audit-worker": "@rolegraph/runtime/audit-worker",
    "history-worker": "@rolegraph/runtime/history-worker",
  },
  // It holds native code.
  external: ["libsql"],
  outdir: "dist",
  plugins: [withoutSpreadInYaml, apart],
});
await build({
  ...common,
  entryPoints: Object.fromEntries(parts),
  outdir: "dist/parts",
  // Some of the libraries are not written for strict mode.
  banner: { js: BUNDLE_URL },
  // To its importer, a part is a CommonJS module, whose default export is the whole of it.
  footer: { js: "if (module.exports.__esModule && module.exports.default) module.exports = module.exports.default;" },
});
writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
await build({
  ...common,
  entryPoints: { rolegraph: "src/launch.ts" },
  outdir: "dist",
  banner: {},
  // The compile cache takes only what is loaded after it is enabled.
  plugins: [
    {
      name: "main-apart",
      setup: (bundler) => bundler.onResolve({ filter: /main\.ts$/ }, () => ({ path: "./main.js", external: true })),
    },
  ],
});
