/** One call of every question about the demo cluster under a proposed change, with a part of its right answer. */
import { expect } from "@playwright/test";
import { policyText } from "./checks.ts";

export const CHANGE_FILE = "e2e/cases/changes/demo-change.yaml";
export const DELETIONS = [{ kind: "ClusterRoleBinding", name: "migration" }];
export const DEMO_WITH_CHANGE = [
  "--demo",
  "--change",
  CHANGE_FILE,
  ...DELETIONS.flatMap(({ name }) => ["--delete", `clusterrolebinding/${name}`]),
];

const LEDGER = "system:serviceaccount:payments:ledger";
const DENIAL =
  'User "system:serviceaccount:search:indexer" cannot patch resource "deployments" in API group "apps" in the namespace "search"';

const POLICY = policyText({
  can: { verbs: "get", resources: "secrets", namespaces: "payments" },
  never: ["Group/auditors", "Group/payments-leads"],
});

const including = (...items) => expect.arrayContaining(items);
const containing = (part) => including(expect.objectContaining(part));

export const CALLS = {
  summary: [{}, { name: "demo", counts: { aggregated: 7 }, focus: { name: "admin" }, gaps: [] }],
  inputs: [{ q: "teams" }, { unread: [] }],
  roles: [{ role: "observer" }, { items: [{ name: "observer", feeders: including("observe-logs", "observe-nodes") }] }],
  "role-list": [
    { q: "observe" },
    { total: 4, items: containing({ name: "observer", aggregated: true, ruleCount: 6, feederCount: 3 }) },
  ],
  "role-rules": [
    { role: "on-call", feeder: "cordon-nodes" },
    { total: 10, only: 2, shared: 0 },
  ],
  "role-subjects": [{ role: "observer" }, { items: [{ subject: { name: "scraper" }, clusterWide: true }] }],
  aggregation: [
    { role: "view" },
    { aggregates: [{ name: "view", selectors: [{ added: ["secrets-view"], removed: [] }] }] },
  ],
  subjects: [{ q: "ledger" }, { items: [{ subject: { namespace: "payments" }, bindingCount: 1 }] }],
  subject: [
    { user: LEDGER },
    { exists: true, scopes: [{ namespaces: ["payments"] }], workloads: [{ kind: "Deployment" }] },
  ],
  "subject-bindings": [
    { group: "on-call" },
    { total: 4, items: containing({ role: { kind: "ClusterRole", name: "on-call" }, roleState: "present" }) },
  ],
  access: [
    { user: LEDGER, namespace: "payments" },
    {
      items: containing({
        resource: "secrets",
        verbs: [{ verb: "get", state: "named", names: ["payments-database"], local: true }],
      }),
    },
  ],
  proof: [
    { user: LEDGER, verb: "get", resource: "secrets", namespace: "payments" },
    { verdict: "no", limited: [{ role: { name: "settings-reader" } }] },
  ],
  "can-i": [
    { group: "auditors", verb: "get", resource: "secrets", namespace: "search" },
    { verdict: "yes", grants: [{ chains: [["secrets-view"]], origin: { source: { line: 9 } } }] },
  ],
  "who-can": [
    { verb: "get", resource: "secrets", namespace: "payments" },
    { total: 16, limited: { total: 2 }, items: containing({ subject: { kind: "Group", name: "auditors" } }) },
  ],
  complete: [{ field: "resource", q: "deploy" }, { items: including("deployments.apps", "deployments.apps/scale") }],
  search: [
    { q: "fraud" },
    { items: [{ kind: "ServiceAccount" }, { kind: "Deployment", runsAs: { name: "fraud-check" } }] },
  ],
  object: [
    { kind: "ClusterRoleBinding", name: "scraper" },
    { role: { name: "observer" }, subjects: [{ name: "scraper" }] },
  ],
  lint: [{}, { items: containing({ rule: "cluster-scope-unreachable", file: CHANGE_FILE, line: 17 }) }],
  "why-not": [
    { role: "support", candidate: "support-read" },
    { items: [{ matches: false, requirements: [{ holds: true }, { holds: false }] }] },
  ],
  diff: [
    {},
    {
      total: 7,
      outcomes: [{ outcome: "deleted" }, { outcome: "created" }, { outcome: "created" }],
    },
  ],
  "diff-groups": [{}, { items: [{ memberCount: 6, gained: [{ resources: ["secrets"] }] }, { memberCount: 1 }] }],
  compare: [
    { left: "observer", right: "on-call" },
    { items: [{ only: [] }, { only: containing({ resources: ["pods/eviction"] }) }] },
  ],
  "can-apply": [
    { group: "search-leads" },
    { verdict: "no", items: containing({ name: "node-reader", allowed: false }) },
  ],
  "who-can-apply": [
    {},
    {
      namespaceAdmin: false,
      items: [
        { subject: { name: "platform-admins" } },
        { subject: { name: "system:masters" } },
        { subject: { name: "kustomize-controller" } },
      ],
    },
  ],
  explain: [{ text: DENIAL }, { items: [{ verdict: "no", nearMisses: containing({ cause: "group" }) }] }],
  risks: [{ entries: true }, { entries: containing({ id: "read-secrets Group//auditors cluster-wide" }) }],
  escalations: [
    { entries: true },
    { entries: containing({ id: "cluster-admin ServiceAccount/operators/certificates-operator" }) },
  ],
  powerful: [{ limit: 3 }, { total: 19, items: containing({ powers: ["Is cluster-admin"] }) }],
  "diff-causes": [
    {},
    {
      items: [
        { object: { name: "secrets-view" }, side: "gained", memberCount: 6 },
        { object: { name: "migration" }, side: "lost" },
      ],
    },
  ],
  check: [{ policy: POLICY }, { checks: [{ verdict: "violated", violations: 4 }], problems: [] }],
  "diff-checks": [
    { policy: POLICY },
    {
      checks: [{ added: 2, ended: 0 }],
      items: [
        { subject: { name: "auditors" }, cut: [{ source: { file: CHANGE_FILE, line: 9 } }] },
        { subject: { name: "auditor-1" } },
      ],
    },
  ],
  gate: [{}, { verdict: "fail", items: containing({ cause: "risk", fails: true }) }],
  "starting-policy": [{}, { text: expect.stringContaining("Group/auditors") }],
  triage: [
    {},
    {
      items: containing({ type: "add-on", title: "certificates-operator", severity: "error" }),
    },
  ],
  "operator-feeders": [
    { role: "admin" },
    {
      items: [
        {
          feeder: "flux-edit",
          account: { name: "kustomize-controller" },
          holders: containing({ subject: { kind: "Group", name: "checkout-developers" } }),
        },
      ],
    },
  ],
  "access-graph": [
    {},
    {
      paths: 13,
      nodes: containing({ type: "workload", label: "certificates-operator" }),
      chokePoints: containing({ action: "Delete ClusterRoleBinding certificates-operator" }),
    },
  ],
  "access-review": [
    { user: "intern-1" },
    {
      total: 2,
      items: containing({ namespace: "storefront-staging", through: "storefront-developers", risk: "error" }),
    },
  ],
  namespaces: [
    { q: "staging" },
    { total: 4, items: containing({ name: "payments-staging", podSecurity: "restricted", bindingCount: 4 }) },
  ],
  namespace: [
    { namespace: "payments" },
    {
      reachingIn: { items: [{ subject: { name: "deployer" }, level: "change" }] },
      holders: { items: containing({ level: "administer", members: "1 member" }) },
    },
  ],
  drift: [
    { state: "missing" },
    {
      counts: { missing: 2, changed: 0 },
      items: [{ name: "secrets-view", lost: [{ resources: ["secrets"] }] }, { name: "node-reader" }],
    },
  ],
  profile: [
    { user: "intern-1" },
    { roles: [{ role: { name: "edit" }, namespaces: ["storefront-staging"] }, { role: { name: "view" } }] },
  ],
  fix: [{ target: "cluster-admin" }, { stuck: 0, remaining: { items: containing({ type: "administrator" }) } }],
  controls: [{}, { total: 13, items: containing({ control: "5.1.2", status: "fail" }) }],
  derive: [
    { role: "edit", without: "secrets" },
    { name: "edit-without-secrets", items: containing({ rule: "run-pods" }) },
  ],
  "diff-risks": [
    {},
    {
      opened: { risks: { items: containing({ rule: "read-secrets" }) } },
      closed: { risks: { items: containing({ rule: "cluster-admin" }) } },
    },
  ],
};
