import { condense, type Condensed } from "./condense.ts";
import { IconButton } from "../../ui/controls.tsx";
import { count, type ObjectRef } from "@rolegraph/rbac";
import {
  Background,
  type Edge,
  EdgeLabelRenderer,
  type EdgeProps,
  Handle,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  useViewportStore,
} from "@xyflow/react";
import { Minus, Plus, Scissors } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { useParam, useParams } from "../../routing/address.ts";
import { toPanel } from "../../routing/destinations.ts";
import { Link } from "../../ui/link.tsx";
import {
  type AccessAnswer,
  captionLines,
  type DrawnEdge,
  isReadable,
  isStep,
  type Layout,
  layOutAccess,
  SMALLEST_ZOOM,
} from "./layout.ts";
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

/** Shows the whole picture whenever it, or the room for it, changes. One that is too large is shown at a readable size, and scrolls. */
function ViewBar({ placed: { width, height }, isCondensed }: { placed: Layout; isCondensed: boolean }): ReactNode {
  const { setViewport, zoomIn, zoomOut } = useReactFlow();
  const [roomX, roomY] = [useViewportStore((state) => state.width), useViewportStore((state) => state.height)];
  const zoom = Math.max(SMALLEST_ZOOM, Math.min(1.1, roomX / width, roomY / height));
  const [spareX, spareY] = [roomX - width * zoom, roomY - height * zoom];
  useEffect(() => {
    void setViewport({ zoom, x: Math.max(0, spareX / 2), y: Math.max(0, spareY / 2) });
  }, [setViewport, zoom, spareX, spareY]);
  return (
    <div className="toolbar access-bar muted small">
      <span className="grow">
        {roomX > 0 && Math.min(spareX, spareY) < -10 && "Scroll or drag to see the rest. "}
        {isCondensed ? "Select a line to see the role behind it." : "Select a line to see why."}
      </span>
      <IconButton icon={Minus} label="Zoom out" onClick={() => void zoomOut()} />
      <IconButton icon={Plus} label="Zoom in" onClick={() => void zoomIn()} />
    </div>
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

export function AccessCanvas({ answer: whole, edited, pointed }: Props): ReactNode {
  const isExpanded = useParam("expand").length > 0;
  const [answer, placed] = useMemo((): [Condensed, Layout] => {
    const full = layOutAccess(whole);
    if (isExpanded || isReadable(full)) return [{ ...whole, onward: new Map() }, full];
    const condensed = condense(whole);
    return [condensed, layOutAccess(condensed)];
  }, [whole, isExpanded]);
  const [hovered, setHovered] = useState<string>();
  const chosen = useParam("p.id");
  const [nodes, edges] = useMemo((): [FlowNode[], FlowEdge[]] => {
    const restsOnAny = (edge: DrawnEdge, objects: readonly ObjectRef[]): boolean =>
      [edge, answer.onward.get(edge.id) ?? edge].some((each) => objects.some((object) => restsOn(each, object)));
    const lit = pointed
      ? new Set(answer.edges.filter((edge) => restsOnAny(edge, pointed)))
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
          title: wordsOfEdge(whole, whole.edges.find(({ id }) => id === edge.id) ?? edge).join(" "),
          isLit: lit.has(edge) || chosen === edge.id,
          isEdited: restsOnAny(edge, edited),
        };
        return { id: edge.id, type: "line", source: edge.from, target: edge.to, data };
      }),
    ];
  }, [whole, answer, placed, edited, pointed, hovered, chosen]);
  const idAt = (target: EventTarget): string | undefined =>
    target instanceof Element ? target.closest<HTMLElement>(".react-flow__node")?.dataset.id : undefined;
  return (
    <ReactFlowProvider>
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
          panOnScroll
          nodesDraggable={false}
          nodesConnectable={false}
          nodesFocusable={false}
          edgesFocusable={false}
          disableKeyboardA11y
          deleteKeyCode={null}
        >
          <Background gap={20} />
        </ReactFlow>
      </div>
      <ViewBar placed={placed} isCondensed={answer.onward.size > 0} />
    </ReactFlowProvider>
  );
}
