import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

const TESTS = ["**/*.test.ts", "**/testing/**", "e2e/**"];

/** What each package may import of the others. Data flows one way, and only three of them may touch Node. */
const MAY_IMPORT = {
  "packages/rbac": [],
  "packages/demo": [],
  "packages/manifests": ["rbac"],
  "packages/audit": ["rbac", "manifests"],
  "packages/questions": ["rbac", "manifests", "audit"],
  "packages/library": ["rbac", "manifests"],
  "packages/cluster": ["rbac", "manifests", "node"],
  "apps/server": ["rbac", "manifests", "questions", "cluster", "node"],
  "apps/web": ["rbac", "manifests", "audit", "questions", "demo"],
  "apps/cli": ["rbac", "manifests", "audit", "questions", "cluster", "server", "demo", "node"],
};

const directions = Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
  files: [`${folder}/src/**`],
  ignores: TESTS,
  rules: {
    "no-restricted-imports": [
      "error",
      {
        patterns: [
          { regex: `^@rolegraph/(?!(${allowed.join("|")})$)`, message: "See docs/architecture.md." },
          ...(allowed.includes("node") ? [] : [{ regex: "^node:", message: "This code also runs in a browser." }]),
          ...(folder === "packages/cluster" ? [] : [{ regex: "^@kubernetes/", message: "Use packages/cluster." }]),
        ],
      },
    ],
  },
}));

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
  directions,
);
