import type { Fix } from "@rolegraph/manifests";
import {
  compareRefs,
  compareText,
  getOrCreate,
  HELD_RULES,
  memoize,
  type ObjectRef,
  type Policy,
  type RbacMetadata,
  refOf,
  SEVERITIES,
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
  const { ignore, derivedFrom, authorizer } = (found ?? {}) as RbacMetadata & Partial<ObjectRef>;
  return (
    authorizer !== undefined || derivedFrom === HELD_RULES || Boolean(ignore?.includes(rule) || ignore?.includes("all"))
  );
}

/** Every finding that no annotation silences: the most severe first, then in the order of the files. */
export const lint = memoize((policy: Policy) => findingsBy(policy, LINT_RULES));

/** Those on labels and selectors that aggregate nothing. They take no look at rules or bindings, so they are quick. */
export const aggregationFindings = memoize((policy: Policy) =>
  findingsBy(policy, [selectorNearMiss, selectorMatchesNothing, aggregationLabelUnused]),
);

const findingsIn = memoize((_: Policy) => new Map<LintRule, readonly Finding[]>());

function findingsOf(whole: Policy, rule: LintRule): readonly Finding[] {
  const policy = rule.ignoresBindings ? whole.withoutBindings : whole;
  return getOrCreate(findingsIn(policy), rule, () => {
    const findings: Finding[] = [];
    for (const { severity, object, message, source = object.source, fix } of rule.check(policy)) {
      if (!isSilenced(policy, object, rule.name))
        findings.push({ rule: rule.name, severity, object: refOf(object), message, ...source, fix });
    }
    return findings;
  });
}

function findingsBy(policy: Policy, rules: readonly LintRule[]): readonly Finding[] {
  const findings = ([] as Finding[]).concat(
    ...Array.from(tracked("Checking every role and binding", rules), (rule) => findingsOf(policy, rule)),
  );
  return findings.sort(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      compareText(a.file ?? "", b.file ?? "") ||
      (a.line ?? 0) - (b.line ?? 0) ||
      compareRefs(a.object, b.object),
  );
}
