import { subjectOfUser } from "@rolegraph/rbac";
import type { RiskRule } from "../risk-rule.ts";
import { permission } from "../permission.ts";
import type { StepTarget } from "../step-target.ts";

export const IMPERSONATE_USERS = permission("impersonate", "", "users");

export const impersonateUsers: RiskRule = {
  name: "impersonate-users",
  title: "Can act as other users",
  why: "The subject has all the access of each user that it may impersonate.",
  cis: "5.1.8",
  severity: "error",
  narrower: "Limit the rule with resourceNames to the users that the subject must act as.",
  permissions: IMPERSONATE_USERS,
  steps(scope) {
    const held = scope.held(IMPERSONATE_USERS);
    if (!held) return [];
    // An account's user name is checked against serviceaccounts, not users.
    const named = held.names?.map(subjectOfUser).filter(({ kind }) => kind === "User");
    const to = named?.map((subject): StepTarget => ({ type: "subject", subject })) ?? [
      { type: "anyone", groups: false },
    ];
    return to.length > 0 ? [{ action: "impersonate a user", needs: [held], to }] : [];
  },
};
