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

export async function main(args: readonly string[]): Promise<void> {
  watchOutput(fail);

  try {
    const program = await createProgram(args[0]);
    await program.parseAsync(commandFirst(program, args), { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.unanswered;
    else fail(error);
  }
}
