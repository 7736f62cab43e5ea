import { formatAddress, parseAddress, standalonePage } from "@rolegraph/links";
import { ask } from "@rolegraph/questions";
import { buildState } from "@rolegraph/sources";
import { expect, test } from "vitest";
import { aggregated, binding, role, rule, snapshotOf } from "../../rbac/src/testing/build.ts";
import { toDot, toMermaid } from "./graphs.ts";
import { toCsv, toMarkdown } from "./tables.ts";

const HOSTILE = 'x"]; <img src=a>\\\n`|*';
const state = await buildState({
  base: {
    snapshot: snapshotOf([
      aggregated("top", { to: "top" }),
      role(HOSTILE, [rule("get", "core", "pods")], { labels: { to: "top" } }),
      binding("b", "top", "ann"),
    ]),
  },
});
const graph = ask(state, "aggregation", { role: "top" });

test("DOT holds the graph, and a name stays inside its label", () => {
  expect(toDot(graph)).toContain('n1 [label="x\\"]; <img src=a>\\\\ `|*"];\n');
  expect(toDot(graph)).toContain('n1 -> n0 [label="to=top"];');
});

test("Mermaid holds the graph, and a name has no active character left", () => {
  expect(toMermaid(graph)).toMatch(/^ {2}n1\["(?:[\w =]|#\d+;)+"\]$/m);
  expect(toMermaid(graph)).toContain('n0 -->|"bound cluster-wide"| n2');
});

test("CSV quotes cells and disarms formulas", () => {
  expect(toCsv({ header: ["a"], rows: [['=1+"2"'], [" @x"], ["a,\nb"]] })).toBe(
    `"a"\r\n"'=1+""2"""\r\n"' @x"\r\n"a,\nb"\r\n`,
  );
});

test("a Markdown cell is code, on one line and in one column", () => {
  expect(toMarkdown({ header: ["a"], rows: [[HOSTILE]] }).split("\n")[2]).toBe('| `` x"]; <img src=a>\\ `\\|* `` |');
});

test("an address keeps any name, and cannot leave a page's attribute or a Markdown link", () => {
  const view = { screen: "roles", params: new URLSearchParams({ role: `${HOSTILE}')$&` }) };
  expect(parseAddress(formatAddress(view)).params.get("role")).toBe(`${HOSTILE}')$&`);
  expect(standalonePage('<meta name="rolegraph">', view, "v1.A")).toMatch(
    /^<meta name="rolegraph" content="v1.A" data-view="[^"'<>()]+">$/,
  );
});
