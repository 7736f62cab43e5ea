import type { Problem, SourceLocation } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import type { Destination } from "../routing/address.ts";
import { Folded } from "../ui/folded.tsx";
import { Notice } from "../ui/states.tsx";
import { SourceLink } from "./source-link.tsx";

interface Props {
  readonly problems: readonly Problem[];
  readonly limit: number;
  /** Where a place is shown, if not among the manifests. */
  readonly placeOf?: (source: SourceLocation) => Destination;
}

/** The problems of the input, each with its place. Those beyond `limit` are folded. */
export function Problems({ problems, limit, placeOf }: Props): ReactNode {
  if (problems.length === 0) return null;
  return (
    <ul className="stack tight problems" aria-label="Problems">
      <Folded first={limit} inList>
        {problems.map(({ severity, source, message }, index) => (
          <li key={index}>
            <Notice tone={severity}>
              {source && <SourceLink source={source} otherwise={placeOf?.(source)} />} {message}
            </Notice>
          </li>
        ))}
      </Folded>
    </ul>
  );
}
