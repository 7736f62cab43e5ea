import { ask, VERDICT_OF_DECISION } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import { canILines } from "@rolegraph/reports";
import { answerBatch } from "../batch.ts";
import type { CommandDefinition } from "../command.ts";
import { type CommonOptions, withIdentity, withOutput, withScope, withSource } from "../options.ts";

export const command: CommandDefinition<CommonOptions & { readonly subresource?: string; readonly batch?: string }> = {
  description: "say whether a subject may make a request, and why",
  examples: [
    "can-i get secrets --as-group payments-developers -n payments --demo",
    "can-i create pods --subresource exec --as search-lead -n search --demo",
  ],
  oneSource: ["batch"],
  flags(each) {
    each
      .argument("[verb]")
      .argument("[resource]", "RESOURCE[.GROUP][/NAME] or /url")
      .option("--subresource <name>", "such as log, exec or scale")
      .option("--batch <file>", "answer one SubjectAccessReview spec a line; - is standard input");
    return withSource(withOutput(withScope(withIdentity(each), "in all namespaces at once")));
  },
  async run(run, options, [verb, resource]) {
    const { batch, subresource } = options;
    if (batch === undefined ? resource === undefined : verb !== undefined)
      throw new UserError(
        "can-i needs either a verb and a resource, or --batch.",
        "For example: rolegraph can-i get pods --as USER",
      );
    const { state, namespace } = await run.load(options, { lists: "rbac" });
    if (verb === undefined || resource === undefined) return answerBatch(run, state, batch ?? "-");
    const answer = ask(state, "can-i", { ...(await run.subject(options)), verb, resource, subresource, namespace });
    const { allowed, partial, unread } = answer;
    run.note(answer.notes);
    return {
      answer,
      verdict: VERDICT_OF_DECISION[answer.verdict],
      json: () => ({ allowed, partial, unread, items: [answer] }),
      lines: () => canILines(answer),
    };
  },
};
