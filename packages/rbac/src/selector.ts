import type { LabelSelector, Labels, Requirement } from "./model.ts";

export function labelValue(labels: Labels | undefined, key: string): string | undefined {
  return labels && Object.hasOwn(labels, key) ? labels[key] : undefined;
}

/** Everything that a selector asks for, all of which must hold. */
export function requirementsOf({ matchLabels = {}, matchExpressions = [] }: LabelSelector): Requirement[] {
  const equalities = Object.entries(matchLabels).map(([key, value]): Requirement => ({
    key,
    operator: "In",
    values: [value],
  }));
  return [...equalities, ...matchExpressions];
}

export function satisfies(labels: Labels | undefined, { key, operator, values = [] }: Requirement): boolean {
  const value = labelValue(labels, key);
  switch (operator) {
    case "In":
      return value !== undefined && values.includes(value);
    case "NotIn":
      return value === undefined || !values.includes(value);
    case "Exists":
      return value !== undefined;
    case "DoesNotExist":
      return value === undefined;
  }
}

/** Whether only a role that carries the key can satisfy the requirement. */
export function needsKey({ operator }: Requirement): boolean {
  return operator === "In" || operator === "Exists";
}

/** In the syntax of `kubectl get -l`. */
export function formatRequirement({ key, operator, values = [] }: Requirement): string {
  switch (operator) {
    case "In":
      return values.length === 1 ? `${key}=${values.join()}` : `${key} in (${values.join(", ")})`;
    case "NotIn":
      return `${key} notin (${values.join(", ")})`;
    case "Exists":
      return key;
    case "DoesNotExist":
      return `!${key}`;
  }
}

export function formatSelector(selector: LabelSelector): string {
  return requirementsOf(selector).map(formatRequirement).join(", ") || "every ClusterRole";
}
