import { type AnswerOf, ask } from "@rolegraph/questions";
import { formatGap, formatRequest, formatSource, UserError } from "@rolegraph/rbac";
import { Command } from "commander";
import { VERDICT_STATUS } from "../failure.ts";
import { FleetCommand } from "../fleet/command.ts";
import { type CommonOptions, withExamples, withIdentity, withOutput, withScope, withSource } from "../options.ts";
import { grantLines, hintLines } from "../output/grants.ts";
import { conclude, reportNotes } from "../output/problems.ts";
import { type Line, print, printJson, tone } from "../output/terminal.ts";
import { load, namespaceIn, subjectOf } from "../source.ts";
import { answerBatch } from "./batch.ts";

type Options = CommonOptions & { readonly subresource?: string; readonly batch?: string };

function verdictLines({
  verdict,
  request,
  superuser,
  grants,
  gaps,
  nearMisses,
  memberships,
}: AnswerOf<"can-i">): Line[] {
  const asked = formatRequest(request);
  switch (verdict) {
    case "yes":
      return [
        [tone("green", "yes"), ` - ${asked}`],
        ...memberships.map(({ user, group, source }): Line => [
          `  ${user} is in Group ${group}`,
          tone("dim", source ? `  ${formatSource(source)}` : ""),
        ]),
        ...(superuser ? ["  Group system:masters is allowed everything."] : []),
        ...grants.flatMap(grantLines),
      ];
    case "no":
      return [[tone("red", "no"), ` - no RBAC rule allows ${asked}`], ...hintLines(nearMisses)];
    case "unknown":
      return [
        [tone("yellow", "unknown"), ` - nothing that could be read allows ${asked}`],
        ...gaps.map((gap) => `  ${formatGap(gap)}`),
      ];
  }
}

export function canICommand(): Command {
  const command = new FleetCommand("can-i")
    .description("say whether a subject may make a request, and why")
    .argument("[verb]")
    .argument("[resource]", "RESOURCE[.GROUP][/NAME] or /url")
    .option("--subresource <name>", "such as log, exec or scale")
    .option("--batch <file>", "answer one SubjectAccessReview spec a line; - is standard input");
  withSource(withOutput(withScope(withIdentity(command), "in all namespaces at once")));
  withExamples(
    command,
    "can-i get secrets --as-group developers -n shop",
    "can-i create pods --subresource exec --as ci -f rbac/",
    "can-i --batch reviews.jsonl",
  );
  return command.action(async (verb: string | undefined, resource: string | undefined, options: Options) => {
    if (options.batch !== undefined && verb === undefined)
      return answerBatch((await load(options)).state, options.batch);
    if (verb === undefined || resource === undefined || options.batch !== undefined) {
      throw new UserError(
        "can-i needs either a verb and a resource, or --batch.",
        "For example: rolegraph can-i get pods --as USER",
      );
    }
    const loaded = await load(options);
    const namespace = namespaceIn(options, loaded);
    const [who, { subresource }] = [await subjectOf(options, loaded), options];
    const answer = ask(loaded.state, "can-i", { ...who, verb, resource, subresource, namespace });
    reportNotes(answer.notes);
    if (options.output === "json")
      await printJson({ allowed: answer.allowed, partial: answer.partial, unread: answer.unread, items: [answer] });
    else print(verdictLines(answer));
    conclude(answer, VERDICT_STATUS[answer.verdict]);
  });
}
