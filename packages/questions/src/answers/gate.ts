import {
  loosenedBaseline,
  loosenedChecks,
  type Loosening,
  newWaysThroughUndescribed,
  parseBaseline,
} from "@rolegraph/audit";
import { dropsInput, hidesInput } from "@rolegraph/manifests";
import {
  compareSeverities,
  count,
  formatGap,
  hidingGaps,
  isInputGap,
  joinWords,
  SEVERITIES,
  severityCalled,
  UserError,
} from "@rolegraph/rbac";
import { newProblemsOf } from "@rolegraph/sources";
import * as z from "zod/mini";
import {
  type ChangeQuery,
  type Findings,
  findingsOf,
  GATE_CAUSES,
  type GateCause,
  newGapsOverClouds,
  newUnknownBindingsOf,
} from "../change-findings.ts";
import { checkNames } from "../lookup.ts";
import { policyFilesOf, policyParams } from "../params/checks.ts";
import { flag, optional, repeated } from "../params/common.ts";
import { question, requireComparison } from "../question.ts";
import { mergeGaps, runQuestion } from "../run-question.ts";
import { earnedVerdict, GATE_VERDICTS } from "../verdict.ts";
import { diffChecks } from "./diff-checks.ts";
import { diffRisks } from "./diff-risks.ts";
import { diff, diffParams } from "./diff.ts";
import { replayQuestion } from "./replay.ts";

export const gateParams = {
  ...diffParams,
  failOn: repeated,
  policy: z.optional(policyParams.policy),
  file: policyParams.file,
  baseline: optional,
  earlierPolicy: z.optional(policyParams.policy),
  earlierBaseline: optional,
  loosened: repeated,
  approved: flag,
};

export type GateParams = z.output<z.ZodMiniObject<typeof gateParams>>;

export function queryOf({ namespace, policy, file, baseline }: GateParams): ChangeQuery {
  return { namespace, baseline, policy: policy === undefined ? undefined : policyFilesOf({ policy, file }) };
}

function looseningsOf({
  policy = [],
  file,
  earlierPolicy,
  baseline,
  earlierBaseline,
  loosened = [],
}: GateParams): Loosening[] {
  return [
    ...(earlierPolicy === undefined
      ? []
      : loosenedChecks(policyFilesOf({ policy: earlierPolicy, file }), policyFilesOf({ policy, file }))),
    ...(baseline === undefined || earlierBaseline === undefined
      ? []
      : loosenedBaseline(parseBaseline(earlierBaseline), parseBaseline(baseline))),
    ...loosened.map((message) => ({ message })),
  ];
}

interface Item {
  readonly cause: GateCause;
  readonly count: number;
  readonly fails: boolean;
  readonly folder?: string;
}

const DOINGS: Readonly<Record<GateCause, (amount: number) => string>> = {
  check: (amount) => `breaks ${count(amount, "check")}`,
  loosened: (amount) => `loosens ${count(amount, "rule")} of the gate`,
  risk: (amount) => `opens ${count(amount, "risk or escalation path", "risks or escalation paths")}`,
  break: (amount) => `would refuse ${count(amount, "kind", "kinds")} of logged request`,
  gain: (amount) => `gives ${count(amount, "subject")} more access`,
  loss: (amount) => `takes access from ${count(amount, "subject")}`,
};

/** The keys of a gain, a loss or a broken check start with what is counted. */
function amountOf(cause: GateCause, keys: readonly string[]): number {
  return cause === "risk" || cause === "break"
    ? keys.length
    : new Set(keys.map((key) => key.slice(0, key.lastIndexOf("\n")))).size;
}

/** To follow "This change". A gain or a loss is told only where it fails the change. */
function sentenceOf(
  items: readonly Item[],
  findings: readonly Findings[],
  doubt: "open" | "approved" | undefined,
  hasPolicy: boolean,
): string {
  const doings = Object.entries(DOINGS).flatMap(([name, describe]) => {
    const own = items.filter(({ cause, fails }) => cause === name && (fails || (cause !== "gain" && cause !== "loss")));
    const [first] = own;
    if (!first) return [];
    const keys = findings.flatMap((each) => [...(each.keys.get(first.cause) ?? [])]);
    return describe(first.cause === "loosened" ? first.count : amountOf(first.cause, keys));
  });
  if (doubt === "open") doings.push("could not be fully checked");
  if (doubt === "approved") doings.push("has a reviewer's approval for what could not be checked");
  if (doings.length > 0) return `This change ${joinWords(doings)}.`;
  return items.length === 0
    ? "Nobody's access changes."
    : `This change ${hasPolicy ? "breaks no check and " : ""}opens no risk.`;
}

