import { workloadsOf } from "../../accounts.ts";
import type { BindingRule } from "../binding-rule.ts";

export const tokenOnEveryNode: BindingRule = {
  name: "token-on-every-node",
  title: "A powerful account runs on every node",
  why: "A DaemonSet puts its token on each node, so whoever breaks out of any container gets this access.",
  cis: "5.1.6",
  severity: "error",
  narrower: "Move the powerful work into a Deployment with an account of its own.",
  severityOf(policy, { subject }, worst) {
    if (!workloadsOf(policy, subject).some(({ kind, noToken }) => kind === "DaemonSet" && !noToken)) return undefined;
    const severity = worst(({ isPotential }) => !isPotential);
    return severity === "note" ? undefined : severity;
  },
};
