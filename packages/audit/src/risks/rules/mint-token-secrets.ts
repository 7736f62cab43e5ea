import { accountsWithin, CREATE_ACCOUNTS } from "../reachable-accounts.ts";
import type { RiskRule } from "../risk-rule.ts";
import { permission } from "../permission.ts";
import { CHANGE_SECRETS, READ_SECRETS } from "./read-secrets.ts";

const CREATE_SECRETS = permission("create", "", "secrets");

export const mintTokenSecrets: RiskRule = {
  name: "mint-token-secrets",
  title: "Can get any account's token through a Secret",
  why: "Kubernetes fills a new Secret of the token type with a token for the account that it names. Getting the token takes creating and reading Secrets together.",
  cis: "5.1.2",
  severity: "error",
  narrower: "Limit reading with resourceNames, and bind the role only in the namespaces that need it.",
  permissions: [...CREATE_SECRETS, ...READ_SECRETS, ...CHANGE_SECRETS, ...CREATE_ACCOUNTS],
  half: { permission: CREATE_SECRETS, needsNoBinding: true },
  steps(scope) {
    const create = scope.held(CREATE_SECRETS);
    const read = create && (scope.heldForNames(READ_SECRETS) ?? scope.heldForNames(CHANGE_SECRETS));
    if (!create || !read) return [];
    const to = accountsWithin(scope, { names: undefined }, true);
    return [{ action: "create a token Secret and read it", needs: [create, read], to }];
  },
};
