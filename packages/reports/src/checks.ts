/** The wording of checks' results, the same in the terminal, the browser and every export. */
import type { Break, Replay, Violation } from "@rolegraph/audit";
import type { AnswerOf } from "@rolegraph/questions";
import {
  capitalized,
  count,
  formatRef,
  formatRequest,
  type Gap,
  joinWords,
  keyOf,
  noneRead,
  partialWarning,
  quoted,
  type SourceLocation,
  unique,
} from "@rolegraph/rbac";
import { type CiReport, type CiResult, type CiRule, verdictPartOf } from "./sarif.ts";

type Summary = Pick<AnswerOf<"check">, "checks" | "problems">;

export const CHECK_VERDICTS = {
  violated: "Violated",
  invalid: "Has an error",
  unknown: "Unknown",
  holds: "Holds",
} as const;

/** Whether the policy file has an error, so that some rule of the team's may not have been checked. */
export function hasPolicyError({ problems }: Summary): boolean {
  return problems.some(({ severity }) => severity === "error");
}

export function verdictOfChecks(answer: Summary): string {
  const { checks } = answer;
  const howMany = (verdict: keyof typeof CHECK_VERDICTS): number =>
    checks.filter((each) => each.verdict === verdict).length;
  const all = count(checks.length, "check");
  if (checks.length === 0) return "The policy file has an error, so nothing was checked.";
  if (howMany("holds") === checks.length)
    return hasPolicyError(answer)
      ? `The policy file has an error. Its ${all} that could be read ${checks.length === 1 ? "holds" : "hold"}.`
      : checks.length === 1
        ? "The check holds."
        : `All ${all} hold.`;
  const words = {
    violated: ["is violated", "are violated"],
    invalid: ["has an error", "have an error"],
    unknown: ["is unknown", "are unknown"],
    holds: ["holds", "hold"],
  };
  const parts = Object.entries(words).flatMap(([verdict, [one, many]]) => {
    const amount = howMany(verdict as keyof typeof words);
    return amount > 0 ? `${amount} ${(amount === 1 ? one : many) ?? ""}` : [];
  });
  return `Of ${all}, ${joinWords(parts)}.`;
}

/** What a change does to the checks, in one sentence. */
export function verdictOfChange(answer: AnswerOf<"diff-checks">): string {
  const { checks, unread } = answer;
  const broken = checks.filter(({ added }) => added > 0).length;
  if (broken > 0) return `This change breaks ${count(broken, "check")}.`;
  if (hasPolicyError(answer)) return "The policy file has an error, so the change was not fully checked.";
  const still = checks.filter(({ verdict }) => verdict === "violated").length;
  const rest = still > 0 ? ` ${capitalized(count(still, "check was", "checks were"))} violated before it.` : "";
  return (
    (answer.partial && unread.length === 0
      ? "No check breaks, but invalid objects were left out."
      : noneRead("This change breaks no check.", "broken check", unread)) + rest
  );
}

/** Where a violation is best mended, or else where its check is written. */
export function placeOfViolation(
  { cut, grants }: Violation,
  check: AnswerOf<"check">["checks"][number] | undefined,
): SourceLocation | undefined {
  return (
    cut.find(({ source }) => source)?.source ??
    grants.find(({ binding }) => binding.source)?.binding.source ??
    check?.source
  );
}

/** The cut as one sentence. Empty if there is none. */
export function describeCut({ cut }: Violation, limit = 3): string {
  const edits = cut.map(({ message }, index) =>
    index === 0 ? message : message.replace(/^./, (first) => first.toLowerCase()),
  );
  return cut.length === 0 ? "" : `${joinWords(edits, limit)}.`;
}

export function describeBreak({ user, request, names, count: times }: Break): string {
  return `${user} could no longer ${formatRequest(request)}${names?.length ? `, such as ${joinWords(quoted(names.slice(0, 2)), Infinity, "or")}` : ""} (${count(times, "time")} in the log)`;
}

export function verdictOfReplay(
  { breaks, replayed, unexplained, unread: own }: Replay,
  others: readonly Gap[],
): string {
  const unread = [...others, ...own];
  const rest =
    unexplained > 0
      ? ` ${capitalized(count(unexplained, "other was", "others were"))} not judged: no role that was read allowed ${unexplained === 1 ? "it" : "them"} before.`
      : "";
  if (breaks.length === 0)
    return noneRead(`None of ${count(replayed, "logged request")} would be refused.`, "refused request", unread) + rest;
  const [refused, users] = [
    breaks.reduce((sum, each) => sum + each.count, 0),
    unique(breaks.map(({ user }) => user)).length,
  ];
  return `${count(refused, "logged request")} of ${count(users, "user")} would be refused, out of ${count(replayed, "", "").trim()}.${rest}`;
}

/** The violations, and the policy file's own errors, for SARIF and GitHub's annotations. */
export function ciReportOfChecks(answer: AnswerOf<"check">): CiReport {
  const { checks, items, problems } = answer;
  const byName = new Map(checks.map((each) => [each.name, each]));
  const results = items.map((item): CiResult => ({
    rule: item.check,
    severity: "error",
    about: formatRef(item.subject),
    message: `${capitalized(item.message)}. ${describeCut(item)}`.trim(),
    ...placeOfViolation(item, byName.get(item.check)),
    fingerprint: `${item.check} ${keyOf(item.subject)}`,
  }));
  const own = problems.map(({ severity, message, source }): CiResult => ({
    rule: POLICY_RULE.name,
    severity,
    about: "Policy file",
    message,
    ...source,
  }));
  const rules = [...byName.values()].map(({ name, sentence = name, description }): CiRule => ({
    name,
    title: sentence,
    help: description ?? sentence,
    severity: "error",
    isSecurity: true,
  }));
  return {
    results: [...results, ...own],
    rules: [...rules, POLICY_RULE],
    ...verdictPartOf(answer),
    warning: partialWarning(answer) ?? (hasPolicyError(answer) ? "The policy file has an error." : undefined),
  };
}

const POLICY_RULE: CiRule = {
  name: "rolegraph/policy-file",
  title: "A mistake in the policy file",
  help: "A check with an error is not decided.",
};
