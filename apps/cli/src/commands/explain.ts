import { existsSync } from "node:fs";
import { CURRENT_DEFAULTS } from "@rolegraph/defaults";
import { filesAt } from "@rolegraph/inputs";
import { ask } from "@rolegraph/questions";
import { UserError } from "@rolegraph/rbac";
import { explainLines, indented, notesOnManifests, omittedDenials, warningLine } from "@rolegraph/reports";
import type { CommandDefinition } from "../command.ts";
import { type CommonOptions, withIdentity, withOutput, withSource } from "../options.ts";
import { Run } from "../run.ts";

/** An argument is a file or, if there is no such file and it has spaces, the message itself. */
async function textOf({ files, terminal }: Run, inputs: readonly string[]): Promise<string> {
  if (inputs.length === 0 && terminal.streams.stdin.isTTY)
    throw new UserError("There is no message to explain.", "Give it in quotes, name a log file, or pipe it in.");
  const isMessage = (input: string): boolean => input.includes(" ") && !existsSync(input);
  const logs = await files.texts(inputs.length === 0 ? ["-"] : filesAt(inputs.filter((input) => !isMessage(input))));
  return [...inputs.filter(isMessage), ...logs.map(({ text }) => text)].join("\n");
}

export const command: CommandDefinition<CommonOptions<"yaml"> & { readonly owner?: string }> = {
  description: "say why requests were forbidden, and write the fix at the cause",
  examples: [
    'explain \'User "sre-1" cannot delete resource "pods" in API group "" in the namespace "search"\' --demo',
    'explain \'User "sre-1" cannot delete resource "pods" in API group "" in the namespace "search"\' --demo -o yaml > access.yaml',
  ],
  flags(each) {
    each
      .argument("[message|file...]", "denial messages, or logs that hold them (default: standard input)")
      .option("-n, --namespace <name>", "the namespace, where a message names none")
      .option("--owner <resource>", "the owner's resource, for a refused blockOwnerDeletion");
    return withSource(withOutput(withIdentity(each), "yaml"));
  },
  async run(run, options, inputs) {
    const { as: user, asGroup: group, namespace, owner, output } = options;
    const text = await textOf(run, inputs);
    const hintWithoutCluster = `or give the manifests with -f PATH. For the missing role alone, add --defaults ${CURRENT_DEFAULTS}`;
    const { state } = await run.load(options, { hintWithoutCluster });
    const answer = ask(state, "explain", { text, user, group, namespace, owner });
    if (answer.items.length === 0)
      throw new UserError(
        "That text holds no denial from Kubernetes.",
        'Give the whole message, with its "is forbidden: User … cannot …".',
      );
    const omitted = omittedDenials(answer);
    if (omitted) run.warn([warningLine(omitted)]);
    if (output === "yaml") run.note(notesOnManifests(answer));
    const manifests = answer.yaml === undefined ? [] : indented(answer.yaml, 0);
    return {
      answer,
      verdict: omitted ? "unknown" : undefined,
      lines: () => (output === "yaml" ? manifests : explainLines(answer)),
    };
  },
};
