import { subjectOfUser } from "@rolegraph/rbac";
import type { Destination, Power } from "../power.ts";
import { permission } from "../standpoint.ts";

export const IMPERSONATE_USERS = permission("impersonate", "", "users");

export const impersonateUsers: Power = {
  name: "impersonate-users",
  title: "Can act as other users",
  why: "It has all the access of each user that it may impersonate.",
  cis: "5.1.8",
  severity: "error",
  narrower: "Limit it with resourceNames to the users that it must act as.",
  moves(at) {
    const reach = at.reach(IMPERSONATE_USERS);
    if (!reach) return [];
    // An account's user name is checked against serviceaccounts, not users.
    const named = reach.names?.map(subjectOfUser).filter(({ kind }) => kind === "User");
    const to = named?.map((subject): Destination => ({ type: "subject", subject })) ?? [
      { type: "anyone", groups: false },
    ];
    return to.length > 0 ? [{ action: "impersonate a user", needs: [reach], to }] : [];
  },
};
