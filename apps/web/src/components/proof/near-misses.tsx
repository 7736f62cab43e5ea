import type { DenialHint } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { toObject } from "../../routing/destinations.ts";
import { TextLink } from "../../ui/link.tsx";
import { Notice } from "../../ui/states.tsx";
import { SourceLink } from "../source-link.tsx";

export function NearMisses({ misses }: { misses: readonly DenialHint[] }): ReactNode {
  if (misses.length === 0) return null;
  return (
    <ul className="stack tight" aria-label="Nearest misses">
      {misses.map(({ message, object, source }) => (
        <li key={message}>
          <Notice tone="warning">
            <b>Nearly:</b> {message} <TextLink to={toObject(object)}>Open {object.name}</TextLink>{" "}
            {source && <SourceLink source={source} />}
          </Notice>
        </li>
      ))}
    </ul>
  );
}
