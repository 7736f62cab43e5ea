/** Places the access graph, for the screen and for pictures alike. */
import { Graph, layout } from "@dagrejs/dagre";
import type { AnswerOf } from "@rolegraph/questions";
import { groupBy, unique } from "@rolegraph/rbac";

export type AccessAnswer = AnswerOf<"access-graph">;
export type DrawnNode = AccessAnswer["nodes"][number];
export type DrawnEdge = AccessAnswer["edges"][number];

const [NODE_HEIGHT, LINE_HEIGHT, DOCKED_HEIGHT] = [44, 14, 24];
export const LABEL_WIDTH = 76;
const [NARROWEST, WIDEST] = [120, 250];

interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Layout {
  readonly width: number;
  readonly height: number;
  /** By their top left corners. A role's one step is its `caption`, and an account's workload is docked below it. */
  readonly nodes: readonly (Point & {
    readonly node: DrawnNode;
    readonly width: number;
    readonly height: number;
    readonly caption?: string;
    readonly isDocked: boolean;
  })[];
  /** By the middle of their labels. `isWritten`: the edge has its words on it. */
  readonly edges: readonly (Point & { readonly edge: DrawnEdge; readonly path: string; readonly isWritten: boolean })[];
}

/** What the other edges mean follows from their ends. */
export function isStep({ label, step }: DrawnEdge): boolean {
  return step?.action === label && step.rule !== "cluster-admin";
}

/** A caption in at most two lines. */
export function captionLines(caption: string | undefined): string[] {
  const [first, ...rest] = caption?.match(/\S.{0,21}(?=\s|$)|\S+/g) ?? [];
  return first === undefined ? [] : rest.length > 0 ? [first, rest.join(" ")] : [first];
}

function widthOfNode({ label, detail }: DrawnNode, caption = ""): number {
  return Math.round(
    Math.min(
      WIDEST,
      Math.max(
        NARROWEST,
        label.length * 7 + 48,
        Math.max(...[detail, ...captionLines(caption)].map(({ length }) => length)) * 5.8 + 48,
      ),
    ),
  );
}

/** Leaves and meets every point in the direction of the layout. */
function curveThrough(points: readonly Point[], isDownward: boolean): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      if (!last) return `M${x} ${y}`;
      const [midX, midY] = [(last.x + x) / 2, (last.y + y) / 2];
      return isDownward ? `C${last.x} ${midY} ${x} ${midY} ${x} ${y}` : `C${midX} ${last.y} ${midX} ${y} ${x} ${y}`;
    })
    .join("");
}

/** The canvas in a window of 1280 by 720. */
const [ROOM_WIDTH, ROOM_HEIGHT] = [830, 520];
/** Smaller than this, names cannot be read. */
export const SMALLEST_ZOOM = 0.8;

const zoomOf = ({ width, height }: Layout): number => Math.min(ROOM_WIDTH / width, ROOM_HEIGHT / height);

/** From left to right. A long thin chain would be too small to read that way, and runs downward. */
export function layOutAccess(answer: AccessAnswer): Layout {
  const across = layOut(answer, false);
  if (zoomOf(across) >= SMALLEST_ZOOM || across.height > ROOM_HEIGHT / 2) return across;
  const down = layOut(answer, true);
  return zoomOf(down) > zoomOf(across) ? down : across;
}

export function isReadable(layout: Layout): boolean {
  return zoomOf(layout) >= SMALLEST_ZOOM;
}

