/** What the picture, the list and the panels share. */
import { keyOf, type ObjectRef, qualifiedName } from "@rolegraph/rbac";
import { Crown, Flag } from "lucide-react";
import type { ReactNode } from "react";
import type { Destination } from "../../routing/address.ts";
import { toPanel } from "../../routing/destinations.ts";
import { KindIcon } from "../../ui/ref.tsx";
import type { AccessAnswer, DrawnEdge, DrawnNode } from "./layout.ts";

export function NodeIcon({ node: { type, kind }, size = 15 }: { node: DrawnNode; size?: number }): ReactNode {
  const Goal = kind === "cluster-admin" ? Crown : Flag;
  return type === "target" ? <Goal size={size} color="var(--bad)" aria-hidden /> : <KindIcon kind={kind} size={size} />;
}

export function canExpand({ type, folded, hidden }: DrawnNode): boolean {
  return type === "subject" || folded !== undefined || hidden !== undefined;
}

export function expanding(expand: readonly string[], { id }: DrawnNode): Destination {
  return { params: { expand: [...expand, id] } };
}

export function toEdge({ id }: DrawnEdge): Destination {
  return toPanel("edge", { id });
}

/** The edge in a sentence, such as "ann is bound to edit". */
export function wordsOfEdge({ nodes }: AccessAnswer, edge: DrawnEdge): [string, string, string] {
  const [from, to] = [edge.from, edge.to].map((id) => nodes.find((node) => node.id === id));
  const name = (node: DrawnNode | undefined): string =>
    node?.type === "role"
      ? `${node.label} ${node.detail}`
      : node?.object
        ? qualifiedName(node.object)
        : (node?.label ?? "");
  const verb =
    edge.step?.action !== edge.label
      ? edge.label
      : edge.step.rule === "cluster-admin"
        ? "is"
        : to?.type === "operator"
          ? `can ${edge.label}, and so instruct`
          : `can ${edge.label}, and so ${to?.type === "target" ? "reach the target" : to?.type === "role" ? "get" : "become"}`;
  return [name(from), from?.type === "role" ? verb.replace(/^can /, "lets its holder ") : verb, name(to)];
}

/** Whether an edit of this object bears on the edge. */
export function restsOn({ step, label }: DrawnEdge, object: ObjectRef): boolean {
  if (!step) return false;
  const isIt = (ref: ObjectRef | undefined): boolean => ref !== undefined && keyOf(ref) === keyOf(object);
  // A binding is the edge into a role, and a rule the edge out of it.
  if (step.action !== label) return step.grants.some(({ binding }) => isIt(binding));
  return (
    isIt(step.operator?.workload) ||
    isIt(step.object) ||
    step.grants.some(({ origin }) => isIt(origin)) ||
    (step.gives === "node" && object.kind === "Namespace" && step.namespace === object.name)
  );
}
