#!/usr/bin/env node
import { describeError } from "@rolegraph/rbac";
import { CommanderError } from "commander";
import { EXIT } from "./failure.ts";
import { watchOutput } from "./output/stdout.ts";
import { tone, warn } from "./output/terminal.ts";
import { commandFirst, createProgram } from "./program.ts";

function fail(error: unknown): void {
  const { message, hint } = describeError(
    error,
    "This is a fault in Rolegraph. Run with ROLEGRAPH_DEBUG=1 to see where.",
  );
  warn([[tone("red", "error"), `: ${message}`], hint]);
  if (process.env.ROLEGRAPH_DEBUG) console.error(error);
  // Whatever the command still concludes, it has not answered.
  process.once("exit", () => (process.exitCode = EXIT.unanswered));
}

watchOutput(fail);

try {
  const program = createProgram();
  await program.parseAsync(commandFirst(program, process.argv.slice(2)), { from: "user" });
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.unanswered;
  else fail(error);
}
