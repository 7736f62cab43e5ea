import { type Deployer, formatSource, type ObjectRef, type SourceLocation } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { manifestsDraft } from "../data/drafts.ts";
import { useSource } from "../data/source.ts";
import { type Destination, useAddress } from "../routing/address.ts";
import { toYaml } from "../routing/destinations.ts";
import { Link } from "../ui/link.tsx";

/** A file and line, as a link to the editor if the file is open there, and else to `otherwise`. */
export function SourceLink({ source, otherwise }: { source: SourceLocation; otherwise?: Destination }): ReactNode {
  const editable =
    useSource().origin.kind === "manifests" && manifestsDraft.get().files.some(({ name }) => name === source.file);
  const params = { file: source.file, line: String(source.line) };
  const inEditor: Destination = useAddress().screen === "manifests" ? { params } : { screen: "manifests", params };
  const target = editable ? inEditor : otherwise;
  const text = formatSource({ ...source, file: shortFileName(source.file) });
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

/** Where a rule is written: its file and line or, in a cluster, its place in the role's YAML. */
export function OriginLink({ origin }: { origin: ObjectRef & { index?: number; source?: SourceLocation } }): ReactNode {
  const yaml = toYaml(origin, origin.index);
  return origin.source ? (
    <SourceLink source={origin.source} otherwise={yaml} />
  ) : (
    <Link className="link small" to={yaml}>
      Show in YAML
    </Link>
  );
}

export function shortFileName(file: string): string {
  return file.split(/[/\\]/).slice(-2).join("/");
}

/** The HelmRelease, Application or the like that brings an object, and where that is written. */
export function DeployedBy({ via: { name, source } }: { via: Deployer }): ReactNode {
  return (
    <>
      <span className="deployer">{name}</span> {source && <SourceLink source={source} />}
    </>
  );
}
