import type { RiskRule } from "./risk-rule.ts";
import { bind } from "./rules/bind.ts";
import { clusterAdmin } from "./rules/cluster-admin.ts";
import { createTokens } from "./rules/create-tokens.ts";
import { createVolumes } from "./rules/create-volumes.ts";
import { enterPods } from "./rules/enter-pods.ts";
import { escalate } from "./rules/escalate.ts";
import { hostPods } from "./rules/host-pods.ts";
import { impersonateAccounts } from "./rules/impersonate-accounts.ts";
import { impersonateConstrained } from "./rules/impersonate-constrained.ts";
import { impersonateGroups } from "./rules/impersonate-groups.ts";
import { impersonateUsers } from "./rules/impersonate-users.ts";
import { interceptRequests } from "./rules/intercept-requests.ts";
import { issueCertificates } from "./rules/issue-certificates.ts";
import { mintTokenSecrets } from "./rules/mint-token-secrets.ts";
import { nodeProxy } from "./rules/node-proxy.ts";
import { operatorAccount } from "./rules/operator-account.ts";
import { operatorCredentials } from "./rules/operator-credentials.ts";
import { privilegedScc } from "./rules/privileged-scc.ts";
import { readSecrets, secretContents } from "./rules/read-secrets.ts";
import { redirectTraffic } from "./rules/redirect-traffic.ts";
import { relabelNamespaces } from "./rules/relabel-namespaces.ts";
import { runPods } from "./rules/run-pods.ts";
import { systemConfig } from "./rules/system-config.ts";
import { wildcard } from "./rules/wildcard.ts";
import { writeClusterRoles } from "./rules/write-cluster-roles.ts";

/** The most direct first: of equally short paths, the one with the earlier rule is shown. */
const TO_IDENTITIES = [
  clusterAdmin,
  bind,
  escalate,
  impersonateGroups,
  impersonateUsers,
  impersonateAccounts,
  createTokens,
  issueCertificates,
  operatorAccount,
  runPods,
  mintTokenSecrets,
  enterPods,
  impersonateConstrained,
];

/** The rules that give further permissions. */
export const CHAINED_RULES: readonly RiskRule[] = [
  ...TO_IDENTITIES,
  secretContents,
  nodeProxy,
  hostPods,
  createVolumes,
  privilegedScc,
];

/** With the rules that lead to a target of their own and no further. */
export const CAPABILITY_RULES: readonly RiskRule[] = [
  ...TO_IDENTITIES,
  readSecrets,
  nodeProxy,
  systemConfig,
  hostPods,
  createVolumes,
  privilegedScc,
  interceptRequests,
  writeClusterRoles,
  relabelNamespaces,
  redirectTraffic,
  operatorCredentials,
  wildcard,
];
