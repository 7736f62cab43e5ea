/** What a row of the table of commands is. */
import type { Completeness, GateVerdict } from "@rolegraph/questions";
import type { JsonAnswer, Views } from "@rolegraph/reports";
import type { Command } from "commander";
import type { CommonOptions, SourceOptions } from "./options.ts";
import { Run } from "./run.ts";

/** What a command found. The runner shows it in the format that was asked for, and sets the exit status. */
export interface Result extends Views {
  /** The gaps that bear on the result. With `items` it is also the JSON, unless `json` gives another. */
  readonly answer?: Completeness & Partial<JsonAnswer>;
  /** One that holds whatever was not read, such as that of a "yes". */
  readonly verdict?: GateVerdict;
  /** The output names each gap, so standard error need not. */
  readonly namesGaps?: boolean;
}

export interface CommandDefinition<Options extends SourceOptions = CommonOptions<string>> {
  readonly description: string;
  readonly examples: readonly string[];
  /** Declares the arguments and flags. */
  flags(command: Command): Command;
  /** What a fleet is made of, if not of the contexts or snapshots that the source flags name. With `own`, the runner starts no fleet. */
  readonly fleet?: "kubeconfig" | "recorded" | "own";
  /** The flags that are about one source, and so are refused in a fleet. */
  readonly oneSource?: readonly (keyof Options & string)[];
  /** With --all-contexts or --contexts, it is called once for each context. */
  run(run: Run, options: Options, args: readonly string[]): Promise<Result>;
}
