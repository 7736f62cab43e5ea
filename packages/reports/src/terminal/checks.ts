/** Checks and their violations for a terminal. */
import type { Violation } from "@rolegraph/audit";
import type { AnswerOf } from "@rolegraph/questions";
import {
  count,
  formatCommand,
  formatRef,
  formatResource,
  formatSource,
  signedIn,
  type SubjectAccessReviewSpec,
} from "@rolegraph/rbac";
import { verdictOfChecks } from "../checks.ts";
import { grantLines, hintLines } from "./grants.ts";
import { type Line, tone } from "./lines.ts";
import { verdictLine } from "./problems.ts";
import { stepLines } from "./risks.ts";

/** The table shows this many violations of each check. */
export const VIOLATIONS_SHOWN = 20;
const GRANTS_SHOWN = 3;
const EDITS_SHOWN = 5;

const TONES = { violated: "red", invalid: "red", unknown: "yellow", holds: "green" } as const;

/** The kubectl command that confirms a request. It adds the groups that signing in adds. */
function confirmationOf({
  user,
  groups,
  resourceAttributes: asked,
  nonResourceAttributes: url,
}: SubjectAccessReviewSpec): string {
  const implicit = signedIn(user).groups;
  const who = [
    `--as=${user ?? "anyone"}`,
    ...groups.filter((group) => !implicit.includes(group)).map((group) => `--as-group=${group}`),
  ];
  const what = !asked
    ? [url?.verb ?? "", url?.path ?? ""]
    : [
        asked.verb,
        formatResource(asked.group, asked.resource) + (asked.name ? `/${asked.name}` : ""),
        ...(asked.subresource ? [`--subresource=${asked.subresource}`] : []),
        asked.namespace ? `--namespace=${asked.namespace}` : "--all-namespaces",
      ];
  return formatCommand("kubectl", "auth", "can-i", ...what, ...who);
}

function violationLines({ subject, message, request, grants, steps, cut, nearMisses = [] }: Violation): Line[] {
  const within = (line: Line): Line => ["  ", ...[line].flat()];
  return [
    ["  ", tone("bold", formatRef(subject)), ` ${message}`],
    ...(steps ? stepLines(steps) : grants.slice(0, GRANTS_SHOWN).flatMap(grantLines)).map(within),
    ...(!steps && grants.length > GRANTS_SHOWN
      ? [tone("dim", `    and ${count(grants.length - GRANTS_SHOWN, "more grant")}`)]
      : []),
    ...hintLines(nearMisses.slice(0, GRANTS_SHOWN)).map(within),
    // EKS's access policies do not apply under --as, so kubectl would say no.
    ...(grants.length > 0 && grants.every(({ binding }) => binding.authorizer === "eks")
      ? []
      : [tone("dim", `    Confirm: ${confirmationOf(request)}`)]),
    ...cut
      .slice(0, EDITS_SHOWN)
      .map((edit, index): Line => [
        tone("green", `    ${index === 0 ? "Fix:" : "and:"} ${edit.message}`),
        tone("dim", edit.source ? `  ${formatSource(edit.source)}` : ""),
      ]),
    ...(cut.length > EDITS_SHOWN ? [tone("green", `    and ${count(cut.length - EDITS_SHOWN, "more edit")}`)] : []),
  ];
}

/** `total` is how many violations of this check there are to tell of. */
export function checkLines(
  { name, verdict, sentence = "", description, source }: AnswerOf<"check">["checks"][number],
  items: readonly Violation[],
  total: number,
): Line[] {
  const own = items.filter(({ check }) => check === name);
  return [
    [
      tone(TONES[verdict], verdict.padEnd(8)),
      " ",
      tone("bold", name),
      `  ${sentence}`,
      tone("dim", source && verdict !== "holds" ? `  ${formatSource(source)}` : ""),
    ],
    ...(description && total > 0 ? [tone("dim", `  ${description.replace(/\s+/g, " ")}`)] : []),
    ...own.flatMap(violationLines),
    ...(total > own.length ? [`  and ${count(total - own.length, "more violation")}; -o json lists all`] : []),
    ...(total > 0 ? [""] : []),
  ];
}

export function checkResultLines(answer: AnswerOf<"check">): Line[] {
  return [
    ...answer.checks.flatMap((check) => checkLines(check, answer.items, check.violations)),
    verdictLine(answer.verdict, verdictOfChecks(answer)),
  ];
}
