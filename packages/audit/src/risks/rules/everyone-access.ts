import { isAnonymous, isBroad } from "../../default-policy.ts";
import type { BindingRule } from "../binding-rule.ts";

export const everyoneAccess: BindingRule = {
  name: "everyone-access",
  title: "Open to every user or account",
  why: "Everyone who signs in, or every service account of the group, has this access, and so will those who come later.",
  severity: "warning",
  narrower: "Bind only the subjects that need the role.",
  severityOf: (_, { subject }, worst) =>
    !isBroad(subject) || isAnonymous(subject) ? undefined : worst() === "error" ? "error" : "warning",
};
