import { ask, type ItemOf, mergeGaps } from "@rolegraph/questions";
import { joinWords } from "@rolegraph/rbac";
import { accessLines, type Line, tableOf } from "@rolegraph/reports";
import type { State } from "@rolegraph/sources";
import type { CommandDefinition } from "../command.ts";
import { TABLE_FORMATS, withIdentity, withOutput, withScope, withSource } from "../options.ts";
import { Run } from "../run.ts";

type Who = Awaited<ReturnType<Run["subject"]>>;

function* rowsEverywhere(state: State, who: Who, namespaces: readonly string[]): Generator<ItemOf<"access">> {
  yield* ask(state, "access", who).items;
  for (const namespace of namespaces) yield* ask(state, "access", { ...who, namespace, local: true }).items;
}

export const command: CommandDefinition = {
  description: "show all that a subject may do, and through which roles",
  examples: [
    "access --as system:serviceaccount:payments:ledger -n payments --demo",
    "access --as-group on-call -A --demo",
  ],
  flags: (each) =>
    withSource(
      withOutput(withScope(withIdentity(each), "cluster-wide, and then what each namespace adds"), ...TABLE_FORMATS),
    ),
  async run(run, options) {
    const { state, namespace } = await run.load(options, { lists: "rbac" });
    const who = await run.subject(options);
    const answer = ask(state, "access", { ...who, namespace });
    const { scopes } = ask(state, "subject", who);
    const bound = scopes.flatMap(({ namespaces }) => namespaces);
    run.note(answer.notes);
    if (namespace !== undefined) {
      const others = bound.filter((each) => each !== namespace);
      if (others.length > 0 && options.output === "table")
        run.warn([`Also bound in ${joinWords(others, 5)}. Use -n or -A to see that.`]);
      const lines = (): Line[] => accessLines(`In namespace ${namespace}, with what is held cluster-wide`, answer);
      return { answer, table: () => tableOf("access", answer), lines };
    }
    // With -A the output claims to hold every namespace's bindings.
    const whole = { ...answer, ...mergeGaps([answer, ask(state, "subject-bindings", { ...who, limit: 0 })]) };
    return {
      answer: whole,
      json: () => ({ ...whole, total: undefined, items: rowsEverywhere(state, who, bound) }),
      table: () => tableOf("access", { ...whole, items: [...rowsEverywhere(state, who, bound)] }),
      *lines() {
        yield* accessLines("Cluster-wide", answer);
        for (const { namespaces } of scopes)
          yield* accessLines(
            `In ${joinWords(namespaces, 8)}`,
            ask(state, "access", { ...who, namespace: namespaces[0], local: true }),
          );
      },
    };
  },
};
