import type { BindingRule } from "../binding-rule.ts";

export const defaultAccount: BindingRule = {
  name: "default-account",
  title: "A default account is bound",
  why: "Every pod of the namespace that names no account gets this access.",
  cis: "5.1.5",
  severity: "warning",
  narrower: "Give the workload an account of its own, and bind that.",
  severityOf: (_, { subject }, worst) =>
    subject.kind === "ServiceAccount" && subject.name === "default" ? (worst() ?? "note") : undefined,
};
