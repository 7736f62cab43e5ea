import { defineConfig } from "@playwright/test";
import { CHROMIUM_FLAGS, findChromium } from "./scripts/test-tools.ts";

export default defineConfig({
  testDir: "e2e/browser",
  timeout: 180_000,
  expect: { timeout: 30_000 },
  workers: 2,
  // Each worker that needs a control plane starts its own, so one worker takes all those tests.
  projects: [
    { name: "cluster", grep: /@cluster/, workers: 1 },
    { name: "files", grepInvert: /@cluster/ },
  ],
  forbidOnly: true,
  // Tests load the built command, which Playwright would spend many seconds on transpiling.
  build: { external: ["**/dist/**"] },
  reporter: "list",
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 30_000,
    // Drawing a spinner in software, helper processes and optimising code that runs once would take a quarter of the processor time.
    reducedMotion: "reduce",
    launchOptions: {
      executablePath: await findChromium(),
      args: [...CHROMIUM_FLAGS, "--in-process-gpu", "--js-flags=--single-threaded --no-maglev"],
    },
  },
});
