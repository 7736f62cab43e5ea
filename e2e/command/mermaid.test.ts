// @vitest-environment jsdom
import { ask } from "@rolegraph/questions";
import { toMermaid } from "@rolegraph/reports";
import { buildState } from "@rolegraph/sources";
import mermaid from "mermaid";
import { expect, test } from "vitest";
import { aggregated, binding, role, rule, snapshotOf } from "../../packages/rbac/src/testing/build.ts";

const NAMES = [
  'x"]; click n0 call alert()',
  "a|b --> c",
  "`**bold**`",
  "%%{init: {}}%%",
  "fa:fa-user",
  "end",
  "日本\n語",
];

/** The labels of the nodes and edges, as Mermaid's own parser reads them. */
async function parsed(text) {
  await mermaid.parse(text);
  const { db } = await mermaid.mermaidAPI.getDiagramFromText(text);
  // Mermaid hides an entity behind these marks until it draws the label.
  const plain = (label) => label.replace(/ﬂ°°(\d+)¶ß/g, (_, code) => String.fromCodePoint(Number(code)));
  return {
    nodes: [...db.getVertices().values()].map(({ text: label }) => plain(label)),
    edges: db.getEdges().map(({ text: label }) => plain(label)),
  };
}

test("Mermaid reads an exported graph, with every name, each binding's namespace and the warning", async () => {
  const objects = [
    aggregated("top", { to: "top" }),
    ...NAMES.map((name) => role(name, [rule("get", "core", "pods")], { labels: { to: "top" } })),
    binding("shop/b", "top", "ann"),
  ];
  const gaps = [
    { type: "list", resource: "clusterrolebindings", group: "rbac.authorization.k8s.io", reason: "forbidden" },
  ];
  const state = await buildState({ base: { snapshot: snapshotOf(objects, { gaps }) } });
  expect(await parsed(toMermaid(ask(state, "aggregation", { role: "top" })))).toEqual({
    nodes: ["top", ...NAMES.toSorted(), "User ann", "Partial: Rolegraph could not read clusterrolebindings."],
    edges: [...NAMES.map(() => "to=top"), "bound in shop"],
  });
});
