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
