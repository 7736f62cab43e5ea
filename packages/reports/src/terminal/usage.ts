import { describeUnloggedPermission, periodOf } from "@rolegraph/audit";
import type { AnswerOf, UsageRow } from "@rolegraph/questions";
import { count, groupBy, joinWords } from "@rolegraph/rbac";
import { indented, type Line, section, table, tone } from "./lines.ts";

/** Namespaces with equal rows are told once. The cluster comes last, since most of its rows are everybody's. */
function matrixLines(items: readonly UsageRow[]): Line[] {
  const scopes = [...groupBy(items, ({ namespace }) => namespace)].sort(([a], [b]) => Number(!a) - Number(!b));
  const alike = groupBy(
    scopes,
    ([namespace, rows]) => namespace && JSON.stringify(rows.map((row) => ({ ...row, namespace: "" }))),
  );
  const rows = [...alike.values()].flatMap(([first]) => first?.[1] ?? []);
  return [
    ...table(
      ["SCOPE", "RESOURCE", "USED", "KEPT", "UNUSED"],
      rows.map((row) => [
        row.namespace ?? "cluster",
        row.name,
        tone("green", row.used.join(", ")),
        row.kept.join(", "),
        tone("dim", row.unused.join(", ")),
      ]),
    ),
    ...[...alike.values()].flatMap((same) => {
      const [first, ...others] = same.map(([namespace = ""]) => namespace);
      return others.length > 0 ? `The rows of ${first ?? ""} hold for ${joinWords(others, 20)} too.` : [];
    }),
  ];
}

export function loggedUserLines({ items, log }: AnswerOf<"usage">): Line[] {
  const rows = items.flatMap((item) =>
    "user" in item ? [[item.user, String(item.requests), String(item.denied)]] : [],
  );
  return [
    periodOf(log),
    ...table(["USER", "ALLOWED", "REFUSED"], rows),
    "Name one with --as to see what it does not use.",
  ];
}

/** `logged` are the groups in which the log shows the subject. */
export function summaryOfUsage(
  { log, requests = 0, denied = 0 }: AnswerOf<"usage">,
  logged: readonly string[],
): string {
  const inGroups = logged.length > 0 ? ` It signed in as a member of ${joinWords(logged, 6)}.` : "";
  return `${periodOf(log)} This subject made ${count(requests, "allowed request")} and ${denied} refused.${inGroups}`;
}

export function usageLines(answer: AnswerOf<"usage">, logged: readonly string[]): Line[] {
  const { items, kept = [], yaml } = answer;
  return [
    tone("bold", summaryOfUsage(answer, logged)),
    ...matrixLines(items.filter((item) => "name" in item)),
    ...section(
      "Permissions that leave no event",
      kept.map((each) => `  ${describeUnloggedPermission(each)}`),
    ),
    ...section("Roles that allow what was used", yaml === undefined ? [] : indented(yaml, 0)),
  ];
}
