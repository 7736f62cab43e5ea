import { count, type ObjectRef } from "@rolegraph/rbac";
import {
  Background,
  Controls,
  type Edge,
  EdgeLabelRenderer,
  type EdgeProps,
  Handle,
  type Node,
  type NodeProps,
  Panel,
  Position,
  ReactFlow,
  useReactFlow,
  useViewportStore,
} from "@xyflow/react";
import { Scissors } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { useParam, useParams } from "../../routing/address.ts";
import { toPanel } from "../../routing/destinations.ts";
import { Link } from "../../ui/link.tsx";
import { type AccessAnswer, captionLines, type DrawnEdge, isStep, type Layout, layOutAccess } from "./layout.ts";
import { canExpand, expanding, NodeIcon, restsOn, toEdge, wordsOfEdge } from "./parts.tsx";
import "@xyflow/react/dist/base.css";

type FlowNode = Node<Pick<Layout["nodes"][number], "node" | "caption" | "isDocked"> & { isLit: boolean }>;
type FlowEdge = Edge<
  Pick<Layout["edges"][number], "edge" | "path" | "x" | "y" | "isWritten"> & {
    title: string;
    isLit: boolean;
    isEdited: boolean;
  }
>;

/** Smaller than this, names cannot be read, so the picture starts at its target and is panned. */
const SMALLEST_FIT = 0.64;

function NodeBox({ data: { node, caption, isDocked, isLit } }: NodeProps<FlowNode>): ReactNode {
  const { expand, "p.id": chosen } = useParams();
  const { id, type, label, detail, folded, hidden } = node;
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <Link
        className={`access-node ${type} ${isDocked ? "docked" : folded ? "folded" : ""} ${isLit ? "lit" : ""}`}
        to={toPanel("node", { id })}
        current={chosen === id}
        title={[label, detail, caption].filter(Boolean).join(", ")}
        oneOfMany
      >
        <NodeIcon node={node} size={isDocked ? 12 : 15} />
        <span className="grow">
          <b className="clip">{label}</b>
          {!isDocked && <small className="clip">{detail}</small>}
          {captionLines(caption).map((line, index) => (
            <small key={index} className="clip caption">
              {line}
            </small>
          ))}
        </span>
      </Link>
      {canExpand(node) && (
        <Link
          className={`access-expand ${(folded ?? hidden) && !isDocked ? "always" : ""}`}
          to={expanding(expand, node)}
          aria-label={`Expand ${label}`}
          title={hidden ? `${count(hidden, "more subject")} not drawn` : "Expand"}
          oneOfMany
        >
          +{hidden}
        </Link>
      )}
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </>
  );
}

function EdgeLine({ data }: EdgeProps<FlowEdge>): ReactNode {
  if (!data) return null;
  const { edge, path, x, y, title, isLit, isEdited, isWritten } = data;
  return (
    <>
      <path
        className={`access-edge ${isLit ? "lit" : ""} ${edge.step?.condition && isStep(edge) ? "conditional" : ""}`}
        d={path}
        markerEnd={`url(#${isLit ? "lit-tip" : "tip"})`}
      />
      <EdgeLabelRenderer>
        <Link
          className={`access-label nopan ${isWritten ? "step" : "dot"} ${isEdited ? "edited" : ""}`}
          style={{ left: x, top: y }}
          to={toEdge(edge)}
          aria-label={`Proof: ${title}`}
          title={title}
          oneOfMany
        >
          {isEdited && <Scissors size={11} aria-hidden />} {isWritten && edge.label}
        </Link>
      </EdgeLabelRenderer>
    </>
  );
}

const [NODE_TYPES, EDGE_TYPES] = [{ box: NodeBox }, { line: EdgeLine }];

