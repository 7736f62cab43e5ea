/** A crowded graph without its columns of roles and workloads, so that the rest can be read. */
import { groupBy } from "@rolegraph/rbac";
import type { AccessAnswer, DrawnEdge } from "./layout.ts";

export type Condensed = AccessAnswer & {
  /** For an edge that leads past a role: the edge out of that role. */
  readonly onward: ReadonlyMap<string, DrawnEdge>;
};

/** A subject's edge then leads to where its role does, and the subject says by what. */
export function condense(answer: AccessAnswer): Condensed {
  const [out, into] = [groupBy(answer.edges, ({ from }) => from), groupBy(answer.edges, ({ to }) => to)];
  const isPassed = ({ id, type, hidden }: AccessAnswer["nodes"][number]): boolean =>
    type === "workload" ||
    (type === "role" &&
      !hidden &&
      out.get(id)?.length === 1 &&
      into.get(id)?.every(({ label }) => label === "is bound to") === true);
  const passed = new Map(answer.nodes.filter(isPassed).map((node) => [node.id, node]));
  const [onward, deeds] = [new Map<string, DrawnEdge>(), new Map<string, string>()];
  const edges = answer.edges.flatMap((edge) => {
    const next = passed.has(edge.to) ? out.get(edge.to)?.[0] : undefined;
    if (!next) return passed.has(edge.from) ? [] : edge;
    onward.set(edge.id, next);
    deeds.set(edge.from, next.step?.rule === "cluster-admin" ? "is cluster-admin" : `can ${next.label}`);
    return { ...edge, to: next.to };
  });
  const nodes = answer.nodes.flatMap((node) =>
    passed.has(node.id)
      ? []
      : deeds.has(node.id)
        ? {
            ...node,
            detail: `${node.detail.replace(/^of /, "")}, ${deeds.get(node.id) ?? ""}`.replace(
              /^(?:members unknown|user), /,
              "",
            ),
          }
        : node,
  );
  return { ...answer, nodes, edges, onward };
}
