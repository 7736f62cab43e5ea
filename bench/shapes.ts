/** Inputs of unusual shape, on which work could grow faster than the input. */
import type { RbacObject, Subject } from "@rolegraph/rbac";
import type { Manifest } from "../scripts/control-plane.ts";
import { feeder, feeds, grant, manifests, range } from "./generate.ts";
import { listOf, race, report, rolegraph, save } from "./measure.ts";

const GET_PODS = [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }];
const ANN: Subject = { kind: "User", name: "ann" };

const account = (namespace: string, name: string): Subject => ({ kind: "ServiceAccount", name, namespace });

function teamNamespace(index: number): object[] {
  const namespace = `team-${index}`;
  const accounts = ["web", "jobs"].map((name): Manifest => ({
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: { name, namespace },
  }));
  const template = { spec: { serviceAccountName: "web", containers: [{ name: "web", image: "web" }] } };
  const deployment = {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "web", namespace },
    spec: { selector: {}, template },
  };
  return [
    ...manifests([grant("admin", namespace, "admin", { kind: "Group", name: namespace })]),
    ...accounts,
    deployment,
  ];
}

/** Each is made at a size, and at ten times that. */
const GROWING: readonly (readonly [string, number, (size: number) => readonly object[]])[] = [
  [
    "namespaces, each with an admin team, two accounts and a Deployment",
    200,
    (size) => range(size, teamNamespace).flat(),
  ],
  [
    "subjects of one ClusterRoleBinding to edit",
    500,
    (size) =>
      manifests([
        {
          ...grant("all", undefined, "edit", ANN),
          subjects: range(size, (at) => (at % 2 ? account(`team-${at}`, "web") : { ...ANN, name: `user-${at}` })),
        } as RbacObject,
      ]),
  ],
  [
    "feeders of edit, which is bound in 200 namespaces",
    50,
    (size) =>
      manifests([
        ...range(size, (at) =>
          feeder(`feeder-${at}`, feeds("edit"), [{ apiGroups: [`g${at}.test`], resources: ["things"], verbs: ["*"] }]),
        ),
        ...range(200, (at) => grant("edit", `team-${at}`, "edit", { kind: "Group", name: `team-${at}` })),
      ]),
  ],
];

function extremeShapes(): Record<string, RbacObject[]> {
  const aggregate = (name: string, selects: string, label: string): RbacObject => ({
    kind: "ClusterRole",
    name,
    labels: { to: label },
    rules: [],
    selectors: [{ matchLabels: { to: selects } }],
  });
  const hundred = (prefix: string): string[] => range(100, (index) => prefix + String(index));
  return {
    "Aggregation 1,000 levels deep": [
      ...range(1000, (at) => aggregate(`r${at}`, `r${at}`, `r${at - 1}`)),
      feeder("seed", { to: "r999" }, GET_PODS),
    ],
    "200 aggregates that all select one another": [
      ...range(200, (at) => aggregate(`r${at}`, "all", "all")),
      feeder("seed", { to: "all" }, GET_PODS),
    ],
    "A rule of 100 groups × 100 resources × 100 names": [
      feeder("r0", {}, [
        { apiGroups: hundred("g"), resources: hundred("r"), resourceNames: hundred("n"), verbs: ["get"] },
      ]),
    ],
  };
}

export async function benchShapes(): Promise<void> {
  for (const [name, size, make] of GROWING) {
    const on = (amount: number): string[] =>
      rolegraph(`escalations -f ${save(`shape-${amount}.json`, listOf(make(amount)))}`);
    const { small, large } = await race({ small: on(size), large: on(size * 10) }, 3);
    report(`\`escalations\` on ${(size * 10).toLocaleString("en")} ${name}`, large.ms, "ms", {
      baseline: small.ms,
      of: "a tenth of them",
      atMost: 11,
    });
  }
  const base = save(
    "base.json",
    listOf(manifests([grant("admin", "default", "admin", { kind: "User", name: "lead" })])),
  );
  for (const [name, objects] of Object.entries(extremeShapes())) {
    const file = save("shape.json", listOf(manifests([...objects, grant("b", undefined, "r0", ANN)])));
    const commands = [
      ...[
        "roles r0",
        "access --as ann",
        "who-can get pods",
        "can-i list pods --as ann",
        "lint",
        "risks",
        "escalations",
      ].map((each) => `${each} -f ${file}`),
      ...["diff", "can-apply --as lead"].map((each) => `${each} -f ${base} --change ${file}`),
    ];
    const costs = Object.entries(
      await race(Object.fromEntries(commands.map((each) => [each.split(" ")[0] ?? "", rolegraph(each)])), 1),
    );
    const [slowest = "", cost] = costs.sort(([, a], [, b]) => b.ms - a.ms)[0] ?? [];
    report(`${name}: the slowest of nine commands, \`${slowest}\``, cost?.ms ?? NaN, "ms");
  }
}
