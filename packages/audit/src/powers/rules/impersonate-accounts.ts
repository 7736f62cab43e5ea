import { accountsWithin } from "../destinations.ts";
import type { Power } from "../power.ts";
import { permission } from "../standpoint.ts";

export const IMPERSONATE_ACCOUNTS = permission("impersonate", "", "serviceaccounts");

export const impersonateAccounts: Power = {
  name: "impersonate-accounts",
  title: "Can act as service accounts",
  why: "It has all the access of each account that it may impersonate, wherever that account is bound.",
  cis: "5.1.8",
  severity: "error",
  narrower: "Limit it with resourceNames.",
  moves(at) {
    const reach = at.reach(IMPERSONATE_ACCOUNTS);
    return reach
      ? [{ action: "impersonate a service account", needs: [reach], to: accountsWithin(at, reach, false) }]
      : [];
  },
};
