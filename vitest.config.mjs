import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Generous, so that a slow machine fails no test: speed is the benchmark's business.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    globalSetup: ["e2e/support/plane-pool.ts"],
    setupFiles: ["e2e/support/seed.ts"],
    projects: [
      {
        extends: true,
        test: { name: "unit", include: ["{packages/*,apps/cli,apps/server}/src/**/*.test.ts"], isolate: false },
      },
      { extends: true, test: { name: "web", include: ["apps/web/src/**/*.test.{ts,tsx}"], environment: "jsdom" } },
      { extends: true, test: { name: "command", include: ["e2e/command/*.test.ts"], isolate: false } },
      { extends: true, test: { name: "cluster", include: ["e2e/cluster/*.test.ts"], isolate: false } },
      { extends: true, test: { name: "render", include: ["e2e/render/*.test.ts"] } },
      { extends: true, test: { name: "firefox", include: ["e2e/firefox/*.test.ts"] } },
    ],
    // The tests of a control plane mostly wait.
    maxWorkers: 3,
  },
});
