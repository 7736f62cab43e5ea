import type { Power } from "../power.ts";
import { bind } from "./bind.ts";
import { clusterAdmin } from "./cluster-admin.ts";
import { createTokens } from "./create-tokens.ts";
import { createVolumes } from "./create-volumes.ts";
import { enterPods } from "./enter-pods.ts";
import { escalate } from "./escalate.ts";
import { hostPods } from "./host-pods.ts";
import { impersonateAccounts } from "./impersonate-accounts.ts";
import { impersonateGroups } from "./impersonate-groups.ts";
import { impersonateUsers } from "./impersonate-users.ts";
import { interceptRequests } from "./intercept-requests.ts";
import { issueCertificates } from "./issue-certificates.ts";
import { mintTokenSecrets } from "./mint-token-secrets.ts";
import { nodeProxy } from "./node-proxy.ts";
import { privilegedScc } from "./privileged-scc.ts";
import { readSecrets } from "./read-secrets.ts";
import { redirectTraffic } from "./redirect-traffic.ts";
import { relabelNamespaces } from "./relabel-namespaces.ts";
import { runPods } from "./run-pods.ts";
import { systemConfig } from "./system-config.ts";
import { wildcard } from "./wildcard.ts";
import { writeClusterRoles } from "./write-cluster-roles.ts";

/** The most direct first: of equally short paths, the one with the earlier power is shown. */
export const POWERS: readonly Power[] = [
  clusterAdmin,
  bind,
  escalate,
  impersonateGroups,
  impersonateUsers,
  impersonateAccounts,
  createTokens,
  issueCertificates,
  runPods,
  mintTokenSecrets,
  enterPods,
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
  wildcard,
];
