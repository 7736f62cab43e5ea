import { formatSource, type SourceLocation } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { manifestsDraft } from "../data/draft.ts";
import { useSource } from "../data/source.ts";
import type { Destination } from "../routing/address.ts";
import { Link } from "../ui/link.tsx";

/** A file and line. It opens the editor if the text is there, and `otherwise` if it is not. */
export function SourceLink({ source, otherwise }: { source: SourceLocation; otherwise?: Destination }): ReactNode {
  const editable =
    useSource().origin.kind === "manifests" && manifestsDraft.get().files.some(({ name }) => name === source.file);
  const target: Destination | undefined = editable
    ? { screen: "manifests", params: { file: source.file, line: String(source.line) } }
    : otherwise;
  const text = formatSource({ ...source, file: source.file.split("/").slice(-2).join("/") });
  if (!target)
    return (
      <span className="muted small" title={source.file}>
        {text}
      </span>
    );
  return (
    <Link className="link small" to={target} title={source.file}>
      {text}
    </Link>
  );
}
