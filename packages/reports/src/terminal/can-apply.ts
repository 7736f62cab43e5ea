import type { AnswerOf, ItemOf } from "@rolegraph/questions";
import { count, formatRef, joinWords, type PolicyRule } from "@rolegraph/rbac";
import { indented, type Line, section, tone, VERDICT_TONES } from "./lines.ts";

/** A rule in the notation of the API server's refusals. */
function inServerWords({ apiGroups, resources, resourceNames, nonResourceURLs, verbs }: PolicyRule): string {
  const fields = {
    APIGroups: apiGroups,
    Resources: resources,
    NonResourceURLs: nonResourceURLs,
    ResourceNames: resourceNames,
    Verbs: verbs,
  };
  const parts = Object.entries(fields).flatMap(([name, words]) =>
    words ? `${name}:[${words.map((word) => JSON.stringify(word)).join(" ")}]` : [],
  );
  return `{${parts.join(", ")}}`;
}

function itemLines(item: ItemOf<"can-apply">): Line[] {
  const { verdict, outcome, reasons, missing, namesNothing, spareVerbs, trimmed } = item;
  return [
    [
      "  ",
      tone(VERDICT_TONES[verdict], verdict.padEnd(4)),
      ` ${formatRef(item)}`,
      tone("dim", verdict === "yes" ? ` (${outcome})` : ""),
    ],
    ...reasons.map((reason) => `       ${reason}`),
    ...missing.map((rule) => `       ${inServerWords(rule)}`),
    ...(namesNothing.length > 0
      ? [tone("yellow", `       No such resource exists, so these can go: ${joinWords(namesNothing, 8)}`)]
      : []),
    ...spareVerbs.map((each) => tone("yellow", `       ${each}, so that gives nothing and can go.`)),
    ...(trimmed === undefined ? [] : ["       Trimmed to what the writer holds:", ...indented(trimmed, 9)]),
  ];
}

export function canApplyLines({ verdict, items, grant }: AnswerOf<"can-apply">): Line[] {
  return [
    [
      tone(VERDICT_TONES[verdict], verdict),
      ` - ${items.filter(({ allowed }) => allowed).length} of ${count(items.length, "object")} would be accepted`,
    ],
    ...items.flatMap(itemLines),
    ...section("A grant that lets the writer apply the change", grant === undefined ? [] : indented(grant, 2)),
  ];
}

export function whoCanApplyLines({ sentence, items }: AnswerOf<"who-can-apply">): Line[] {
  return [tone("bold", sentence), ...items.map(({ subject }) => `  ${formatRef(subject)}`)];
}
