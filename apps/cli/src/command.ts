/** What a row of the table of commands is. */
import type { Completeness, GateVerdict } from "@rolegraph/questions";
import type { JsonAnswer, Views } from "@rolegraph/reports";
import type { Source } from "@rolegraph/sources";
import type { Command } from "commander";
import type { CommonOptions, SourceOptions } from "./options.ts";
import { Run } from "./run.ts";

/** What a command found. The runner shows it in the format that was asked for, and sets the exit status. */
export interface Result extends Views {
  /** The gaps that bear on the result. With `items` it is also the JSON, unless `json` gives another. */
  readonly answer?: Completeness & Partial<JsonAnswer>;
  /** One that holds whatever was not read, such as that of a "yes". */
  readonly verdict?: GateVerdict;
  /** The output tells the verdict, so that of a fleet must too. */
  readonly isGate?: boolean;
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
  /** The flags that are about one source. A fleet refuses them, and with them a repository's clusters are read together. */
  readonly oneSource?: readonly (keyof Options & string)[];
  /** Whether it writes one document about one source, so that a repository's clusters are read together. */
  isOneDocument?(options: Options): boolean;
  /** What it reads, if that is not what the source flags alone describe. */
  source?(options: Options): Source;
  /** In a fleet, and for a repository with several clusters, it is called once for each context. */
  run(run: Run, options: Options, args: readonly string[]): Promise<Result>;
}
