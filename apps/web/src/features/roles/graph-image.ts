/** The graph as a picture of its own, in the light theme. */
import type { Aggregation } from "@rolegraph/questions";
import { count, partialWarning } from "@rolegraph/rbac";
import { type Box, headHeight, layOut, portHeight } from "../../components/role-graph/graph-layout.ts";
import { type GraphModel, type GraphNode, modelOf } from "../../components/role-graph/graph-model.ts";
import { nameLines, requirementLines, widthOf, wrap } from "../../components/role-graph/graph-text.ts";
import { ACCENT, INK, LINE, MUTED, svgDocument, svgText, WARN } from "../../ui/svg.ts";

const NARROWEST = 290;
const GAP = 72;

/** The node's name, and the small lines below it. */
function wordsOf({ content }: GraphNode, width: number): [string[], string[]] {
  switch (content.type) {
    case "role":
      return [
        nameLines(content.role.name, width),
        content.ports.length > 0 || content.part === "root"
          ? [count(content.role.ruleCount, "rule") + (content.role.namespace ? `, in ${content.role.namespace}` : "")]
          : [],
      ];
    case "miss":
      return [
        [content.role.name],
        wrap(`Near miss: ${content.reason.replace(/[\w.-]+\//g, "")}`, width - 20, 11).slice(0, 2),
      ];
    case "subject":
      return [
        [content.subject.name],
        [
          `${content.subject.kind}${content.subject.namespace ? ` of ${content.subject.namespace}` : ""}, ${content.scope}`,
        ],
      ];
    case "removed":
      return [[`${content.name} (removed)`], []];
    default:
      return [[content.label], []];
  }
}

function drawNode(node: GraphNode, { x, y, width, height }: Box, selected: string | undefined): string {
  const { content, column } = node;
  const isLit = column === 0 || (content.type === "role" && content.role.name === selected);
  const [names, details] = wordsOf(node, width);
  const dashed = ["miss", "removed", "nobody"].includes(content.type);
  let bottom = headHeight(content, width);
  const top = (bottom - 14 * (names.length + details.length)) / 2 + 11;
  const parts = [
    `<rect x="1" y="1" width="${width - 2}" height="${height - 2}" rx="8" fill="${isLit ? "#eef0ff" : "#fff"}" stroke="${isLit ? ACCENT : dashed ? WARN : LINE}"${dashed ? ' stroke-dasharray="4 3"' : ""}/>`,
    ...names.map((line, index) =>
      svgText(10, top + 14 * index, line + (node.added && index === 0 ? " (added)" : ""), 12, INK, 600),
    ),
    ...details.map((line, index) => svgText(10, top + 14 * (names.length + index), line, 11, dashed ? WARN : MUTED)),
  ];
  if (content.type === "role" && details.length === 0)
    parts.push(
      `<g text-anchor="end">${svgText(width - 10, top, count(content.role.ruleCount, "rule"), 11, MUTED)}</g>`,
    );
  for (const port of content.type === "role" ? content.ports : []) {
    const lines = port.requirements
      .map((each) => requirementLines(each, width))
      .flatMap(({ prefix, lines: rest }, at) =>
        [prefix ?? [], rest].flat().map((line, index) => (at > 0 && index === 0 ? `and ${line}` : line)),
      );
    parts.push(
      `<path d="M1 ${bottom}h${width - 2}" stroke="${LINE}"/>`,
      ...(lines.length > 0 ? lines : ["every ClusterRole"]).map((line, index) =>
        svgText(10, bottom + 15 + 14 * index, line, 11, MUTED),
      ),
    );
    bottom += portHeight(port, width);
  }
  // A nested svg cuts off what does not fit.
  return `<svg x="${x}" y="${y}" width="${width}" height="${height}">${parts.join("")}</svg>`;
}

/** A picture has no tooltips, so its nodes are as wide as their longest text needs. */
function widthFor({ nodes }: GraphModel): number {
  const widths = nodes.flatMap((node) => {
    const { content } = node;
    const [names, details] = wordsOf(node, Infinity);
    const requirements = content.type === "role" ? content.ports.flatMap((port) => port.requirements) : [];
    // A near miss has two lines for its reason.
    return [
      widthOf(`${names.join()} (added)`, 13) + 24,
      ...[...details, ...requirements].map((line) => widthOf(line, 11) / (content.type === "miss" ? 1.7 : 1)),
    ];
  });
  return Math.ceil(Math.max(NARROWEST, ...widths.map((each) => each + 24)));
}

export function toSvg(aggregation: Aggregation, selected?: string): string {
  const model = modelOf(aggregation, true);
  const column = widthFor(model);
  const { nodes, edges, captions, ...size } = layOut(
    model,
    (column + GAP) * new Set(model.nodes.map((node) => node.column)).size,
    column,
  );
  const warning = partialWarning(aggregation);
  const [width, height] = warning
    ? [Math.max(size.width, Math.ceil(widthOf(warning, 12)) + 40), size.height + 20]
    : [size.width, size.height];
  const parts = [
    ...(warning ? [svgText(20, height - 16, warning, 12, WARN, 600)] : []),
    ...edges.map(
      ({ edge, path, tip }) =>
        `<path d="${path}" fill="none" stroke="${MUTED}"${edge.dashed ? ' stroke-dasharray="4 3"' : ""}/><path d="${tip}" fill="${MUTED}"/>`,
    ),
    ...captions.map((caption) => svgText(caption.x, 24, caption.text, 11, MUTED, 600)),
    ...nodes.map(({ node, box }) => drawNode(node, box, selected)),
  ];
  return svgDocument(width, height, parts);
}
