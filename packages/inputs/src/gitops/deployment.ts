/** What one Flux or Argo CD object brings to a cluster, gathered while it is followed. */
import { comparable, dig, type Json, type ManifestFile, textAt, textOf, withoutScheduling } from "@rolegraph/manifests";
import type { SourceLocation } from "@rolegraph/rbac";
import type { BuildGap, ExpandOptions } from "../expanders/expander.ts";
import type { Premise } from "../repository.ts";
import type { GitSources } from "./git-sources.ts";
import { NotFollowed } from "./not-followed.ts";
import { type DeployedObject, formatKey, type ObjectKey } from "./objects.ts";

/** The other objects of the cluster that the followed one is in. */
export interface Neighbours {
  /** Undefined if the repository has none, or several that differ. */
  find(key: ObjectKey): DeployedObject | undefined;
  all(kind: string): DeployedObject[];
  /** The texts of the repository's files of values that a path in the value may name. */
  valuesNamedIn(value: unknown): string[];
}

/** Follows the objects of one kind. */
export interface Controller {
  readonly group: string;
  readonly kind: string;
  /** It seldom brings objects that others refer to, so it waits for all others. */
  readonly isLast?: boolean;
  /** The objects that it refers to. It waits while others may yet bring them. */
  needs(deployment: Deployment): ObjectKey[];
  /** Throws NotFollowed if nothing can be had. */
  follow(deployment: Deployment): Promise<void>;
}

export class Deployment {
  readonly key: ObjectKey;
  readonly spec: Json;
  readonly objects: DeployedObject[] = [];
  /** Those whose text cannot be read as objects, for the reader to say why. */
  readonly files: ManifestFile[] = [];
  readonly gaps: BuildGap[] = [];
  readonly premises: Omit<Premise, "root">[] = [];
  /** The real paths of the files that it reads. */
  readonly uses = new Set<string>();
  /** The files that it takes values or parameters from. */
  readonly valuesFiles = new Set<string>();
  /** As `uses`, of a build that failed, for which a gap stands. The Flux and Argo CD objects among them are still followed. */
  readonly covers = new Set<string>();
  /** Beside its own spec, all that decides what it brings. */
  readonly restsOn: string[] = [];
  /** The same of its kustomizations, which takes time to work out. */
  readonly builds: { readonly whole: string }[] = [];
  /** Beside its own, by which rolegraph.yaml can close its gaps. */
  readonly names: string[] = [];
  /** The folder that it deploys, as a ManifestFile's `root`. */
  root?: string;
  /** Another cluster than the one that it is in. */
  destination?: string;

  constructor(
    readonly object: DeployedObject,
    readonly options: ExpandOptions,
    readonly sources: GitSources,
    readonly neighbours: Neighbours,
  ) {
    const { kind, metadata, spec } = object.value;
    const name = textAt(metadata, "name") ?? textAt(metadata, "generateName") ?? "(unnamed)";
    this.key = { kind: textOf(kind), namespace: textAt(metadata, "namespace") ?? options.namespace, name };
    this.spec = { ...(spec as Json | undefined) };
  }

  get label(): string {
    return formatKey(this.key);
  }

  get source(): SourceLocation {
    return { file: this.object.file, line: this.object.place.line };
  }

  /** Of the spec as it is written, or with the doubts marked. */
  markedSpec(): unknown {
    return dig(this.object.marked ?? this.object.value, "spec");
  }

  /** A reference in the spec, which names no namespace if it means the object's own. */
  keyOf(reference: unknown, namespace = this.key.namespace): ObjectKey {
    const [kind = "", name = ""] = [textAt(reference, "kind"), textAt(reference, "name")];
    return { kind, name, namespace: textAt(reference, "namespace") ?? namespace };
  }

  /** For all that it would have brought. */
  wholeContent(): string {
    const spec = withoutScheduling(this.markedSpec());
    const built = this.builds.map(({ whole }) => whole);
    return [comparable([this.key, spec]), ...this.restsOn, ...built, ...this.neighbours.valuesNamedIn(spec)].join("\n");
  }

  gapOf({
    type = "unexpanded",
    reason,
    hint,
    content = this.wholeContent(),
  }: Pick<BuildGap, "reason" | "hint"> & Partial<BuildGap>): BuildGap {
    const { kind, namespace, name } = this.key;
    const names = [`object:${kind}/${namespace}/${name}`, ...(this.names.length === 1 ? this.names : [])];
    return { type, source: this.source, reason: `${this.label} ${reason}`, hint, names, content };
  }

  addGap(gap: Parameters<Deployment["gapOf"]>[0]): void {
    this.gaps.push(this.gapOf(gap));
  }

  /** Notes something that is a gap only in a change to it. */
  assume(topic: string, content: string, reason: string): void {
    const key = `${this.label} ${topic}`;
    if (this.premises.some((each) => each.key === key && each.content === content)) return;
    this.premises.push({ ...this.gapOf({ reason, hint: "Have a reviewer check it.", content }), key });
  }

  /** Goes on with the rest if this part cannot be followed. */
  async attempt(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof NotFollowed)) throw error;
      this.addGap({ type: error.type, reason: error.reason, hint: error.hint });
    }
  }
}
