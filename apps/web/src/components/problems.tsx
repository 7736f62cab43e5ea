import { count, type Problem } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { Notice } from "../ui/states.tsx";
import { SourceLink } from "./source-link.tsx";

/** The first `limit` problems of the input, each with its place. */
export function Problems({ problems, limit }: { problems: readonly Problem[]; limit: number }): ReactNode {
  if (problems.length === 0) return null;
  return (
    <ul className="stack tight problems" aria-label="Problems">
      {problems.slice(0, limit).map(({ severity, source, message }, index) => (
        <li key={index}>
          <Notice tone={severity}>
            {source && <SourceLink source={source} />} {message}
          </Notice>
        </li>
      ))}
      {problems.length > limit && <li className="muted">and {count(problems.length - limit, "more problem")}</li>}
    </ul>
  );
}
