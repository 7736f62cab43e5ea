import { accountsWithin, CREATE_ACCOUNTS } from "../reachable-accounts.ts";
import type { RiskRule } from "../risk-rule.ts";
import { permission } from "../permission.ts";

const CREATE_TOKENS = permission("create", "", "serviceaccounts/token");

export const createTokens: RiskRule = {
  name: "create-tokens",
  title: "Can create tokens for service accounts",
  why: "A token carries all the access of its account, wherever that account is bound.",
  cis: "5.1.13",
  severity: "error",
  narrower: "Limit the rule with resourceNames.",
  permissions: [...CREATE_TOKENS, ...CREATE_ACCOUNTS],
  steps(scope) {
    const held = scope.held(CREATE_TOKENS);
    return held ? [{ action: "create a token", needs: [held], to: accountsWithin(scope, held, true) }] : [];
  },
};
