#!/usr/bin/env node
import { describeError } from "@rolegraph/rbac";
import { CommanderError } from "commander";
import { codeOf, EXIT } from "./failure.ts";
import { tone, warn } from "./output/terminal.ts";
import { commandFirst, createProgram } from "./program.ts";

// A reader such as `head` may leave early.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? process.exitCode : EXIT.unanswered));

try {
  const program = createProgram();
  await program.parseAsync(commandFirst(program, process.argv.slice(2)), { from: "user" });
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.unanswered;
  else {
    const { message, hint } = describeError(
      error,
      "This is a fault in Rolegraph. Run with ROLEGRAPH_DEBUG=1 to see where.",
    );
    warn([[tone("red", "error"), `: ${message}`], hint]);
    if (process.env.ROLEGRAPH_DEBUG) console.error(error);
    process.exitCode = EXIT.unanswered;
  }
}
