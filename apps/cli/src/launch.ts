#!/usr/bin/env node
import module from "node:module";

// Node 22.8 and later can keep the compiled form of the bundle.
(module as { enableCompileCache?: () => void }).enableCompileCache?.();

void import("./main.ts").then(async ({ run }) => {
  process.exitCode = await run(process.argv.slice(2), process);
});
