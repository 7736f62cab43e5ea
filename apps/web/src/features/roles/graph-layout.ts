/** Places a graph's nodes. The columns share the width, so the text is never scaled. */
import { groupBy } from "@rolegraph/rbac";
import type { GraphEdge, GraphModel, GraphNode, Port } from "./graph-model.ts";

export const HEAD_HEIGHT = 42;
const ROW_HEIGHT = 34;
const REQUIREMENT_HEIGHT = 28;
const ROW_GAP = 5;
const PADDING = 20;
const CAPTION_HEIGHT = 34;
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

export function portHeight({ requirements }: Port): number {
  return Math.max(1, requirements.length) * REQUIREMENT_HEIGHT + 8;
}

function headHeight({ content }: GraphNode): number {
  if (content.type === "role") return content.ports.length > 0 || content.part === "root" ? HEAD_HEIGHT : ROW_HEIGHT;
  return content.type === "miss" ? 50 : content.type === "subject" ? 38 : ROW_HEIGHT;
}

function portsOf({ content }: GraphNode): readonly Port[] {
  return content.type === "role" ? content.ports : [];
}

function heightOf(node: GraphNode): number {
  const hidden = node.content.type === "role" && node.content.hiddenPorts > 0 ? 26 : 0;
  return portsOf(node).reduce((sum, port) => sum + portHeight(port), headHeight(node) + hidden);
}

/** How far below a node's top an edge meets it. */
function anchorOf(node: GraphNode, port?: number): number {
  const ports = portsOf(node);
  const own = port === undefined ? undefined : ports[port];
  if (!own) return headHeight(node) / 2;
  return ports.slice(0, port).reduce((sum, each) => sum + portHeight(each), headHeight(node)) + portHeight(own) / 2;
}

/** Across, up or down a trunk at `trunk`, and across again. */
function elbow(x1: number, y1: number, trunk: number, x2: number, y2: number): string {
  const radius = Math.min(CORNER, Math.abs(y2 - y1) / 2, trunk - x1, x2 - trunk);
  const turn = Math.sign(y2 - y1) * radius;
  return `M${x1} ${y1}H${trunk - radius}q${radius} 0 ${radius} ${turn}V${y2 - turn}q0 ${turn} ${radius} ${turn}H${x2}`;
}

function captionOf(column: number, nodes: readonly GraphNode[]): string {
  if (column < 0) return column === -1 ? "Feeders" : "Their feeders";
  if (column === 0) return nodes.some((node) => portsOf(node).length > 0) ? "Aggregated role" : "Role";
  const feeds = nodes.some(({ content }) => content.type === "role");
  return !feeds
    ? "Bound to it"
    : nodes.every(({ content }) => content.type === "role")
      ? "Feeds"
      : "Feeds, and bound to it";
}

export function layOut({ nodes, edges }: GraphModel, available: number): Layout {
  const columns = [...groupBy(nodes, (node) => node.column)].sort(([a], [b]) => a - b);
  const room = available - 2 * PADDING;
  const gap = Math.max(30, Math.min(72, (room - columns.length * 230) / Math.max(1, columns.length - 1)));
  const width = Math.floor(Math.max(136, Math.min(290, (room - gap * (columns.length - 1)) / columns.length)));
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
      bottom = top + heightOf(node);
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
    const offset = chained ? (HEAD_HEIGHT - (first ? headHeight(first) : 0)) / 2 : Math.round((tallest - bottom) / 2);
    members.forEach((node, row) =>
      boxes.set(node, {
        x: xOf(index),
        y: CAPTION_HEIGHT + 4 + offset + (tops[row] ?? 0),
        width,
        height: heightOf(node),
      }),
    );
  });

  const trunks = groupBy(edges, (edge) => edge.from.column);
  const trunkKey = (edge: GraphEdge): string => (edge.from.column < 0 ? groupOf(edge.from) : String(edge.from.id));
  const routed = edges.flatMap((edge) => {
    const [from, to] = [boxes.get(edge.from), boxes.get(edge.to)];
    if (!from || !to) return [];
    const keys = [...new Set(trunks.get(edge.from.column)?.map(trunkKey))];
    const [x1, y1, y2] = [from.x + from.width, from.y + anchorOf(edge.from), to.y + anchorOf(edge.to, edge.port)];
    const trunk = Math.round(x1 + ((gap - 6) * (keys.indexOf(trunkKey(edge)) + 1)) / (keys.length + 1));
    return { edge, path: elbow(x1, y1, trunk, to.x - 4, y2), tip: `M${to.x} ${y2}l-6 -3.5v7z` };
  });

  return {
    width: Math.ceil(left + used + PADDING),
    height: CAPTION_HEIGHT + tallest + PADDING + 4,
    nodes: [...boxes].map(([node, box]) => ({ node, box })),
    edges: routed,
    captions: columns.map(([column, members], index) => ({ text: captionOf(column, members), x: xOf(index), width })),
  };
}
