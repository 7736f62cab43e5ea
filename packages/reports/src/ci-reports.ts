/** Findings, risks and escalation paths for SARIF and GitHub's annotations. */
import { fingerprintOfPath, LINT_RULES, RISK_RULES, TARGETS } from "@rolegraph/audit";
import type { AnswerOf } from "@rolegraph/questions";
import { capitalized, count, formatRef, keyOf } from "@rolegraph/rbac";
import { type CiReport, verdictPartOf } from "./sarif.ts";

export function ciReportOfFindings(answer: AnswerOf<"lint">): CiReport {
  return {
    results: answer.items.map((item) => ({ ...item, about: formatRef(item.object) })),
    rules: LINT_RULES.map(({ name, finds }) => ({ name, title: capitalized(name.replaceAll("-", " ")), help: finds })),
    ...verdictPartOf(answer),
  };
}

export function ciReportOfRisks(answer: AnswerOf<"risks">): CiReport {
  return {
    results: answer.items.map(({ rule, severity, subject, title, message, repair, cause }) => ({
      rule,
      severity,
      about: formatRef(subject),
      message: `${title}. ${message} ${repair}`,
      ...cause.source,
      fingerprint: `${rule} ${keyOf(cause)} ${keyOf(subject)}`,
    })),
    rules: RISK_RULES.map(({ name, title, severity, why, narrower = "" }) => ({
      name,
      title,
      severity,
      help: `${why} ${narrower}`.trim(),
      isSecurity: true,
    })),
    ...verdictPartOf(answer),
  };
}

export function ciReportOfPaths(answer: AnswerOf<"escalations">): CiReport {
  return {
    results: answer.items.map((path) => ({
      rule: path.target,
      severity: path.severity,
      about: formatRef(path.subject),
      message: `${capitalized(path.summary)}: it can ${path.steps.map(({ action }) => action).join(", then ")}.${path.subjectCount === undefined ? "" : ` So can ${count(path.subjectCount - 1, "other")}.`}`,
      ...path.steps[0]?.grants[0]?.binding.source,
      fingerprint: fingerprintOfPath(path),
    })),
    rules: Object.entries(TARGETS).map(([name, { title, severity, outcome }]) => ({
      name,
      title,
      severity,
      isSecurity: true,
      help: `The subject can ${outcome}, by permissions that lead from one to the next. Taking away any one step closes that path.`,
    })),
    ...verdictPartOf(answer),
  };
}
