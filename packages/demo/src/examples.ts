import {
  aggregated,
  aggregateTo,
  app,
  binding,
  definition,
  documents,
  MANAGE,
  READ,
  role,
  rule,
  WRITE,
} from "./writing.ts";

export interface Example {
  readonly title: string;
  readonly text: string;
}

const GROUP = "widgets.shop.example";

export const EXAMPLES: readonly Example[] = [
  {
    title: "An operator extends view and edit",
    text: documents([
      role("widgets-view", [rule(READ, GROUP, "widgets")], aggregateTo("view")),
      role("widgets-edit", [rule(WRITE, GROUP, "widgets")], aggregateTo("edit")),
      binding("checkout/developers", "ClusterRole edit", ["Group checkout-developers"]),
      definition(GROUP, "Widget", "widgets"),
    ]),
  },
  {
    title: "An aggregated role stays empty",
    text: documents([
      aggregated("helpdesk", [{ "shop.example/reads": "true", "shop.example/restarts": "true" }]),
      role("read-pods", [rule(READ, "", "pods")], { "shop.example/reads": "true" }),
      role("restart-pods", [rule("delete", "", "pods")], { "shop.example/restarts": "true" }),
      binding("helpdesk", "ClusterRole helpdesk", ["Group helpdesk"]),
    ]),
  },
  {
    title: "A service account and its app",
    text: documents([
      role("search/indexer", [
        rule(READ, "", "configmaps"),
        rule("get", "", "secrets", "index-key"),
        rule(MANAGE, "batch", "jobs"),
      ]),
      binding("search/indexer", "Role indexer", ["ServiceAccount search/indexer"]),
      ...app("search/indexer"),
    ]),
  },
];

/** These examples are written for the demo cluster. */
export const CHANGE_EXAMPLES: readonly Example[] = [
  { title: "A new feeder of edit", text: role("widgets-edit", [rule(MANAGE, GROUP, "widgets")], aggregateTo("edit")) },
  {
    title: "A feeder of view that reads Secrets",
    text: role("secrets-view", [rule(READ, "", "secrets")], aggregateTo("view")),
  },
  {
    title: "An operator's role",
    text: documents([
      role("search/tuner", [rule(MANAGE, "apps", "deployments"), rule("update", "apps", "deployments/finalizers")]),
      binding("search/tuner", "Role tuner", ["ServiceAccount search/query"]),
    ]),
  },
];

const INDEXER = 'User "system:serviceaccount:search:indexer"';

export const DENIAL_EXAMPLE = [
  `E0312 09:41:07 sync.go:88] deployments.apps "query" is forbidden: ${INDEXER} cannot patch resource "deployments" in API group "apps" in the namespace "search"`,
  `E0312 09:41:09 tail.go:31] pods "query-0" is forbidden: ${INDEXER} cannot get resource "pods/log" in API group "" in the namespace "search"`,
  'E0312 09:41:12 jobs.go:54] pods "reindex" is forbidden: violates PodSecurity "restricted:latest"',
].join("\n");
