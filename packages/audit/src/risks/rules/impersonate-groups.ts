import { MASTERS } from "@rolegraph/rbac";
import type { RiskRule } from "../risk-rule.ts";
import { permission } from "../permission.ts";
import { IMPERSONATE_ACCOUNTS } from "./impersonate-accounts.ts";
import { IMPERSONATE_USERS } from "./impersonate-users.ts";

const IMPERSONATE_GROUPS = permission("impersonate", "", "groups");

export const impersonateGroups: RiskRule = {
  name: "impersonate-groups",
  title: "Can act as other groups",
  why: "The subject has all the access of each group that it may impersonate, system:masters included. Acting as a group takes the right to impersonate some user or account too.",
  cis: "5.1.8",
  severity: "error",
  narrower: "Limit the rule with resourceNames to the groups that the subject must act as.",
  permissions: [...IMPERSONATE_GROUPS, ...IMPERSONATE_USERS, ...IMPERSONATE_ACCOUNTS],
  half: { permission: IMPERSONATE_GROUPS },
  steps(scope) {
    const groups = scope.held(IMPERSONATE_GROUPS);
    const someone = groups && (scope.held(IMPERSONATE_USERS) ?? scope.held(IMPERSONATE_ACCOUNTS));
    if (!groups || !someone) return [];
    const to = (groups.names ?? [MASTERS]).map(
      (name) => ({ type: "subject", subject: { kind: "Group", name } }) as const,
    );
    return [{ action: "impersonate a group", needs: [groups, someone], to }];
  },
};
