import { ask } from "@rolegraph/questions";
import { tableOf, whoCanLines } from "@rolegraph/reports";
import { Option } from "commander";
import type { CommandDefinition } from "../command.ts";
import { type CommonOptions, TABLE_FORMATS, withOutput, withScope, withSource } from "../options.ts";

type Options = CommonOptions & {
  readonly subresource?: string;
  readonly anywhere?: boolean;
  readonly indirect?: boolean;
};

export const command: CommandDefinition<Options> = {
  description: "list the subjects that may make a request, and through what",
  examples: [
    "who-can get secrets -n payments --demo",
    "who-can create pods --subresource exec --anywhere --demo",
    "who-can get secrets -n payments --indirect --demo",
    "who-can get /metrics --demo",
  ],
  flags(each) {
    each
      .argument("<verb>")
      .argument("<resource>", "RESOURCE[.GROUP][/NAME] or /url")
      .option("--subresource <name>", "such as log, exec or scale")
      .option("--indirect", "also those who get there by running a pod, minting a token, impersonating or binding")
      .addOption(new Option("--anywhere", "in at least one namespace").conflicts(["namespace", "allNamespaces"]));
    return withSource(withOutput(withScope(each, "in all namespaces at once"), ...TABLE_FORMATS));
  },
  async run(run, options, [verb = "", resource = ""]) {
    const { subresource, anywhere, indirect } = options;
    const { state, namespace } = await run.load(options, { lists: indirect ? "all" : "rbac" });
    const answer = ask(state, "who-can", { verb, resource, subresource, namespace, anywhere, indirect });
    run.note([...answer.notes, ...answer.equivalents.map(({ message }) => message)]);
    return { answer, table: () => tableOf("who-can", answer), lines: () => whoCanLines(answer, anywhere) };
  },
};
