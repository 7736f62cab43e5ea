/** The dangerous things that rules can allow, in words that follow "can". */
import { allowsSomeName, count, type PolicyRule, RBAC_GROUP, type ResourceRequest, unique } from "@rolegraph/rbac";
import type { HeldCapability } from "../risks/held-capability.ts";
import { CHANGE, permission, type Permission, WRITE } from "../risks/permission.ts";
import { interceptRequests } from "../risks/rules/intercept-requests.ts";
import { READ_SECRETS } from "../risks/rules/read-secrets.ts";
import { redirectTraffic } from "../risks/rules/redirect-traffic.ts";
import { RUN_PODS } from "../risks/rules/run-pods.ts";

interface Power {
  readonly words: string;
  /** Where it is held for named objects only. */
  readonly limited?: string;
  /** Any of these. */
  readonly permission: Permission;
}

export const GRANT_ROLES = permission(WRITE, RBAC_GROUP, "rolebindings clusterrolebindings");
export const WRITE_ROLES = permission(WRITE, RBAC_GROUP, "roles clusterroles");

/** In the order in which they are told. */
export const POWERS: readonly Power[] = [
  { words: "read Secrets", limited: "read certain Secrets", permission: READ_SECRETS },
  { words: "run pods", permission: RUN_PODS },
  { words: "grant roles", permission: GRANT_ROLES },
  { words: "change roles", limited: "change certain roles", permission: WRITE_ROLES },
  {
    words: "hand out access beyond their own",
    permission: permission("bind escalate", RBAC_GROUP, "roles clusterroles"),
  },
  {
    words: "act as other people",
    limited: "act as certain people",
    permission: permission("impersonate", "", "users groups"),
  },
  {
    words: "act as service accounts",
    limited: "act as certain service accounts",
    permission: [
      ...permission("impersonate", "", "serviceaccounts"),
      ...permission("create", "", "serviceaccounts/token"),
    ],
  },
  {
    words: "enter pods",
    limited: "enter certain pods",
    permission: [
      ...permission("get create", "", "pods/exec pods/attach"),
      ...permission(CHANGE, "", "pods pods/ephemeralcontainers"),
    ],
  },
  { words: "write Secrets", limited: "write certain Secrets", permission: permission(WRITE, "", "secrets") },
  { words: "call the kubelet", permission: permission("get create", "", "nodes/proxy") },
  {
    words: "approve certificates",
    permission: permission(CHANGE, "certificates.k8s.io", "certificatesigningrequests/approval"),
  },
  { words: "change admission or API extensions", permission: interceptRequests.permissions },
  { words: "create PersistentVolumes", permission: permission("create", "", "persistentvolumes") },
  { words: "relabel namespaces", permission: permission(CHANGE, "", "namespaces") },
  { words: "redirect traffic", permission: redirectTraffic.permissions },
];

export function powersOf(rules: readonly PolicyRule[], counts: (request: ResourceRequest) => boolean): string[] {
  return POWERS.flatMap(({ words, limited = words, permission: wanted }) => {
    const giving = rules.filter((rule) => wanted.some((request) => allowsSomeName(rule, request) && counts(request)));
    return giving.length === 0 ? [] : giving.every(({ resourceNames }) => resourceNames?.length) ? limited : words;
  });
}

/** These risks depend on more than the rule: on the namespace, or on what is installed. */
const OF_THE_CLUSTER = new Map([
  ["system-config", "change kube-system's ConfigMaps"],
  ["privileged-scc", "use a privileged SCC"],
  ["impersonate-constrained", "act as others for certain requests"],
]);

/** What these steps give that no entry of `POWERS` tells. */
export function powersOfSteps(steps: readonly HeldCapability[]): string[] {
  const operators = unique(steps.flatMap(({ outline: { offer } }) => offer?.installation.description.title ?? []));
  const told = operators.length > 1 ? count(operators.length, "operator") : operators[0];
  return [
    ...(told === undefined ? [] : [`use the access of ${told}`]),
    ...unique(steps.flatMap(({ riskRule }) => OF_THE_CLUSTER.get(riskRule.name) ?? [])),
  ];
}
