/** The cluster of an imaginary online shop. Its mistakes are deliberate, and each is marked. */
import { flux } from "./flux.ts";
import { people } from "./people.ts";
import {
  account,
  aggregated,
  aggregateTo,
  app,
  binding,
  definition,
  documents,
  installedBy,
  MANAGE,
  namespace,
  READ,
  role,
  rule,
  urlRule,
  WRITE,
} from "./writing.ts";

const TEAMS = {
  checkout: ["cart", "orders"],
  payments: ["ledger", "fraud-check"],
  search: ["indexer", "query"],
  storefront: ["web", "recommendations"],
};

const OPERATORS = {
  certificates: { Certificate: "certificates", Issuer: "issuers" },
  databases: { Database: "databases", Backup: "backups" },
  queues: { Queue: "queues", Topic: "topics" },
};

const PROVIDERS = {
  storage: ["buckets", "disks", "snapshots", "archives", "fileshares", "replicas"],
  network: ["vpcs", "subnets", "firewalls", "balancers", "zones", "records", "tunnels", "addresses"],
  compute: ["machines", "images", "pools", "functions", "schedules"],
  data: ["caches", "warehouses", "streams", "indexes", "pipelines", "catalogs"],
  identity: ["keys", "policies", "principals", "vaults", "federations", "audiences", "trusts"],
};

const to = (target: string): Record<string, string> => ({ [`shop.example/aggregate-to-${target}`]: "true" });

function teams(): string[] {
  return Object.entries(TEAMS).flatMap(([team, apps]) => [
    ...[team, `${team}-staging`].flatMap((name) => [
      namespace(name, "restricted"),
      binding(`${name}/leads`, "ClusterRole admin", [`Group ${team}-leads`]),
      binding(`${name}/developers`, `ClusterRole ${name === team ? "view" : "edit"}`, [`Group ${team}-developers`]),
      binding(
        `${name}/deployer`,
        "ClusterRole deployer",
        ["ServiceAccount delivery/deployer"],
        installedBy("delivery"),
      ),
    ]),
    ...apps.flatMap((name) => app(`${team}/${name}`)),
    role(`${team}/settings-reader`, [rule(READ, "", "configmaps"), rule("get", "", "secrets", `${team}-database`)]),
    binding(
      `${team}/settings-reader`,
      "Role settings-reader",
      apps.map((name) => `ServiceAccount ${team}/${name}`),
    ),
  ]);
}

function operators(): string[] {
  return Object.entries(OPERATORS).flatMap(([name, kinds]) => {
    const [group, plurals] = [`${name}.shop.example`, Object.values(kinds)];
    const resources = plurals.join(" ");
    return [
      ...Object.entries(kinds).map(([kind, plural]) => definition(group, kind, plural)),
      ...app(`operators/${name}-operator`),
      role(`${name}-view`, [rule(READ, group, resources)], aggregateTo("view")),
      role(`${name}-edit`, [rule(WRITE, group, resources)], aggregateTo("edit")),
      role(`${name}-operator`, [
        rule(MANAGE, group, resources),
        rule("update patch", group, plurals.map((plural) => `${plural}/status`).join(" ")),
        rule(MANAGE, "", name === "certificates" ? "secrets" : "services configmaps"),
        rule("create patch", "", "events"),
      ]),
      binding(
        `${name}-operator`,
        `ClusterRole ${name}-operator`,
        [`ServiceAccount operators/${name}-operator`],
        installedBy(`${name}-operator`),
      ),
    ];
  });
}

function platform(): string[] {
  return [
    ...["operators", "delivery", "cloud"].map((name) => namespace(name, "baseline")),
    namespace("monitoring"),
    binding("platform-admins", "ClusterRole cluster-admin", ["Group platform-admins"]),
    role(
      "databases-admin",
      [rule("create", "databases.shop.example", "backups/restore"), rule(READ, "databases.shop.example", "databases")],
      aggregateTo("admin"),
    ),

    ...app("delivery/deployer"),
    role("deployer", [
      rule(MANAGE, "apps", "deployments statefulsets"),
      rule(MANAGE, "", "services configmaps"),
      rule("get update", "*", "*/scale"),
    ]),

    ...app("cloud/provisioner"),
    aggregated("cloud-provisioner", [to("provisioner")]),
    ...Object.entries(PROVIDERS).flatMap(([area, services]) =>
      services.map((service) =>
        role(
          `provider-${area}-${service}`,
          [rule(MANAGE, `${area}.cloud.example`, `${service} ${service}/status`)],
          to("provisioner"),
        ),
      ),
    ),
    binding("cloud-provisioner", "ClusterRole cloud-provisioner", ["ServiceAccount cloud/provisioner"]),

    ...app("monitoring/scraper", "DaemonSet"),
    aggregated("observer", [to("observer")], to("on-call")),
    role(
      "observe-workloads",
      [rule(READ, "", "pods services events"), rule(READ, "apps", "deployments statefulsets")],
      to("observer"),
    ),
    role(
      "observe-nodes",
      [rule(READ, "", "nodes"), rule("get", "", "nodes/metrics"), urlRule("get", "/metrics")],
      to("observer"),
    ),
    role("observe-logs", [rule("get", "", "pods/log")], to("observer")),
    binding("scraper", "ClusterRole observer", ["ServiceAccount monitoring/scraper"]),
    aggregated("on-call", [to("on-call")]),
    role(
      "restart-workloads",
      [rule("get delete", "", "pods"), rule("get update", "apps", "deployments/scale")],
      to("on-call"),
    ),
    role("cordon-nodes", [rule("get patch", "", "nodes"), rule("create", "", "pods/eviction")], to("on-call")),
    binding("on-call", "ClusterRole on-call", ["Group on-call"]),
    binding("auditors", "ClusterRole view", ["Group auditors", "User compliance-report"]),
  ];
}

function mistakes(): string[] {
  return [
    // The label's key has a typo, so on-call never gets this.
    role("pause-queues", [rule("get patch", "queues.shop.example", "queues")], {
      "shop.example/agregate-to-on-call": "true",
    }),
    // One selector wants both labels, and each feeder carries one.
    aggregated("support", [{ "shop.example/support-read": "true", "shop.example/support-write": "true" }]),
    role("support-read", [rule(READ, "", "pods")], { "shop.example/support-read": "true" }),
    role("support-write", [rule("delete", "", "pods")], { "shop.example/support-write": "true" }),
    binding("checkout/support", "ClusterRole support", ["Group support"]),
    // Deployments are not in the core group, and pods/* is no wildcard.
    role("search/reindexer", [rule("get patch", "", "deployments"), rule("get", "", "pods/*")]),
    binding("search/reindexer", "Role reindexer", ["ServiceAccount search/indexer"]),
    // The contractor has left, and is in no member list. The binding stayed.
    binding("payments-staging/contractor", "ClusterRole edit", ["User former-contractor"]),
    // Whoever may edit this namespace may run a pod as a cluster administrator.
    account("storefront-staging/migration"),
    binding("migration", "ClusterRole cluster-admin", ["ServiceAccount storefront-staging/migration"]),
  ];
}

export function demoFiles(): { name: string; text: string }[] {
  const files = {
    "teams.yaml": teams(),
    "operators.yaml": operators(),
    "platform.yaml": platform(),
    "flux.yaml": flux(),
    "legacy.yaml": mistakes(),
    "people.yaml": people(),
  };
  return Object.entries(files).map(([name, objects]) => ({ name, text: documents(objects) }));
}
