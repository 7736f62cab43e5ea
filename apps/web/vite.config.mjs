import react from "@vitejs/plugin-react";
import { defineConfig, runnerImport } from "vite";

/** Puts the value of src/data/question-traits.ts in the place of its code. */
const questionTraits = {
  name: "question-traits",
  enforce: "pre",
  async load(id) {
    if (!id.endsWith("/question-traits.ts")) return undefined;
    const { module } = await runnerImport(id, { environments: { inline: { resolve: { noExternal: /^@rolegraph/ } } } });
    return `export const QUESTION_TRAITS = ${JSON.stringify(module.QUESTION_TRAITS)};`;
  },
};

/** Writes the build as one page, with nothing beside it and no way out of it. */
function onePage() {
  const policy =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; worker-src blob:; font-src data:; img-src data: blob:";
  return {
    name: "one-page",
    enforce: "pre",
    resolveId(id, importer) {
      return id.endsWith("?worker") ? this.resolve(`${id}&inline`, importer) : undefined;
    },
    generateBundle: {
      order: "post",
      handler(_, bundle) {
        const files = Object.values(bundle);
        const content = (suffix) =>
          files
            .filter(({ fileName }) => fileName.endsWith(suffix))
            .map((file) => file.code ?? file.source)
            .join("\n");
        const script = content(".js")
          .replace(/<(?=\/script|!--)/gi, "\\x3C")
          .replaceAll("__VITE_PRELOAD__", "void 0");
        const source = content(".html")
          .replace(/\s*<(script|link rel="(?:stylesheet|icon)")[^>]*>(<\/script>)?/g, "")
          .replace(
            "<title>",
            () =>
              `<meta http-equiv="Content-Security-Policy" content="${policy}"><meta name="rolegraph"><style>${content(".css")}</style><title>`,
          )
          .replace("</body>", () => `<script type="module">${script}</script></body>`);
        for (const name of Object.keys(bundle)) delete bundle[name];
        this.emitFile({ type: "asset", fileName: "standalone.html", source });
      },
    },
  };
}

const SERVED = {
  // The worker loads the defaults of a Kubernetes version on demand.
  worker: { format: "es" },
  plugins: [react(), questionTraits],
  // The server puts a fresh nonce in its place. On a static host it means nothing.
  html: { cspNonce: "ROLEGRAPH_NONCE" },
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 700 },
  server: { proxy: { "/api": { target: "http://127.0.0.1:7222", changeOrigin: false } } },
};

const STANDALONE = {
  worker: { rolldownOptions: { output: { codeSplitting: false } } },
  plugins: [react(), questionTraits, onePage()],
  build: {
    emptyOutDir: false,
    assetsInlineLimit: Infinity,
    cssCodeSplit: false,
    modulePreload: false,
    chunkSizeWarningLimit: 4000,
    rolldownOptions: { output: { codeSplitting: false } },
  },
};

// Relative addresses let the build work under any path.
export default defineConfig(({ mode }) => ({ base: "./", ...(mode === "standalone" ? STANDALONE : SERVED) }));
