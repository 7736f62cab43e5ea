/** Turns the objects that could grant access, and that no reader analyses, into gaps. */
import { getOrCreate, memoize, unique } from "@rolegraph/rbac";
import type { FoundGap } from "../gaps.ts";
import type { ManifestFile } from "../manifests.ts";
import { dig, isRecord, textAt } from "../text/document.ts";
import type { Definition } from "./definitions.ts";
import { causeWithin } from "./embedded-rbac.ts";
import { type Cause, chartName, judgeOf } from "./granting-kinds.ts";
import { comparable, type Placed, Referables } from "./referred-content.ts";
import { causeOfToolFile } from "./tool-files.ts";
import { causeBeyondReader, causeOfEncryption } from "./unanalysed-parts.ts";
import { type Json, type ObjectType, textOf, type ValueLocation } from "./value-location.ts";

interface Candidate extends Placed {
  readonly kind: string;
  readonly cause: Cause;
  readonly source: FoundGap["source"];
}

const HINTS: Readonly<Record<Cause["type"], string>> = {
  unexpanded: "Render it yourself and add the result with -f, or review it by hand. Then ignore it in rolegraph.yaml.",
  generator: "Review it and ignore it in rolegraph.yaml, or ask the cluster, which holds what it creates.",
  unreadable: "Give it decrypted, or ignore its path in rolegraph.yaml.",
};

const WITHOUT_OPERATOR: Cause = {
  type: "generator",
  does: "spreads the roles of an operator that is not in the files",
};
const YTT = /(?:^|\s)#@(?: |data\/values|overlay\/|yaml\/)/;

/** Annotations by which a tool is told how to apply an object, or what to change in it. */
const STEERS =
  /fluxcd\.io\/(?!requestedAt)|argocd-image-updater|replicat|reflect|propagate|cnrm\.|crossplane\.io|cattle\.io|carvel|kapp/;

function partOf({ object, cause }: Candidate): unknown {
  const { metadata, status: _status, sops: _sops, ...body } = object;
  const annotations = dig(metadata, "annotations");
  return {
    name: dig(metadata, "name"),
    namespace: dig(metadata, "namespace"),
    steering: Object.fromEntries(
      Object.entries(isRecord(annotations) ? annotations : {}).filter(([key]) => STEERS.test(key)),
    ),
    labels: cause.type === "generator" && !cause.part ? dig(metadata, "labels") : undefined,
    body: cause.part ?? body,
  };
}

/** Once for an object that several clusters get, or that both sides of a change have. */
const causeInOther = memoize((object: Json): { cause?: Cause } => ({
  cause: causeWithin(object, textOf(object.kind)),
}));

export class ObjectGaps {
  private readonly candidates: Candidate[] = [];
  private readonly ofFiles: FoundGap[] = [];
  private readonly referables = new Referables();
  private readonly judges = new Map<string, ReturnType<typeof judgeOf>>();
  private root = "";
  private mayHaveVariables = false;

  constructor(private readonly defaultNamespace: string) {}

  startFile({ name, text, root = name, lines, objects, isSubstituted }: ManifestFile): void {
    this.root = root;
    this.mayHaveVariables = objects
      ? !isSubstituted
      : text.includes("$") || text.includes("{{") || text.includes("<path:");
    // The code of a ytt template is in comments, so the file also parses as other objects than it yields.
    if (lines || !text.includes("#@") || !YTT.test(text)) return;
    const hint = "Give the output of ytt with -f -, or ignore the path in rolegraph.yaml.";
    const source = { file: name, line: 1 };
    this.ofFiles.push({ type: "unexpanded", root, source, reason: "ytt is not evaluated", hint, content: text });
  }

  /** For an object that a reader took, or refused. */
  addRead(object: Json, type: ObjectType, site: ValueLocation): void {
    const { kind } = type;
    if (kind === "Namespace") this.referables.add(object, type, this.root);
    if (kind === "OperatorGroup")
      return this.keep(object, kind, site, { ...WITHOUT_OPERATOR, part: object.spec ?? {} });
    const cause =
      causeOfEncryption(object, kind) ??
      (kind === "ClusterConfig" ? judgeOf(type.group, kind)?.(object) : undefined) ??
      causeBeyondReader(object, kind, this.mayHaveVariables && !site.template);
    if (cause) this.keep(object, kind, site, cause);
  }

