import { Command } from "commander";
import type { CommonOptions } from "../options.ts";

export interface FleetOptions {
  readonly allContexts?: boolean;
  readonly contexts?: string;
  readonly concurrency?: number;
  readonly timeout?: number;
}

export function isFleet({ allContexts, contexts }: FleetOptions): boolean {
  return allContexts === true || contexts !== undefined;
}

/** A command whose action, with --all-contexts or --contexts, runs once for each context. */
export class FleetCommand extends Command {
  /** The last two arguments of an action are its options and the command. */
  override action(action: (...args: never[]) => void | Promise<void>): this {
    return super.action(async (...args: unknown[]) => {
      const options = args.at(-2) as CommonOptions<string>;
      const runWith = async (own: object): Promise<void> => action(...(args.with(-2, own) as never[]));
      return isFleet(options)
        ? (await import("./ask-fleet.ts")).askFleet(this.name(), options, runWith)
        : runWith(options);
    });
  }
}
