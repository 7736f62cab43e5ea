import { groupBy } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { useParam } from "../../routing/address.ts";
import { toPanel } from "../../routing/destinations.ts";
import { Link, TextLink } from "../../ui/link.tsx";
import type { AccessAnswer } from "./layout.ts";
import { canExpand, expanding, NodeIcon, toEdge, wordsOfEdge } from "./parts.tsx";

/** The graph as a list: each node, the target first, with the edges into it. */
export function AccessOutline({ answer }: { answer: AccessAnswer }): ReactNode {
  const expand = useParam("expand");
  const into = groupBy(answer.edges, ({ to }) => to);
  return (
    <ul className="scroll access-outline" aria-label="Access graph">
      {answer.nodes
        .filter((node) => into.has(node.id) || canExpand(node))
        .map((node) => (
          <li key={node.id}>
            <div className="row">
              <NodeIcon node={node} />
              <Link to={toPanel("node", { id: node.id })}>
                <b>{node.label}</b> <span className="muted">{node.detail}</span>
              </Link>
              {canExpand(node) && (
                <TextLink to={expanding(expand, node)} aria-label={`Expand ${node.label}`}>
                  {node.hidden ? `Show more of ${node.hidden}` : "Expand"}
                </TextLink>
              )}
            </div>
            <ul>
              {into.get(node.id)?.map((edge) => (
                <li key={edge.id}>
                  <Link className="entry" to={toEdge(edge)}>
                    {wordsOfEdge(answer, edge).join(" ")}
                  </Link>
                </li>
              ))}
            </ul>
          </li>
        ))}
    </ul>
  );
}
