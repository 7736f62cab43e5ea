import { ask } from "@rolegraph/questions";
import { formatRef, formatRule, type Gap, noneRead, type PolicyRule } from "@rolegraph/rbac";
import { Command } from "commander";
import { FleetCommand } from "../fleet/command.ts";
import { type CommonOptions, withExamples, withOutput, withScope, withSource } from "../options.ts";
import { conclude, reportNotes } from "../output/problems.ts";
import { type Line, print, printJson, tone } from "../output/terminal.ts";
import { load, namespaceIn } from "../source.ts";

function section(title: string, rules: readonly PolicyRule[], unread: readonly Gap[]): Line[] {
  return [
    tone("bold", title),
    ...(rules.length > 0
      ? rules.map((rule) => `  ${formatRule(rule)}`)
      : [`  ${noneRead("Nothing.", "rule", unread)}`]),
  ];
}

export function compareCommand(): Command {
  const command = new FleetCommand("compare")
    .description("put two roles or two subjects side by side")
    .argument("<left>", "NAME, KIND/NAME or KIND/NAMESPACE/NAME")
    .argument("<right>");
  withSource(withOutput(withScope(command, "compare subjects' cluster-wide access")));
  withExamples(command, "compare edit admin", "compare group/developers sa/delivery/deployer -n shop");
  return command.action(async (left: string, right: string, options: CommonOptions) => {
    const loaded = await load(options);
    const answer = ask(loaded.state, "compare", { left, right, namespace: namespaceIn(options, loaded) });
    reportNotes(answer.notes);
    if (options.output === "json") await printJson(answer);
    else
      print([
        ...answer.items.flatMap((side) => section(`Only ${formatRef(side)}`, side.only, answer.unread)),
        ...section("Both", answer.both, answer.unread),
      ]);
    conclude(answer);
  });
}
