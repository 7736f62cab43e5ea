import { MASTERS } from "@rolegraph/rbac";
import type { Power } from "../power.ts";
import { permission } from "../standpoint.ts";
import { IMPERSONATE_ACCOUNTS } from "./impersonate-accounts.ts";
import { IMPERSONATE_USERS } from "./impersonate-users.ts";

const IMPERSONATE_GROUPS = permission("impersonate", "", "groups");

export const impersonateGroups: Power = {
  name: "impersonate-groups",
  title: "Can act as other groups",
  why: "It has all the access of each group that it may impersonate, system:masters included. It takes the right to impersonate some user or account too.",
  cis: "5.1.8",
  severity: "error",
  narrower: "Limit it with resourceNames to the groups that it must act as.",
  moves(at) {
    const groups = at.reach(IMPERSONATE_GROUPS);
    const someone = groups && (at.reach(IMPERSONATE_USERS) ?? at.reach(IMPERSONATE_ACCOUNTS));
    if (!groups || !someone) return [];
    const to = (groups.names ?? [MASTERS]).map(
      (name) => ({ type: "subject", subject: { kind: "Group", name } }) as const,
    );
    return [{ action: "impersonate a group", needs: [groups, someone], to }];
  },
};
