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
import { LINT_RULES } from "./rules/index.ts";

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
  const known = "roleRef" in object || "rules" in object;
  const found = known
    ? object
    : object.kind.endsWith("Binding")
      ? policy.binding(object)
      : policy.role(object.name, object.namespace);
  const { ignore } = (found ?? {}) as { ignore?: readonly string[] };
  return Boolean(ignore?.includes(rule) || ignore?.includes("all"));
}

/** Every finding that no annotation silences: the most severe first, then in the order of the files. */
export const lint = memoize((policy: Policy): readonly Finding[] => {
  const findings: Finding[] = [];
  for (const rule of LINT_RULES) {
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
});
