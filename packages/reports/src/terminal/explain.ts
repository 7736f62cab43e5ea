import type { AnswerOf, ItemOf } from "@rolegraph/questions";
import { formatRule, formatPlace, unique } from "@rolegraph/rbac";
import { DENIAL_HEADLINES, furtherMisses, scopeOfDenial, verbOfDenial } from "../denials.ts";
import { hintLines } from "./grants.ts";
import { indented, type Line, section, tone } from "./lines.ts";

function diagnosisLines({ message, fix, source }: ItemOf<"explain">["diagnoses"][number]): Line[] {
  return [
    ["  ", tone("yellow", "Cause"), `: ${message}`, tone("dim", source ? `  ${formatPlace(source)}` : "")],
    ...(fix ? [["  ", tone("green", "Fix"), `: ${fix}`]] : []),
  ];
}

function itemLines(item: ItemOf<"explain">): Line[] {
  const { text, kind, user = "Someone", rules, explanation, notes, diagnoses } = item;
  const headline = DENIAL_HEADLINES[kind];
  return [
    tone("dim", text.replace(/\s+/g, " ")),
    ...(headline ? [tone("yellow", `  ${headline}.`)] : []),
    ...rules.map((rule) => tone("bold", `  ${user} ${verbOfDenial(item)} ${formatRule(rule)} ${scopeOfDenial(item)}`)),
    ...(explanation ? [`  ${explanation}`] : []),
    ...diagnoses.flatMap(diagnosisLines),
    ...hintLines(furtherMisses(item)),
    ...notes.map((note) => `  ${note}`),
    "",
  ];
}

export function explainLines({ items, yaml, commands, effect }: AnswerOf<"explain">): Line[] {
  return [
    ...items.flatMap(itemLines),
    ...[
      ...section("Manifests to apply", yaml === undefined ? [] : indented(yaml, 0)),
      ...section("Commands to run", commands),
      ...section("What that changes", effect ? [effect.sentence] : []),
    ].slice(1),
  ];
}

/** What whoever applies the manifests alone must be told. */
export function notesOnManifests({ items, commands, effect }: AnswerOf<"explain">): string[] {
  return unique([
    ...items.flatMap(({ diagnoses }) => diagnoses.map(({ message, fix = "" }) => `${message} ${fix}`)),
    ...items.flatMap(({ notes }) => notes),
    ...commands.map((each) => `then run: ${each}`),
    ...(effect ? [effect.sentence] : []),
  ]);
}