  addOther(object: Json, type: ObjectType, site: ValueLocation): void {
    const { group, kind } = type;
    this.referables.add(object, type, this.root);
    const cause = causeOfEncryption(object, kind) ?? this.causeOf(object, group, kind, site.file);
    if (cause) this.keep(object, kind, site, cause);
  }

  addFound(gap: Omit<FoundGap, "root" | "source">, { file, place }: ValueLocation): void {
    this.ofFiles.push({ ...gap, root: this.root, source: { file, line: place.line } });
  }

  private causeOf(object: Json, group: string, kind: string, file: string): Cause | undefined {
    if (textOf(object.format).startsWith("rolegraph-") && kind === "") return undefined;
    if (kind === "") return causeOfToolFile(object, file) ?? causeWithin(object, kind);
    const judge = getOrCreate(this.judges, `${group}/${kind}`, () => judgeOf(group, kind));
    if (judge) return judge(object);
    return (
      (object.kind === kind ? causeInOther(object).cause : causeWithin(object, kind)) ?? causeOfToolFile(object, file)
    );
  }

  private keep(object: Json, kind: string, { file, place }: ValueLocation, cause: Cause): void {
    this.candidates.push({ object, kind, cause, root: this.root, source: { file, line: place.line } });
  }

  /** Once all files are read, since an object may refer to any. `valueFiles` are those without objects. */
  gaps(definitions: readonly Definition[], valueFiles: readonly ManifestFile[]): FoundGap[] {
    if (this.candidates.length === 0) return this.ofFiles;
    const withOperator = new Set(
      definitions.flatMap(({ part }) => ("operator" in part ? part.operator.namespace : [])),
    );
    const open = this.candidates.filter(
      (each) => each.kind !== "OperatorGroup" || !withOperator.has(this.namespaceOf(each)),
    );
    return [...this.ofFiles, ...open.map((each) => this.gapOf(each, valueFiles))];
  }

  private namespaceOf({ object }: Placed): string {
    return textAt(object, "metadata", "namespace") ?? this.defaultNamespace;
  }

  /** The names that only another object tells. */
  private referredNames(candidate: Candidate): readonly string[] {
    if (candidate.kind === "OperatorGroup") {
      const home = this.namespaceOf(candidate);
      const subscriptions = this.candidates.filter(
        (each) => each.kind === "Subscription" && this.namespaceOf(each) === home,
      );
      return subscriptions.length === 1 ? (subscriptions[0]?.cause.names ?? []) : [];
    }
    const [kind, name, namespace] = ["kind", "name", "namespace"].map((key) =>
      textAt(candidate.object, "spec", "chartRef", key),
    );
    return (kind && name ? this.referables.find({ kind, name, namespace }, candidate) : []).flatMap(({ object }) => {
      const address = textAt(object, "spec", "chart") ?? textAt(object, "spec", "url");
      return address === undefined ? [] : chartName(address);
    });
  }

  private gapOf(candidate: Candidate, valueFiles: readonly ManifestFile[]): FoundGap {
    const { object, kind, cause, root, source } = candidate;
    const path = ["namespace", "name"].flatMap((key) => textAt(object, "metadata", key)?.slice(0, 253) ?? []).join("/");
    const isNamed = /^\w{1,63}$/.test(kind) && !path.includes("ENC[");
    const own = isNamed ? [kind, ...(path ? [path] : [])] : [];
    const part = partOf(candidate);
    // A pattern for one of several charts must not close the gap for the others.
    const others = unique([...(cause.names ?? []), ...this.referredNames(candidate)]);
    const names = [...(isNamed ? [`object:${own.join("/")}`] : []), ...(others.length === 1 ? others : [])];
    const content = [
      comparable([kind, part]),
      ...this.referables.contentFor(part, candidate, valueFiles, cause.files),
      ...(cause.type === "generator" ? this.referables.namespacesSelectedBy(part) : []),
    ];
    return {
      type: cause.type,
      root,
      source,
      reason: `${own.join(" ") || "this document"} ${cause.does}`,
      hint: cause.hint ?? HINTS[cause.type],
      names: names.length > 0 ? names : undefined,
      content: content.join("\n"),
    };
  }
}
