/**
 * Joins the declarations that tsc has written into one file, since the workspace's packages are not published.
 * The plugin needs the API of TypeScript 6, which is therefore this package's own. The root's faster tsc writes the declarations.
 */
import { dts } from "rollup-plugin-dts";

export default {
  input: ".types/library/src/index.d.ts",
  output: { file: "dist/index.d.ts" },
  external: /^zod\b/,
  plugins: [dts({ tsconfig: "tsconfig.bundle.json" })],
};
