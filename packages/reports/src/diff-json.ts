import { type ChangeAnswers, type ChangeEffects, mergeGaps } from "@rolegraph/questions";
import type { JsonAnswer } from "./output.ts";

/** Everything about a change. What only a folder shows has its `folder`. */
export function diffJson(answers: ChangeAnswers): JsonAnswer {
  const { gate, risks, checks, earlierChecks, replay, folders } = answers;
  const inFolders = <Item>(pick: (effects: ChangeEffects) => readonly Item[] | undefined): Item[] =>
    folders.flatMap((each) => pick(each)?.map((item) => ({ ...item, folder: each.name })) ?? []);
  const opened = <Key extends "risks" | "paths">(key: Key): object => {
    const items = [...risks.opened[key].items, ...inFolders<object>((each) => each.risks.opened[key].items)];
    return { ...risks.opened[key], items, total: items.length };
  };
  const whole = answers.subjects();
  const items = [...whole.items, ...inFolders((each) => each.subjects().items)];
  const { verdict, loosened, approved } = gate;
  return {
    ...{ verdict, approved, findings: gate.items, loosened },
    ...whole,
    ...{ opened: { risks: opened("risks"), paths: opened("paths") }, closed: risks.closed, accepted: risks.accepted },
    ...(checks && {
      checks: checks.checks,
      violations: [...checks.items, ...(earlierChecks?.items ?? []), ...inFolders((each) => each.checks?.items)],
      problems: checks.problems,
    }),
    ...(replay && {
      breaks: [...replay.breaks, ...inFolders((each) => each.replay?.breaks)],
      replayed: replay.replayed,
      unexplained: replay.unexplained,
    }),
    ...mergeGaps([gate]),
    ...{ total: items.length, items },
  };
}
