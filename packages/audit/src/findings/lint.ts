import type { Fix } from "@rolegraph/manifests";
import {
  compareRefs,
  compareText,
  memoize,
  refOf,
  SEVERITIES,
  type ObjectRef,
  type Policy,
  type Severity,
} from "@rolegraph/rbac";
import { tracked } from "../progress.ts";
import type { LintRule } from "./rule.ts";
import { aggregationLabelUnused } from "./rules/aggregation-label-unused.ts";
import { LINT_RULES } from "./rules/index.ts";
import { selectorMatchesNothing } from "./rules/selector-matches-nothing.ts";
import { selectorNearMiss } from "./rules/selector-near-miss.ts";

export interface Finding {
  readonly rule: string;
  readonly severity: Severity;
  readonly object: ObjectRef;
  readonly message: string;
  readonly file?: string;
  readonly line?: number;
  readonly fix?: Fix;
}

function isSilenced(policy: Policy, object: ObjectRef, rule: string): boolean {
  const known = "roleRef" in object || "rules" in object || "serviceAccount" in object;
  const found = known
    ? object
    : object.kind.endsWith("Binding")
      ? policy.binding(object)
      : policy.role(object.name, object.namespace);
  const { ignore } = (found ?? {}) as { ignore?: readonly string[] };
  return Boolean(ignore?.includes(rule) || ignore?.includes("all"));
}

/** Every finding that no annotation silences: the most severe first, then in the order of the files. */
export const lint = memoize((policy: Policy) => findingsBy(policy, LINT_RULES));

/** Those on labels and selectors that aggregate nothing. They take no look at rules or bindings, so they are quick. */
export const aggregationFindings = memoize((policy: Policy) =>
  findingsBy(policy, [selectorNearMiss, selectorMatchesNothing, aggregationLabelUnused]),
);

function findingsBy(policy: Policy, rules: readonly LintRule[]): readonly Finding[] {
  const findings: Finding[] = [];
  for (const rule of tracked("Checking every role and binding", rules)) {
    for (const { severity, object, message, source = object.source, fix } of rule.check(policy)) {
      if (!isSilenced(policy, object, rule.name))
        findings.push({ rule: rule.name, severity, object: refOf(object), message, ...source, fix });
    }
  }
  return findings.sort(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      compareText(a.file ?? "", b.file ?? "") ||
      (a.line ?? 0) - (b.line ?? 0) ||
      compareRefs(a.object, b.object),
  );
}
