import { type Aggregation, type AnswerOf, ask } from "@rolegraph/questions";
import { compareRefs, refOf, type Role, UserError } from "@rolegraph/rbac";
import { indented, roleLines, roleListLines, tableOf, toDot, toMermaid, whyNotLines } from "@rolegraph/reports";
import type { State } from "@rolegraph/sources";
import type { CommandDefinition, Result } from "../command.ts";
import { type CommonOptions, TABLE_FORMATS, withOutput, withSource } from "../options.ts";

type Options = CommonOptions<"mermaid" | "dot" | "yaml" | "csv" | "markdown"> & { readonly whyNot?: string };

function allRoles(state: State, output: string): Result {
  if (output !== "table" && output !== "json")
    throw new UserError(`-o ${output} is for one role.`, `Name it: rolegraph roles admin -o ${output}`);
  const { graph } = state.policy;
  const isNested = (role: Role): number => Number(graph.fedBy(role).length > 0);
  const graphs = graph.order
    .flat()
    .sort((a, b) => isNested(a) - isNested(b) || compareRefs(a, b))
    .map(({ name }) => [name, () => ask(state, "aggregation", { role: name })] as const);
  return {
    answer: ask(state, "roles", { limit: output === "json" ? undefined : 0 }),
    lines: () => roleListLines(ask(state, "role-list", {}), graphs),
  };
}

function oneRole(state: State, params: { role: string; namespace?: string }, output: string): Result {
  const graph = (): Aggregation => ask(state, "aggregation", params);
  const rules = (): AnswerOf<"role-rules"> => ask(state, "role-rules", params);
  if (output === "dot" || output === "mermaid") {
    const { partial, unread } = graph();
    return { answer: { partial, unread }, lines: () => indented((output === "dot" ? toDot : toMermaid)(graph()), 0) };
  }
  return {
    answer: ask(state, "roles", params),
    table: () => tableOf("role-rules", rules()),
    lines: () =>
      output === "yaml" ? indented(ask(state, "object", refOf(graph().role)).yaml, 0) : roleLines(graph(), rules()),
  };
}

export const command: CommandDefinition<Options> = {
  description: "show roles, with the tree of feeders of each aggregated one",
  examples: ["roles admin --demo", "roles support --why-not support-read --demo", "roles -o json --demo"],
  flags(each) {
    each
      .argument("[name]", "one role, with its rules and where each comes from")
      .option("-n, --namespace <name>", "the namespace, if the name is a Role's")
      .option("--why-not <clusterrole>", "say why that ClusterRole does not feed this one");
    return withSource(withOutput(each, "mermaid", "dot", "yaml", ...TABLE_FORMATS));
  },
  async run(run, options, [role]) {
    const { state, defaultNamespace } = await run.load(options, { lists: "rbac" });
    if (options.whyNot !== undefined) {
      const answer = ask(state, "why-not", { role: role ?? "", candidate: options.whyNot });
      return { answer, lines: () => whyNotLines(answer) };
    }
    if (role === undefined) return allRoles(state, options.output);
    const [namespace] = (
      options.namespace === undefined ? [undefined, defaultNamespace] : [options.namespace, undefined]
    )
      .filter((each) => state.policy.role(role, each) !== undefined)
      .concat(options.namespace);
    return oneRole(state, { role, namespace }, options.output);
  },
};
