import { type Aggregation, type AnswerOf, ask, type RoleSummary } from "@rolegraph/questions";
import { count, formatRef, formatRule, qualifiedName, RULE_STATUS_NOTES, UserError } from "@rolegraph/rbac";
import { tableOf, toDot, toMermaid } from "@rolegraph/reports";
import type { State } from "@rolegraph/sources";
import { Command } from "commander";
import { FleetCommand } from "../fleet/command.ts";
import { type CommonOptions, withExamples, withOutput, withSource } from "../options.ts";
import { isTableFormat, printTable, TABLE_FORMATS, type TableFormat } from "../output/export.ts";
import { conclude } from "../output/problems.ts";
import { indented, type Line, print, printJson, table, tone } from "../output/terminal.ts";
import { load } from "../source.ts";

type Options = CommonOptions<"mermaid" | "dot" | "yaml" | TableFormat> & { readonly whyNot?: string };

/** Deeper levels are not drawn: their indentation would outgrow any terminal. */
const MAX_DEPTH = 20;

/** An aggregate is opened once. Where it comes up again, it is only named. */
function treeLines({ role, aggregates, items }: Aggregation, opened: Set<string>): Line[] {
  const views = new Map(aggregates.map((view) => [view.name, view]));
  const cards = new Map(items.map((card) => [card.name, card]));
  const lines: Line[] = [];
  const branch = (last: boolean): [string, string] => (last ? ["└─ ", "   "] : ["├─ ", "│  "]);

  const draw = (card: RoleSummary, lead: string, indent: string, depth: number): void => {
    const view = card.aggregated ? views.get(card.name) : undefined;
    const closed = view && (opened.has(card.name) ? "shown above" : depth > MAX_DEPTH ? "nested further" : undefined);
    const remarks = [count(card.ruleCount, "rule"), view?.inCycle ? "in a cycle" : undefined, closed].filter(Boolean);
    lines.push([lead, depth === 0 ? tone("bold", formatRef(card)) : card.name, tone("dim", `  ${remarks.join(", ")}`)]);
    if (!view || closed) return;
    opened.add(card.name);
    view.selectors.forEach(({ requirements, feeders, nearMisses }, index) => {
      const [fork, below] = branch(index === view.selectors.length - 1);
      const label = requirements.join(", ") || "every ClusterRole";
      lines.push([indent + fork, tone("dim", `selects ${label}${feeders.length === 0 ? " (no match)" : ""}`)]);
      feeders.forEach((name, at) => {
        const [twig, deeper] = branch(at === feeders.length + nearMisses.length - 1);
        const feeder = cards.get(name);
        if (feeder) draw(feeder, indent + below + twig, indent + below + deeper, depth + 1);
      });
      nearMisses.forEach(({ name, reason }, at) => {
        lines.push([
          indent + below + branch(at === nearMisses.length - 1)[0],
          tone("yellow", `not ${name}: ${reason}`),
        ]);
      });
    });
  };
  draw(role, "", "", 0);
  return lines;
}

function oneRole(state: State, params: { role: string; namespace?: string }): Line[] {
  const graph = ask(state, "aggregation", params);
  const rules = ask(state, "role-rules", params).items.map(({ rule, origins }) => [
    formatRule(rule),
    origins
      .map(({ name, standing }) => (standing === "written" ? name : `${name} (${RULE_STATUS_NOTES[standing] ?? ""})`))
      .join(", "),
  ]);
  const feeds = graph.feeds.length > 0 ? [`Feeds ${graph.feeds.map(({ name }) => name).join(", ")}`] : [];
  return [...treeLines(graph, new Set()), ...feeds, "", ...table(["RULE", "FROM"], rules)];
}

function allRoles(state: State): Line[] {
  const { items } = ask(state, "role-list", {});
  const opened = new Set<string>();
  const nested = ({ name }: RoleSummary): number => Number(isNested(state, name));
  const trees = items
    .filter(({ aggregated }) => aggregated)
    .sort((a, b) => nested(a) - nested(b))
    .flatMap(({ name }) =>
      opened.has(name) ? [] : [...treeLines(ask(state, "aggregation", { role: name }), opened), ""],
    );
  const rows = items
    .filter(({ aggregated }) => !aggregated)
    .map((each) => [
      each.kind,
      qualifiedName(each),
      String(each.ruleCount),
      tone("dim", each.builtIn ? "built in" : ""),
    ]);
  return [...trees, ...table(["KIND", "NAME", "RULES", ""], rows)];
}

function whyNotLines({ verdict, items }: AnswerOf<"why-not">): Line[] {
  return [
    verdict,
    ...items.flatMap(({ matches, requirements }, index) => [
      tone("bold", `Selector ${index + 1} ${matches ? "matches" : "does not match"}`),
      ...requirements.map(({ holds, text }) => tone(holds ? "green" : "red", `  The candidate ${text}`)),
    ]),
  ];
}

async function exportRole(
  state: State,
  params: { role: string; namespace?: string },
  format: Exclude<Options["output"], "table" | "json">,
): Promise<void> {
  if (isTableFormat(format)) return printTable(format, tableOf("role-rules", ask(state, "role-rules", params)));
  const graph = ask(state, "aggregation", params);
  const { kind, name, namespace } = graph.role;
  const draw = format === "dot" ? toDot : toMermaid;
  print(indented(format === "yaml" ? ask(state, "object", { kind, name, namespace }).yaml : draw(graph), 0));
}

function isNested({ policy }: State, name: string): boolean {
  const role = policy.role(name);
  return role !== undefined && policy.graph.fedBy(role).length > 0;
}

export function rolesCommand(): Command {
  const command = new FleetCommand("roles")
    .description("show roles, with the tree of feeders of each aggregated one")
    .argument("[name]", "one role, with its rules and where each comes from")
    .option("-n, --namespace <name>", "the namespace, if the name is a Role's")
    .option("--why-not <clusterrole>", "say why that ClusterRole does not feed this one");
  withExamples(
    withSource(withOutput(command, "mermaid", "dot", "yaml", ...TABLE_FORMATS)),
    "roles admin",
    "roles view --why-not widgets-view",
    "roles -f deploy/ -o json",
  );
  return command.action(async (name: string | undefined, options: Options) => {
    const { state, namespace: usual } = await load(options);
    if (options.whyNot !== undefined) {
      const answer = ask(state, "why-not", { role: name ?? "", candidate: options.whyNot });
      conclude(answer);
      return options.output === "json" ? printJson(answer) : print(whyNotLines(answer));
    }
    const exists = (namespace: string | undefined): boolean => state.policy.role(name ?? "", namespace) !== undefined;
    const namespace = (options.namespace === undefined ? [undefined, usual] : [options.namespace, undefined])
      .filter(exists)
      .concat(options.namespace)[0];
    const hasSubjects = name !== undefined && (options.output === "dot" || options.output === "mermaid");
    conclude(
      hasSubjects
        ? ask(state, "aggregation", { role: name, namespace })
        : ask(state, "roles", { role: name, namespace, limit: 0 }),
    );
    if (options.output === "json") await printJson(ask(state, "roles", { role: name, namespace }));
    else if (options.output === "table")
      print(name === undefined ? allRoles(state) : oneRole(state, { role: name, namespace }));
    else if (name === undefined)
      throw new UserError(
        `-o ${options.output} is for one role.`,
        `Name it: rolegraph roles admin -o ${options.output}`,
      );
    else await exportRole(state, { role: name, namespace }, options.output);
  });
}
