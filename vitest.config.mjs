import { defineConfig } from "vitest/config";

/** These start many programs, which takes the longer the more a process has loaded. So they get workers of their own. */
const STARTS_PROGRAMS = ["e2e/render/*.test.ts", "e2e/command/{gate,pull-requests,clusters,earned-checks}.test.ts"];

export default defineConfig({
  test: {
    // Generous, so that a slow machine fails no test: speed is the benchmark's business.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    globalSetup: ["e2e/support/plane-pool.ts"],
    setupFiles: ["e2e/support/seed.ts"],
    projects: [
      // One project, so that each worker loads the source once for all files.
      {
        extends: true,
        test: {
          name: "node",
          include: ["{packages/*,apps/cli,apps/server}/src/**/*.test.ts", "e2e/{command,cluster,firefox}/*.test.ts"],
          exclude: STARTS_PROGRAMS,
          isolate: false,
        },
      },
      { extends: true, test: { name: "programs", include: STARTS_PROGRAMS, isolate: false } },
      { extends: true, test: { name: "web", include: ["apps/web/src/**/*.test.{ts,tsx}"], environment: "jsdom" } },
    ],
    // The tests of a control plane mostly wait.
    maxWorkers: 3,
  },
});
