/** An hour of the demo cluster's audit log. */

const LEDGER = "system:serviceaccount:payments:ledger";
const DEPLOYER = "system:serviceaccount:delivery:deployer";
const START = Date.UTC(2026, 0, 5, 9);

/** A user, a verb, `RESOURCE[.GROUP][/NAME]`, a namespace, and how many such requests there were. */
const REQUESTS: readonly (readonly [string, string, string, string, number])[] = [
  [LEDGER, "get", "secrets/payments-database", "payments", 12],
  [LEDGER, "get", "configmaps/ledger", "payments", 30],
  [DEPLOYER, "get", "deployments.apps/web", "storefront", 6],
  [DEPLOYER, "patch", "deployments.apps/web", "storefront", 3],
];

export function demoAuditLog(): string {
  const events = REQUESTS.flatMap(([username, verb, target, namespace, times]) => {
    const [, resource, apiGroup, name] = /^(\w+)(?:\.([^/]+))?(?:\/(.+))?$/.exec(target) ?? [];
    return Array.from({ length: times }, (_, index) => ({
      ...{ kind: "Event", apiVersion: "audit.k8s.io/v1", stage: "ResponseComplete", verb, user: { username } },
      objectRef: { apiGroup, resource, name, namespace },
      responseStatus: { code: 200 },
      requestReceivedTimestamp: new Date(START + (index * 3_600_000) / times).toISOString(),
    }));
  });
  return events.map((event) => `${JSON.stringify(event)}\n`).join("");
}
