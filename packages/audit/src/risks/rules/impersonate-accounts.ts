import { operatorSteps } from "../../operators/steps.ts";
import { accountsWithin } from "../reachable-accounts.ts";
import type { RiskRule } from "../risk-rule.ts";
import { permission } from "../permission.ts";

export const IMPERSONATE_ACCOUNTS = permission("impersonate", "", "serviceaccounts");

export const impersonateAccounts: RiskRule = {
  name: "impersonate-accounts",
  title: "Can act as service accounts",
  why: "The subject has all the access of each account that it may impersonate, wherever that account is bound.",
  cis: "5.1.8",
  severity: "error",
  narrower: "Limit the rule with resourceNames.",
  permissions: IMPERSONATE_ACCOUNTS,
  steps(scope) {
    const held = scope.held(IMPERSONATE_ACCOUNTS);
    const own = held
      ? [
          {
            action: "impersonate a service account",
            needs: [held],
            to: accountsWithin(scope, held, false),
            needsNoAccount: true,
          },
        ]
      : [];
    if (held && !held.names) return own;
    // An operator that asks for a token needs the account to exist.
    return [
      ...own,
      ...operatorSteps(scope, ["accounts"], ({ step }) => {
        const needsNoAccount = step.operatorCreates === undefined;
        return { to: scope.accounts(needsNoAccount ? "any" : "existing"), needsNoAccount };
      }),
    ];
  },
};
