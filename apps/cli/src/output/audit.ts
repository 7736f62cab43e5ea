import type { Escalation, Risk } from "@rolegraph/audit";
import {
  count,
  formatRef,
  formatRoute,
  formatSource,
  hidingGaps,
  joinWords,
  noneRead,
  unique,
  type Gap,
  type Grant,
} from "@rolegraph/rbac";
import { SEVERITY_TONES } from "./problems.ts";
import { tone, type Line } from "./terminal.ts";

const ROUTES_SHOWN = 3;

function routesOf(grants: readonly Grant[]): string[] {
  // The rules of one role come one after another, and share their route.
  const distinct = grants.filter(
    ({ binding, chains }, index) => binding !== grants[index - 1]?.binding || chains !== grants[index - 1]?.chains,
  );
  return unique(distinct.slice(0, ROUTES_SHOWN).map(formatRoute));
}

export function riskLines(risk: Risk): Line[] {
  const { rule, severity, title, message, why, condition, cis, repair } = risk;
  const { cause, subjects, subjectCount, workloads, grants } = risk;
  const names = unique(subjects.map(({ subject }) => formatRef(subject))).slice(0, 5);
  return [
    [
      tone(SEVERITY_TONES[severity], severity),
      " ",
      tone("bold", title),
      tone("dim", ` [${rule}${cis ? `, CIS ${cis}` : ""}]`),
    ],
    [`  ${message}`, tone("dim", cause.source ? `  ${formatSource(cause.source)}` : "")],
    ...(subjectCount > 1 ? [`  Among them: ${names.join(", ")}`] : []),
    ...(workloads.length > 0 ? [`  Runs as ${risk.subject.name}: ${joinWords(workloads.map(formatRef), 4)}`] : []),
    ...routesOf(grants).map((route) => tone("dim", `  ${route}`)),
    `  Why: ${why}${condition ? ` Only if: ${condition}` : ""}`,
    tone("green", `  Repair: ${repair}`),
    "",
  ];
}

/** What a step gives goes unsaid where it is the `target`. */
export function stepLines(steps: Escalation["steps"], target?: string): Line[] {
  return steps.flatMap(({ action, namespace, gives, condition, grants }): Line[] => [
    `  can ${action}${namespace === undefined ? "" : ` in ${namespace}`}${gives === target ? "" : `, which gives ${gives}`}`,
    ...(condition ? [tone("yellow", `    Only if: ${condition}`)] : []),
    ...routesOf(grants).map((route) => tone("dim", `    ${route}`)),
  ]);
}

export function pathLines({ subject, target, summary, severity, steps }: Escalation): Line[] {
  return [
    [tone("bold", formatRef(subject)), " ", tone(SEVERITY_TONES[severity], summary), tone("dim", ` [${target}]`)],
    ...stepLines(steps, target),
  ];
}

export function leftOutLine(
  { builtIn, accepted, worse }: Record<"builtIn" | "accepted" | "worse", number>,
  shown: boolean | undefined,
): Line {
  const folded =
    shown || builtIn === 0
      ? ""
      : `${count(builtIn, "result")} of Kubernetes' own bindings folded away; --built-in shows them. `;
  const returned = worse > 0 ? `${count(worse, "result")} got worse than the baseline accepts.` : "";
  return [
    tone("dim", folded + (accepted > 0 ? `${accepted} accepted by the baseline. ` : "")),
    tone("yellow", returned),
  ];
}

/** The last line of a list of results: their counts, or that there is none. */
export function totalsLine(
  counts: readonly string[],
  noun: string,
  { total, unread }: { total: number; unread: readonly Gap[] },
): string {
  if (total === 0) return noneRead(`No ${noun}s.`, noun, unread);
  return counts.join(", ") + (hidingGaps(unread).length > 0 ? ", among what could be read" : "");
}
