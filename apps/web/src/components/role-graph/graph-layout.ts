/** Places a graph's nodes. The columns share the width, so the text is never scaled. */
import { groupBy } from "@rolegraph/rbac";
import { type GraphEdge, type GraphModel, type GraphNode, type NodeContent, type Port } from "./graph-model.ts";
import { nameLines, requirementLines } from "./graph-text.ts";

const HEAD_HEIGHT = 42;
const LINE_HEIGHT = 14;
const ROW_HEIGHT = 34;
const REQUIREMENT_HEIGHT = 28;
const ROW_GAP = 5;
const PADDING = 20;
/** Below the captions. */
const TOP = 38;
const CORNER = 7;

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Layout {
  readonly width: number;
  readonly height: number;
  readonly nodes: readonly { readonly node: GraphNode; readonly box: Box }[];
  readonly edges: readonly { readonly edge: GraphEdge; readonly path: string; readonly tip: string }[];
  readonly captions: readonly { readonly text: string; readonly x: number; readonly width: number }[];
}

export function portHeight({ requirements }: Port, width: number): number {
  const lines = requirements.map((text) => requirementLines(text, width).lines.length);
  return (
    Math.max(
      REQUIREMENT_HEIGHT,
      lines.reduce((sum, each) => sum + LINE_HEIGHT * (each + 1), 0),
    ) + 8
  );
}

export function headHeight(content: NodeContent, width: number): number {
  if (content.type !== "role") return content.type === "miss" ? 52 : content.type === "subject" ? 38 : ROW_HEIGHT;
  const lines = nameLines(content.role.name, width).length;
  if (content.ports.length > 0 || content.part === "root") return HEAD_HEIGHT + LINE_HEIGHT * (lines - 1);
  return ROW_HEIGHT + LINE_HEIGHT * Math.max(0, lines - 2);
}

function portsOf({ content }: GraphNode): readonly Port[] {
  return content.type === "role" ? content.ports : [];
}

function heightOf(node: GraphNode, width: number): number {
  const hidden = node.content.type === "role" && node.content.hiddenPorts > 0 ? 26 : 0;
  return portsOf(node).reduce((sum, port) => sum + portHeight(port, width), headHeight(node.content, width) + hidden);
}

/** How far below a node's top an edge meets it. */
function anchorOf(node: GraphNode, width: number, port?: number): number {
  const [ports, head] = [portsOf(node), headHeight(node.content, width)];
  const own = port === undefined ? undefined : ports[port];
  if (!own) return head / 2;
  return ports.slice(0, port).reduce((sum, each) => sum + portHeight(each, width), head) + portHeight(own, width) / 2;
}

/** Across, up or down a trunk at `trunk`, and across again. */
function elbow(x1: number, y1: number, trunk: number, x2: number, y2: number): string {
  const radius = Math.min(CORNER, Math.abs(y2 - y1) / 2, trunk - x1, x2 - trunk);
  const turn = Math.sign(y2 - y1) * radius;
  return `M${x1} ${y1}H${trunk - radius}q${radius} 0 ${radius} ${turn}V${y2 - turn}q0 ${turn} ${radius} ${turn}H${x2}`;
}

function captionOf(column: number, nodes: readonly GraphNode[], fed: GraphNode | undefined): string {
  if (column < 0)
    return column < -1 && fed?.content.type === "role" ? `Feeders of ${fed.content.role.name}` : "Feeders";
  if (column === 0) return nodes.some((node) => portsOf(node).length > 0) ? "Aggregated role" : "Role";
  const feeds = nodes.some(({ content }) => content.type === "role");
  return !feeds
    ? "Bound to it"
    : nodes.every(({ content }) => content.type === "role")
      ? "Feeds"
      : "Feeds, and bound to it";
}

export function layOut({ nodes, edges }: GraphModel, available: number, widest = 290): Layout {
  const columns = [...groupBy(nodes, (node) => node.column)].sort(([a], [b]) => a - b);
  const room = available - 2 * PADDING;
  const gap = Math.max(24, Math.min(72, (room - columns.length * 230) / Math.max(1, columns.length - 1)));
  const width = Math.floor(Math.max(136, Math.min(widest, (room - gap * (columns.length - 1)) / columns.length)));
  const used = columns.length * width + (columns.length - 1) * gap;
  const left = PADDING + Math.max(0, Math.floor((room - used) / 2));
  const xOf = (index: number): number => Math.round(left + index * (width + gap));

  const outgoing = new Map(edges.map((edge) => [edge.from, edge]));
  const groupOf = (node: GraphNode | undefined): string => {
    const edge = node && node.column < 0 ? outgoing.get(node) : undefined;
    return `${edge?.to.id ?? ""}/${edge?.port ?? ""}`;
  };
  const stacks = columns.map(([, members]) => {
    let bottom = 0;
    const tops = members.map((node, index) => {
      const previous = members[index - 1];
      const wide = previous && (groupOf(previous) !== groupOf(node) || portsOf(previous).length > 0);
      const top = previous ? bottom + (wide ? 3 * ROW_GAP : ROW_GAP) : 0;
      bottom = top + heightOf(node, width);
      return top;
    });
    return { members, tops, bottom };
  });

  // A chain of aggregates runs along the top. A single one sits in the middle of its feeders.
  const tallest = Math.max(...stacks.map(({ bottom }) => bottom));
  const chained = nodes.some(({ column }) => Math.abs(column) > 1);
  const boxes = new Map<GraphNode, Box>();
  stacks.forEach(({ members, tops, bottom }, index) => {
    const [first] = members;
    const root = nodes[0] && boxes.get(nodes[0]);
    const middle = Math.round((tallest - bottom) / 2);
    // The first node right of the root is level with the root's head, so that its edge is straight.
    const level = first && nodes[0] && root && root.y - TOP + anchorOf(nodes[0], width) - anchorOf(first, width);
    const offset = level !== undefined && (chained || members.length === 1) ? level : chained ? 0 : middle;
    members.forEach((node, row) =>
      boxes.set(node, {
        x: xOf(index),
        y: TOP + offset + (tops[row] ?? 0),
        width,
        height: heightOf(node, width),
      }),
    );
  });

  const trunks = groupBy(edges, (edge) => edge.from.column);
  const trunkKey = (edge: GraphEdge): string => (edge.from.column < 0 ? groupOf(edge.from) : String(edge.from.id));
  const routed = edges.flatMap((edge) => {
    const [from, to] = [boxes.get(edge.from), boxes.get(edge.to)];
    if (!from || !to) return [];
    const keys = [...new Set(trunks.get(edge.from.column)?.map(trunkKey))];
    const [x1, y1, y2] = [
      from.x + from.width,
      from.y + anchorOf(edge.from, width),
      to.y + anchorOf(edge.to, width, edge.port),
    ];
    const trunk = Math.round(x1 + ((gap - 6) * (keys.indexOf(trunkKey(edge)) + 1)) / (keys.length + 1));
    return { edge, path: elbow(x1, y1, trunk, to.x - 4, y2), tip: `M${to.x} ${y2}l-6 -3.5v7z` };
  });

  return {
    width: Math.ceil(left + used + PADDING),
    height: Math.max(...[...boxes.values()].map(({ y, height }) => y + height)) + PADDING,
    nodes: [...boxes].map(([node, box]) => ({ node, box })),
    edges: routed,
    captions: columns.map(([column, members], index) => ({
      text: captionOf(column, members, members[0] && outgoing.get(members[0])?.to),
      x: xOf(index),
      width,
    })),
  };
}
