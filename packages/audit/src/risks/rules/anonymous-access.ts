import { isAnonymous } from "../../default-policy.ts";
import type { BindingRule } from "../binding-rule.ts";

export const anonymousAccess: BindingRule = {
  name: "anonymous-access",
  title: "Open to anyone, without signing in",
  why: "Whoever can reach the API server has this access.",
  severity: "error",
  severityOf: (policy, { subject, role }) =>
    !isAnonymous(subject)
      ? undefined
      : role && policy.rulesOf(role).every(({ rule }) => rule.nonResourceURLs)
        ? "warning"
        : "error",
};
