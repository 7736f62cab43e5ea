import { accountsWithin } from "../destinations.ts";
import type { Power } from "../power.ts";
import { permission } from "../standpoint.ts";

const CREATE_TOKENS = permission("create", "", "serviceaccounts/token");

export const createTokens: Power = {
  name: "create-tokens",
  title: "Can create tokens for service accounts",
  why: "A token carries all the access of its account, wherever that account is bound.",
  cis: "5.1.13",
  severity: "error",
  narrower: "Limit it with resourceNames.",
  moves(at) {
    const reach = at.reach(CREATE_TOKENS);
    return reach ? [{ action: "create a token", needs: [reach], to: accountsWithin(at, reach, true) }] : [];
  },
};
