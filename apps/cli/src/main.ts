import { EXIT_STATUS } from "@rolegraph/questions";
import { describeError } from "@rolegraph/rbac";
import { tone } from "@rolegraph/reports";
import { CommanderError } from "commander";
import { parseCommandLine } from "./program.ts";
import { runCommand } from "./runner.ts";
import { type Streams, Terminal } from "./terminal.ts";

/** Runs one command line, and gives its exit status. A server goes on running afterwards. */
export async function run(args: readonly string[], streams: Streams): Promise<number> {
  const terminal = new Terminal(streams);
  try {
    const help: string[] = [];
    const parsed = await parseCommandLine(args, {
      writeOut: (text) => help.push(text),
      writeErr: (text) => streams.stderr.write(text),
    }).catch((error: unknown) => {
      if (error instanceof CommanderError) return error;
      throw error;
    });
    if (!(parsed instanceof CommanderError))
      return await runCommand(parsed.definition, terminal, parsed.options, parsed.args);
    await terminal.writeAll(help);
    return parsed.exitCode === 0 ? EXIT_STATUS.pass : EXIT_STATUS.unknown;
  } catch (error) {
    const { message, hint } = describeError(
      error,
      "This is a fault in Rolegraph. Run with ROLEGRAPH_DEBUG=1 to see where.",
    );
    terminal.warn([[tone("red", "error"), `: ${message}`], hint]);
    if (process.env.ROLEGRAPH_DEBUG) console.error(error);
    return EXIT_STATUS.unknown;
  }
}