/** Shows the whole picture whenever it, or the room for it, changes, or says that it does not fit. */
function Fit({ placed: { width, height, nodes } }: { placed: Layout }): ReactNode {
  const { setViewport } = useReactFlow();
  const [roomX, roomY] = [useViewportStore((state) => state.width), useViewportStore((state) => state.height)];
  const middle = nodes[0]?.y ?? 0;
  const fit = Math.min(1.1, roomX / width, roomY / height);
  useEffect(() => {
    const zoom = Math.max(SMALLEST_FIT, fit);
    const [spareX, spareY] = [roomX - width * zoom, roomY - height * zoom];
    void setViewport({
      zoom,
      x: spareX < 0 ? spareX : spareX / 2,
      y: spareY < 0 ? Math.min(0, Math.max(spareY, roomY / 2 - middle * zoom)) : spareY / 2,
    });
  }, [setViewport, width, height, middle, roomX, roomY, fit]);
  // The room is zero until it is measured.
  if (fit === 0 || fit >= SMALLEST_FIT) return null;
  return (
    <Panel position="top-left" className="access-hint muted">
      This graph is large. Drag to see all of it, or zoom out.
    </Panel>
  );
}

/** The edges on the way on from a node. */
function edgesOnward({ edges }: AccessAnswer, start: string | undefined): Set<DrawnEdge> {
  const [reached, found] = [new Set([start]), new Set<DrawnEdge>()];
  for (const id of reached) for (const edge of edges) if (edge.from === id && found.add(edge)) reached.add(edge.to);
  return found;
}

interface Props {
  readonly answer: AccessAnswer;
  /** The objects that the ticked edits change. */
  readonly edited: readonly ObjectRef[];
  /** Those of the edit that is pointed at. */
  readonly pointed: readonly ObjectRef[] | undefined;
}

export function AccessCanvas({ answer, edited, pointed }: Props): ReactNode {
  const placed = useMemo(() => layOutAccess(answer), [answer]);
  const [hovered, setHovered] = useState<string>();
  const chosen = useParam("p.id");
  const [nodes, edges] = useMemo((): [FlowNode[], FlowEdge[]] => {
    const lit = pointed
      ? new Set(answer.edges.filter((edge) => pointed.some((object) => restsOn(edge, object))))
      : edgesOnward(answer, hovered ?? chosen);
    const litNodes = new Set([...lit].flatMap(({ from, to }) => [from, to]));
    return [
      placed.nodes.map(({ node, x, y, width, height, caption, isDocked }) => {
        const size = { width, height };
        return {
          id: node.id,
          type: "box",
          position: { x, y },
          ...size,
          measured: size,
          data: { node, caption, isDocked, isLit: litNodes.has(node.id) },
        };
      }),
      placed.edges.map((each) => {
        const { edge } = each;
        const data = {
          ...each,
          title: wordsOfEdge(answer, edge).join(" "),
          isLit: lit.has(edge) || chosen === edge.id,
          isEdited: edited.some((object) => restsOn(edge, object)),
        };
        return { id: edge.id, type: "line", source: edge.from, target: edge.to, data };
      }),
    ];
  }, [answer, placed, edited, pointed, hovered, chosen]);
  const idAt = (target: EventTarget): string | undefined =>
    target instanceof Element ? target.closest<HTMLElement>(".react-flow__node")?.dataset.id : undefined;
  return (
    <div
      className="access-canvas"
      role="group"
      aria-label="Access graph"
      onFocus={({ target }) => setHovered(idAt(target))}
      onPointerOver={({ target }) => setHovered(idAt(target))}
    >
      <svg className="hidden" aria-hidden>
        {["tip", "lit-tip"].map((id) => (
          <marker
            key={id}
            id={id}
            viewBox="0 0 8 8"
            refX="7"
            refY="4"
            markerWidth="7"
            markerHeight="7"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0 0L8 4L0 8z" fill={id === "tip" ? "var(--line-strong)" : "var(--accent)"} />
          </marker>
        ))}
      </svg>
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        minZoom={0.15}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        disableKeyboardA11y
        deleteKeyCode={null}
      >
        <Background gap={20} />
        <Controls showInteractive={false} />
        <Fit placed={placed} />
      </ReactFlow>
    </div>
  );
}
