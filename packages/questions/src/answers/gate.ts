import { dropsInput } from "@rolegraph/manifests";
import { hidingGaps, UserError } from "@rolegraph/rbac";
import * as z from "zod/mini";
import { checkNames } from "../lookup.ts";
import { policyParams } from "../params/checks.ts";
import { repeated } from "../params/common.ts";
import { question, requireComparison } from "../question.ts";
import { mergeGaps, runQuestion } from "../run-question.ts";
import { GATE_VERDICTS, type GateVerdict } from "../verdict.ts";
import { diffChecks } from "./diff-checks.ts";
import { diffRisks } from "./diff-risks.ts";
import { diff, diffParams } from "./diff.ts";
import { replayQuestion } from "./replay.ts";

/** What a gate can fail on. `check` is a check of the policy that the change breaks, and counts whenever a policy is given. */
export const GATE_CAUSES = ["gain", "loss", "risk", "break", "check"] as const;

export const gate = question({
  summary:
    "Whether the proposed change may pass: `pass`, `fail`, or `unknown` if something that bears on it was not analysed. `items` count what it does. By default it fails on a new or worse risk, and on a broken check of `policy`.",
  params: { ...diffParams, failOn: repeated, policy: z.optional(policyParams.policy), file: policyParams.file },
  takes: ["auditLog"],
  meanings: { failOn: "What fails the change: any of gain, loss, risk and break, or never." },
  cost: "slow",
  // Its gaps are those of the answers that it is made of.
  dependsOn: { lists: [] },
  answer: (t) =>
    t.object({
      verdict: t.oneOf(GATE_VERDICTS),
      items: t.list(t.object({ cause: t.oneOf(GATE_CAUSES), count: t.number, fails: t.boolean })),
    }),
  handler({ policy: { snapshot } }, { namespace, failOn = ["risk"], policy, file }, comparison, inputs) {
    checkNames(
      failOn,
      [...GATE_CAUSES, "never"].map((name) => ({ name })),
      "cause to fail on",
    );
    if (failOn.includes("break") && !inputs.auditLog)
      throw new UserError("To fail on a break takes the requests to replay.", "Add --audit-log FILE.");
    const overview = runQuestion(diff, requireComparison(comparison), { namespace, limit: 0 });
    const risks = runQuestion(diffRisks, comparison, { namespace, limit: 0 });
    const checks = policy === undefined ? undefined : runQuestion(diffChecks, comparison, { policy, file, limit: 0 });
    const replayed = inputs.auditLog && runQuestion(replayQuestion, comparison, { namespace }, inputs);
    const counts = {
      gain: overview.gainers,
      loss: overview.losers,
      risk: risks.opened.risks.total + risks.opened.paths.total,
      break: replayed?.breaks.length ?? 0,
      check: checks?.checks.filter(({ added }) => added > 0).length ?? 0,
    };
    const isGate = !failOn.includes("never");
    const items = GATE_CAUSES.filter((cause) => counts[cause] > 0).map((cause) => ({
      cause,
      count: counts[cause],
      fails: isGate && (cause === "check" || failOn.includes(cause)),
    }));
    const read = mergeGaps([overview, risks, checks ?? [], replayed ?? []].flat());
    // An invalid object may do harm once it is mended.
    const isInDoubt =
      hidingGaps(read.unread).length > 0 ||
      (isGate && snapshot.problems.some(dropsInput)) ||
      Boolean(replayed?.doubts.length) ||
      checks?.problems.some(({ severity }) => severity === "error");
    const verdict: GateVerdict = items.some(({ fails }) => fails) ? "fail" : isInDoubt ? "unknown" : "pass";
    return { verdict, items, ...read };
  },
});
