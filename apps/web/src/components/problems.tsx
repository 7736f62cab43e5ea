import type { Problem } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { Folded } from "../ui/folded.tsx";
import { Notice } from "../ui/states.tsx";
import { SourceLink } from "./source-link.tsx";

/** The problems of the input, each with its place. Those beyond `limit` are folded. */
export function Problems({ problems, limit }: { problems: readonly Problem[]; limit: number }): ReactNode {
  if (problems.length === 0) return null;
  return (
    <ul className="stack tight problems" aria-label="Problems">
      <Folded first={limit} inList>
        {problems.map(({ severity, source, message }, index) => (
          <li key={index}>
            <Notice tone={severity}>
              {source && <SourceLink source={source} />} {message}
            </Notice>
          </li>
        ))}
      </Folded>
    </ul>
  );
}