export const gate = question({
  summary:
    "Whether the proposed change may pass: `pass`, `fail`, or `unknown` if it touches something that was not analysed. `items` count what it does. By default it fails on a new or worse risk, and on a broken check of `policy`.",
  params: gateParams,
  takes: ["auditLog"],
  meanings: {
    failOn:
      "What fails the change: any of gain, loss, risk and break, or never. high, medium or low stands for the risks of that severity or above.",
    earlierPolicy: "The policy's text before the change. Loosening it fails the change.",
    earlierBaseline: "The baseline's text before the change. Accepting more fails the change.",
    loosened: "A sentence for each other rule that the change loosens.",
    approved: "A reviewer has seen the touched gaps and loosened rules. They are listed, and do not fail the change.",
  },
  cost: "slow",
  // Its gaps are those of the answers that it is made of.
  dependsOn: { lists: [], isAboutChange: true },
  answer: (t) =>
    t.object({
      verdict: t.oneOf(GATE_VERDICTS),
      sentence: t.text,
      /** With `folder`: what shows only when that part of the source is taken by itself. */
      items: t.list(t.object({ cause: t.oneOf(GATE_CAUSES), count: t.number, fails: t.boolean, folder: t.maybeText })),
      loosened: t.list(t.object({ message: t.text, source: t.source, check: t.maybeText })),
      /** The objects of the change that the API server would refuse. Once mended, they may do harm. */
      invalid: t.problems,
      /** Without `failOn` and `policy`: what would keep a gate from passing. */
      notes: t.texts,
      approved: t.flag,
    }),
  handler(_, params, given, inputs) {
    const { namespace, failOn = ["risk"], policy, file, approved } = params;
    const comparison = requireComparison(given);
    const failing = SEVERITIES.filter((each) =>
      failOn.some((word) => compareSeverities(each, severityCalled(word) ?? "error") <= 0 && severityCalled(word)),
    );
    const isSevere = (key: string): boolean => failing.some((each) => key.startsWith(`${each} `));
    checkNames(
      failOn.filter((word) => !severityCalled(word)),
      [...GATE_CAUSES, "never"].map((name) => ({ name })),
      "cause to fail on",
    );
    if (failOn.includes("break") && !inputs.auditLog)
      throw new UserError("To fail on a break takes the requests to replay.", "Add --audit-log FILE.");
    const isGate = !failOn.includes("never");
    const [findings, loosened] = [findingsOf(comparison, queryOf(params), inputs), looseningsOf(params)];
    const items: Item[] = findings.flatMap(({ folder, keys }) =>
      [...keys].flatMap(([cause, own]) =>
        own.size === 0
          ? []
          : {
              cause,
              count: amountOf(cause, [...own]),
              fails:
                isGate &&
                (cause === "check" || failOn.includes(cause) || (cause === "risk" && [...own].some(isSevere))),
              folder: folder?.name,
            },
      ),
    );
    if (loosened.length > 0) items.push({ cause: "loosened", count: loosened.length, fails: isGate && !approved });

    const checks = policy === undefined ? undefined : runQuestion(diffChecks, comparison, { policy, file, limit: 0 });
    const replayed = inputs.auditLog && runQuestion(replayQuestion, comparison, { namespace }, inputs);
    const unknown = [
      ...newUnknownBindingsOf(comparison),
      ...newWaysThroughUndescribed(comparison.before.policy, comparison.after.policy),
      ...newGapsOverClouds(comparison),
    ];
    const read = mergeGaps([
      runQuestion(diff, comparison, { namespace, limit: 0 }),
      runQuestion(diffRisks, comparison, { namespace, limit: 0 }),
      ...[checks ?? [], replayed ?? []].flat(),
      { unread: isGate ? unknown : [], partial: isGate && unknown.length > 0 },
    ]);
    const invalid = newProblemsOf(comparison).filter((each) => dropsInput(each) && !hidesInput(each));
    // A reviewer can read what the change holds, but not what a cluster refused or a log lacks.
    const open = read.unread.filter((gap) => !(approved && isInputGap(gap) && gap.type !== "slice"));
    const isInDoubt =
      (isGate && !approved && invalid.length > 0) ||
      checks?.problems.some(({ severity }) => severity === "error") === true;
    const doubt = earnedVerdict(isInDoubt ? "unknown" : "pass", open);
    const isUnchecked = hidingGaps(read.unread).length + invalid.length > 0;
    return {
      verdict: items.some(({ fails }) => fails) ? "fail" : doubt,
      sentence: sentenceOf(
        items,
        findings,
        doubt === "unknown" || (isUnchecked && !approved) ? "open" : isUnchecked ? "approved" : undefined,
        policy !== undefined,
      ),
      ...{ items, loosened, invalid, notes: isGate ? [] : unknown.map(formatGap), approved: approved || undefined },
      ...read,
    };
  },
});
