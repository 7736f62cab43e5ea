import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";
import { layers } from "./scripts/eslint-layers.mjs";

const TESTS = ["**/*.test.{ts,tsx}", "**/testing/**", "e2e/**"];

export default defineConfig(
  { ignores: ["**/dist", "**/.turbo", "test-results"] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    rules: {
      "no-undef": "off",
      eqeqeq: "error",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  {
    files: ["{packages,apps}/*/src/**/*.{ts,tsx}", "{scripts,bench}/**/*.ts"],
    ignores: TESTS,
    extends: [ts.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { project: ["tsconfig.json", "apps/web/tsconfig.json"] } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/no-non-null-assertion": "error",
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
    },
  },
  { files: ["apps/web/src/**"], ignores: TESTS, extends: [reactHooks.configs.flat.recommended] },
  {
    files: ["{packages,apps}/*/src/**"],
    ignores: TESTS,
    plugins: { rolegraph: { rules: { layers } } },
    rules: { "rolegraph/layers": "error" },
  },
);
