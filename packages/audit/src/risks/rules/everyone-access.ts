import { AUTHENTICATED, SERVICE_ACCOUNTS } from "@rolegraph/rbac";
import { isAnonymous, isBroad } from "../../default-policy.ts";
import type { BindingRule } from "../binding-rule.ts";

export const everyoneAccess: BindingRule = {
  name: "everyone-access",
  title: "Open to a whole class of users or accounts",
  titleFor({ kind, name }) {
    if (kind === "User") return "Open to every role and user of an AWS account";
    if (name.startsWith(AUTHENTICATED)) return "Open to everyone who signs in";
    return name === SERVICE_ACCOUNTS
      ? "Open to every service account"
      : `Open to every service account in ${name.slice(SERVICE_ACCOUNTS.length + 1)}`;
  },
  why: "Everyone who signs in, or every service account of the group, has this access, and so will those who come later.",
  severity: "warning",
  narrower: "Bind only the subjects that need the role.",
  severityOf: (_, { subject }, worst) =>
    !isBroad(subject) || isAnonymous(subject) ? undefined : worst() === "error" ? "error" : "warning",
};