/** Captions and docking each spare a column, which keeps the picture narrow enough to read. */
function layOut({ nodes, edges: all }: AccessAnswer, isDownward: boolean): Layout {
  const [from, runs] = [
    groupBy(all, (edge) => edge.from),
    groupBy(
      all.filter(({ label }) => label === "runs as"),
      ({ to }) => to,
    ),
  ];
  const docks = new Map(
    [...runs.values()].flatMap(([only, second]) => (only && !second ? [[only.from, only.to] as const] : [])),
  );
  const hosts = new Set(docks.values());
  const captionOf = ({ id, type }: DrawnNode): string | undefined => {
    const [only, second] = unique(
      from
        .get(id)
        ?.filter(isStep)
        .map(({ label }) => label) ?? [],
    );
    return type === "role" && second === undefined ? only : undefined;
  };
  const captions = new Map(nodes.map((node) => [node.id, captionOf(node)]));
  const heightOf = (id: string): number => NODE_HEIGHT + LINE_HEIGHT * captionLines(captions.get(id)).length;
  const isWritten = (edge: DrawnEdge): boolean => isStep(edge) && captions.get(edge.from) === undefined;

  const graph = new Graph().setGraph({
    rankdir: isDownward ? "TB" : "LR",
    ranksep: 24,
    nodesep: 10,
    edgesep: 4,
    marginx: 14,
    marginy: 18,
  });
  // dagre keeps names as the keys of objects, so it gets numbers and none of the users' text.
  const numbers = new Map(nodes.map(({ id }, index) => [id, String(index)]));
  const numberOf = (id: string): string => numbers.get(id) ?? "";
  const edges = all.filter((edge) => !docks.has(edge.from));
  for (const node of nodes.filter(({ id }) => !docks.has(id)))
    graph.setNode(numberOf(node.id), {
      width: widthOfNode(node, captions.get(node.id)),
      height: heightOf(node.id) + (hosts.has(node.id) ? 2 * DOCKED_HEIGHT - 16 : 0),
    });
  for (const edge of edges)
    graph.setEdge(numberOf(edge.from), numberOf(edge.to), {
      width: isWritten(edge) ? LABEL_WIDTH : 10,
      height: isWritten(edge) ? 34 : 10,
      labelpos: "c",
    });
  layout(graph);

  const boxOf = (id: string): Point & { width: number } => graph.node(numberOf(id)) as Point & { width: number };
  const { width = 0, height = 0 } = graph.graph() as { width?: number; height?: number };
  return {
    width: Math.ceil(width),
    height: Math.ceil(height),
    nodes: nodes.map((node) => {
      const { x, y, width: own } = boxOf(docks.get(node.id) ?? node.id);
      if (docks.has(node.id))
        return {
          node,
          x: x - own / 2 + 8,
          y: y + NODE_HEIGHT / 2,
          width: own - 16,
          height: DOCKED_HEIGHT,
          isDocked: true,
        };
      return {
        node,
        x: x - own / 2,
        y: y - heightOf(node.id) / 2,
        width: own,
        height: heightOf(node.id),
        caption: captions.get(node.id),
        isDocked: false,
      };
    }),
    edges: edges.map((edge) => {
      const [tail, head] = [boxOf(edge.from), boxOf(edge.to)];
      const { x, y, points } = graph.edge(numberOf(edge.from), numberOf(edge.to)) as Point & { points: Point[] };
      const side = (isDownward ? head.y >= tail.y : head.x >= tail.x) ? 1 : -1;
      const [start, end] = isDownward
        ? [
            { x: tail.x, y: tail.y + (side * heightOf(edge.from)) / 2 },
            { x: head.x, y: head.y - side * (heightOf(edge.to) / 2 + 1) },
          ]
        : [
            { x: tail.x + (side * tail.width) / 2, y: tail.y },
            { x: head.x - side * (head.width / 2 + 1), y: head.y },
          ];
      const between = points.slice(1, -1);
      // Between neighbouring columns one curve is calmer than two, and its middle takes the label.
      if (between.length === 1 && !isWritten(edge))
        return {
          edge,
          x: (start.x + end.x) / 2,
          y: (start.y + end.y) / 2,
          path: curveThrough([start, end], isDownward),
          isWritten: false,
        };
      return { edge, x, y, path: curveThrough([start, ...between, end], isDownward), isWritten: isWritten(edge) };
    }),
  };
}
