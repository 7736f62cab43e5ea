import type { Aggregation } from "@rolegraph/questions";
import { memo, useEffect, useLayoutEffect, useMemo, useRef, useState, type ReactNode } from "react";
import { useWidth } from "../../ui/use-width.ts";
import { layOut } from "./graph-layout.ts";
import { modelOf, type GraphEdge, type GraphNode } from "./graph-model.ts";
import { FindingMark, NodeBody } from "./graph-node.tsx";
import { OperatorMark, useOperatorFeeders } from "./operator-feeders.tsx";
import { useFindings } from "./use-findings.ts";
import "./graph.css";

/** Below this width a nested graph needs the room of the subjects' column. */
const ROOM_FOR_SUBJECTS = 820;
const EDGE_ROOM = 12;

interface Props {
  readonly aggregation: Aggregation;
  readonly selected?: string;
  /** The roles that give the selected rule. */
  readonly givers?: ReadonlySet<string>;
}

function namesOf({ content }: GraphNode): readonly string[] {
  if (content.type === "fold") return content.names;
  return content.type === "role" && content.part === "feeder" ? [content.role.name] : [];
}

/** The edges from these nodes on to the root. */
function edgesOnwards(edges: readonly GraphEdge[], starts: readonly GraphNode[]): Set<GraphEdge> {
  const reached = new Set(starts);
  const lit = new Set<GraphEdge>();
  for (const node of reached) {
    for (const edge of edges) {
      if (edge.from !== node || node.column >= 0) continue;
      lit.add(edge);
      reached.add(edge.to);
    }
  }
  return lit;
}

export const RoleGraph = memo(function RoleGraph({ aggregation, selected, givers }: Props): ReactNode {
  const [attach, available] = useWidth();
  const operatorFeeders = useOperatorFeeders(aggregation);
  const serious = useFindings(aggregation.role).data?.items.filter(({ severity }) => severity !== "note") ?? [];
  const [pointed, setPointed] = useState<number>();
  const roomy = (available ?? 0) >= ROOM_FOR_SUBJECTS;
  const model = useMemo(() => modelOf(aggregation, roomy), [aggregation, roomy]);
  const layout = useMemo(() => layOut(model, (available ?? 0) - 10), [model, available]);

  // In a narrow window the root would lie beyond the edge. Scrolling happens once, so a live change moves nothing.
  const shown = useRef<string>(undefined);
  const canvas = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const root = layout.nodes.find(({ node }) => node.column === 0)?.box;
    if (!canvas.current || !root || shown.current === aggregation.role.name) return;
    shown.current = aggregation.role.name;
    canvas.current.parentElement?.scrollTo({ left: root.x + root.width + EDGE_ROOM - (available ?? 0) });
  });

  const chosen = model.nodes.filter((node) => namesOf(node).some((name) => name === selected || givers?.has(name)));
  const { x, y = 0, width = 0, height = 0 } = layout.nodes.find(({ node }) => node === chosen[0])?.box ?? {};
  useEffect(() => {
    // Only the graph's own box scrolls: scrollIntoView would move the page too.
    const box = canvas.current?.parentElement;
    if (!box || x === undefined) return;
    const nearest = (now: number, start: number, size: number, room: number): number =>
      Math.min(start - EDGE_ROOM, Math.max(now, start + size + EDGE_ROOM - room));
    const show = (): void =>
      box.scrollTo(
        nearest(box.scrollLeft, x, width, box.clientWidth),
        nearest(box.scrollTop, y, height, box.clientHeight),
      );
    // The box shrinks when a notice arrives above it.
    const observer = new ResizeObserver(show);
    observer.observe(box);
    return () => observer.disconnect();
  }, [x, y, width, height]);
  const lit = edgesOnwards(model.edges, [...chosen, ...model.nodes.filter(({ id }) => id === pointed)]);
  // Lit edges are drawn last, over the trunk that they share with others.
  const edges = layout.edges.toSorted(
    (a, b) => Number(lit.has(a.edge)) - Number(lit.has(b.edge)) || Number(!a.edge.dashed) - Number(!b.edge.dashed),
  );

  return (
    <div ref={attach} className="graph" role="group" aria-label={`Graph of ${aggregation.role.name}`}>
      {available !== undefined && (
        <div ref={canvas} style={{ width: layout.width, height: layout.height }}>
          <svg width={layout.width} height={layout.height} aria-hidden>
            {edges.map(({ edge, path, tip }) => (
              <g
                key={`${edge.from.id}-${edge.to.id}`}
                className={`edge ${edge.dashed ? "dashed" : ""} ${lit.has(edge) ? "lit" : ""}`}
              >
                <path d={path} />
                <path d={tip} className="tip" />
              </g>
            ))}
          </svg>
          {layout.captions.map(({ text, x, width }) => (
            <span key={x} className="eyebrow caption clip" style={{ left: x, width }}>
              {text}
            </span>
          ))}
          {layout.nodes.map(({ node, box }) => (
            <div
              key={node.id}
              className={`node ${node.content.type} ${node.added ? "added" : ""} ${node.column === 0 ? "root" : ""} ${chosen.includes(node) ? "chosen" : ""}`}
              style={{ left: box.x, top: box.y, width: box.width, height: box.height }}
              onPointerEnter={() => setPointed(node.id)}
              onPointerLeave={() => setPointed(undefined)}
              onFocus={() => setPointed(node.id)}
              onBlur={() => setPointed(undefined)}
            >
              <NodeBody
                content={node.content}
                width={box.width}
                selected={selected}
                litPorts={new Set([...lit].filter(({ to }) => to === node).map(({ port }) => port))}
              />
              {node.added && <span className="stamp">Added</span>}
              <FindingMark content={node.content} findings={serious} />
              <OperatorMark content={node.content} items={operatorFeeders} />
            </div>
          ))}
        </div>
      )}
    </div>
  );
});
