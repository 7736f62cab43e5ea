import { type BaselineEntry, describeAcceptance, type Escalation, type Risk } from "@rolegraph/audit";
import type { AnswerOf, BaselineCounts } from "@rolegraph/questions";
import {
  capitalized,
  count,
  formatRef,
  formatRoute,
  formatPlace,
  type Grant,
  joinWords,
  keyOf,
  SEVERITIES,
  type Severity,
  unique,
} from "@rolegraph/rbac";
import { type Line, SEVERITY_TONES, type Span, tone, totalsLine } from "./lines.ts";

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
    [`  ${message}`, tone("dim", cause.source ? `  ${formatPlace(cause.source)}` : "")],
    ...(subjectCount > 1 ? [`  Among them: ${names.join(", ")}`] : []),
    ...(workloads.length > 0 ? [`  Runs as ${risk.subject.name}: ${joinWords(workloads.map(formatRef), 4)}`] : []),
    ...routesOf(grants).map((route) => tone("dim", `  ${route}`)),
    `  Why: ${why}${condition ? ` Only if: ${condition}` : ""}`,
    tone("green", `  Repair: ${repair}`),
    tone("dim", `  Id: ${rule} ${keyOf(risk.subject)} ${risk.namespace ?? "cluster-wide"}`),
    "",
  ];
}

/** What a step gives goes unsaid where it is the `target`. */
export function stepLines(steps: Escalation["steps"], target?: string): Line[] {
  return steps.flatMap(({ action, namespace, gives, condition, grants }): Line[] => [
    `  can ${action}${namespace === undefined ? "" : ` in ${namespace}`}${gives === target ? "" : `, which gives ${gives === "node" ? "control of a node" : gives}`}`,
    ...(condition ? [tone("yellow", `    Only if: ${condition}`)] : []),
    ...routesOf(grants).map((route) => tone("dim", `    ${route}`)),
  ]);
}

export function pathLines({ subject, target, summary, severity, steps, subjectCount }: Escalation): Line[] {
  const others = subjectCount === undefined ? "" : ` and ${count(subjectCount - 1, "other")} with the same path`;
  return [
    [
      tone("bold", formatRef(subject)),
      others,
      " ",
      tone(SEVERITY_TONES[severity], summary),
      tone("dim", ` [${target}]`),
    ],
    ...stepLines(steps, target),
  ];
}

const ENTRIES_SHOWN = 20;

function entryLines(lead: string, entries: readonly BaselineEntry[]): Line[] {
  if (entries.length === 0) return [];
  const more =
    entries.length > ENTRIES_SHOWN ? [`  and ${entries.length - ENTRIES_SHOWN} more; -o json lists all`] : [];
  return [
    tone("yellow", lead),
    ...entries
      .slice(0, ENTRIES_SHOWN)
      .map((entry): Line => [`  ${entry.id}  `, tone("dim", describeAcceptance(entry))]),
    ...more,
  ];
}

/** What was left out, what came back, and what the baseline no longer needs. */
export function leftOutLines(
  { builtIn, inherited, accepted, worse, expired, returned, stale = [] }: BaselineCounts,
  shown: boolean | undefined,
): Line[] {
  const left = [
    !shown &&
      builtIn > 0 &&
      `${count(builtIn, "result")} of Kubernetes' own bindings folded away; --built-in shows them.`,
    Boolean(inherited) && `${count(inherited ?? 0, "cluster-wide result")} of other subjects left out by -n.`,
    accepted > 0 && `${accepted} accepted by the baseline.`,
  ];
  const entriesThat = (status: string): BaselineEntry[] =>
    returned.filter((each) => each.status === status).map(({ entry }) => entry);
  return [
    tone("dim", left.filter(Boolean).join(" ")),
    ...entryLines(`${count(worse, "result")} got worse than the baseline accepts.`, entriesThat("worse")),
    ...entryLines(`The acceptance of ${count(expired, "result")} has expired.`, entriesThat("expired")),
    ...entryLines(
      `${count(stale.length, "entry of the baseline no longer occurs", "entries of the baseline no longer occur")}; --prune removes ${stale.length > 1 ? "them" : "it"}.`,
      stale,
    ),
  ];
}

export function triageLines({ items, total }: AnswerOf<"triage">): Line[] {
  const severityOf = (severity: Severity): Span => tone(SEVERITY_TONES[severity], severity.padEnd("warning ".length));
  return [
    ...items.flatMap(({ type, title, severity, subjects, subjectCount }): Line[] => {
      const lines = subjects.flatMap((each): Line[] => [
        [
          type === "subject" ? "" : "  ",
          severityOf(each.severity),
          tone("bold", formatRef(each.subject)),
          tone("dim", each.members ? ` (${each.members})` : ""),
        ],
        [" ".repeat(type === "subject" ? 8 : 10) + each.sentence, tone("dim", ` [${each.rules.join(", ")}]`)],
      ]);
      const more =
        subjectCount > subjects.length
          ? [tone("dim", `  and ${count(subjectCount - subjects.length, "more subject")}`)]
          : [];
      return type === "subject"
        ? lines
        : [
            [
              severityOf(severity),
              tone("bold", type === "add-on" ? `Add-on ${title}` : `${title} with the same risks`),
            ],
            ...lines,
            ...more,
          ];
    }),
    ...(total > items.length
      ? [`and ${count(total - items.length, "more subject or add-on", "more subjects and add-ons")}`]
      : []),
    "",
  ];
}

/** What one subject's risks lead to, which may be worse than any of them. */
export function onwardLines({ items }: AnswerOf<"escalations">): Line[] {
  const onward = items.filter(({ length }) => length > 0);
  if (onward.length === 0) return [];
  return [
    [tone("bold", "Where this leads"), tone("dim", "  rolegraph escalations has the steps, and gates them")],
    ...onward.map(({ severity, summary }): Line => [
      tone(SEVERITY_TONES[severity], severity),
      ` ${capitalized(summary)}`,
    ]),
    "",
  ];
}

export function riskTotalsLines(answer: AnswerOf<"risks">, builtIn: boolean | undefined): Line[] {
  const counts = SEVERITIES.map((each) => count(answer.counts[each], each));
  return [totalsLine(counts, "risk", answer), ...leftOutLines(answer, builtIn)];
}
