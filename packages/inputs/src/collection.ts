/** Turns the files that were found into bundles: it builds the roots among them, and follows Flux and Argo CD. */
import path from "node:path";
import type { ManifestFile } from "@rolegraph/manifests";
import { groupBy } from "@rolegraph/rbac";
import type { PathInput } from "@rolegraph/sources";
import { type Root, rootsAmong } from "./builds.ts";
import type { Discovered, FoundFile } from "./discover.ts";
import { type Entry, entryOfBuild, entryOfFile, type EntryOptions, textIfAny } from "./entries.ts";
import type { BuildGap, ExpandOptions, InputPath } from "./expanders/expander.ts";
import { isManifestName, isProgramName } from "./file-kinds.ts";
import type { Bundle, Landmarks } from "./repository.ts";

export interface Reader {
  text(file: InputPath): Promise<ManifestFile>;
  /** Counts text towards the limit on all input. */
  take(bytes: number, file: string): void;
}

/** A file that was found, or a folder of `-k`. */
interface Candidate {
  readonly at: InputPath & Partial<FoundFile>;
  readonly found: Discovered;
  readonly builds: readonly Root[];
  readonly isManifest: boolean;
}

export function candidatesIn(found: Discovered, builds: readonly Root[]): Candidate[] {
  if ("file" in found) return [{ at: found.file, found, builds, isManifest: !isProgramName(found.file.path) }];
  const byClaim = groupBy(builds, ({ claimed }) => claimed);
  return [
    ...builds.flatMap((root) =>
      root.isAskedFor ? { at: root.claimed, found, builds: [root], isManifest: false } : [],
    ),
    ...found.files.map((at) => ({ at, found, builds: byClaim.get(at) ?? [], isManifest: isManifestName(at.path) })),
  ];
}

export class Collection {
  readonly bundles: Bundle[] = [];
  readonly replaced = new Map<string, Pick<Entry, "folder" | "texts">>();
  /** The real paths that builds and deployments have taken. */
  readonly used = new Set<string>();
  /** The texts of the manifests among them, by their roots. */
  readonly taken = new Map<string, string>();
  readonly entries: Entry[] = [];
  private readonly buildFolders: ReadonlySet<string>;
  private readonly names: ReadonlyMap<string | undefined, readonly Candidate[]>;

  constructor(
    all: readonly Candidate[],
    private readonly input: PathInput,
    private readonly options: ExpandOptions & EntryOptions & { readonly landmarks: Landmarks },
    private readonly reader: Reader,
  ) {
    this.buildFolders = new Set(all.flatMap(({ builds }) => builds.map(({ claimed }) => path.dirname(claimed.path))));
    this.names = groupBy(this.buildFolders.size > 0 ? all : [], ({ at }) => at.real);
  }

  /** Reads candidates that may deploy one another. `taken` are the real paths that are not to be read by themselves. */
  async add(candidates: readonly Candidate[], taken: ReadonlySet<string>, contexts?: readonly string[]): Promise<void> {
    const { options } = this;
    const roots = new Set(
      rootsAmong(candidates.flatMap(({ builds }) => builds)).filter(({ claimed }) => !taken.has(claimed.real)),
    );
    const inBuilds = new Set([...roots].flatMap(({ build }) => [...build.uses]));
    const isFree = ({ at, isManifest }: Candidate, among: ReadonlySet<string>): boolean =>
      isManifest && !among.has(at.real ?? "") && !taken.has(at.real ?? "");
    const entries = new Map<Candidate, Entry[]>();
    for (const each of candidates) {
      const own = each.builds.flatMap((root) => (roots.has(root) ? entryOfBuild(root, each.found, options) : []));
      if (isFree(each, inBuilds)) own.push(await this.entryOf(each));
      if (own.length > 0) entries.set(each, own);
    }
    const all = [...entries.values()].flat();
    const { bundles, uses } = await this.deployed(all, contexts !== undefined);

    const used = new Set(uses);
    for (const entry of all) {
      if (!bundles.has(entry)) this.replaced.set(entry.found.checkout().locate(entry.real).root, entry);
      else if (entry.build) {
        const { unused = [] } = await entry.expand();
        for (const real of entry.build.uses) if (!unused.includes(real)) used.add(real);
      }
      if (entry.build ?? bundles.has(entry)) this.entries.push(entry);
    }
    const standing = [...bundles.values()].some(([first]) => first?.standing) ? "spare" : undefined;
    for (const each of candidates) {
      const own = (entries.get(each) ?? []).flatMap((entry) => bundles.get(entry) ?? []);
      // A build may pass over some of the files that it seemed to use.
      if (inBuilds.has(each.at.real ?? "") && isFree(each, used)) {
        const entry = await this.entryOf(each);
        const { files, gaps } = await entry.expand();
        this.entries.push(entry);
        own.push({ ...(await this.bundleOf(entry, files, gaps)), standing });
      }
      for (const bundle of own) {
        for (const { text, name } of bundle.isBuild ? bundle.files : []) this.reader.take(text.length, name);
        this.bundles.push(contexts ? { ...bundle, contexts } : bundle);
      }
    }
    for (const real of used) this.used.add(real);
    const inParts = new Set(all.flatMap(({ build }) => (build?.isPart ? [...build.uses] : [])));
    for (const [root, text] of this.textsOf([...used].filter((real) => !inParts.has(real)))) this.taken.set(root, text);
  }

  private async deployed(
    entries: readonly Entry[],
    isOneCluster: boolean,
  ): Promise<{ bundles: ReadonlyMap<Entry, readonly Bundle[]>; uses: ReadonlySet<string> }> {
    // A remote base or a template may bring such objects too.
    if (this.options.render && entries.some(({ mayDeploy, build }) => mayDeploy || build)) {
      const { deploy } = await import("./gitops/deploy.ts");
      const bundleOf = (entry: Entry, files: readonly ManifestFile[], gaps: readonly BuildGap[]): Promise<Bundle> =>
        this.bundleOf(entry, files, gaps);
      return deploy(entries, { ...this.options, since: this.input.since, isOneCluster, bundleOf });
    }
    const bundleOf = async (entry: Entry): Promise<[Entry, Bundle[]]> => {
      const { files, gaps } = await entry.expand();
      return [entry, [await this.bundleOf(entry, files, gaps)]];
    };
    return { bundles: new Map(await Promise.all(entries.map(bundleOf))), uses: new Set() };
  }

  private async bundleOf(entry: Entry, files: readonly ManifestFile[], gaps: readonly BuildGap[]): Promise<Bundle> {
    const { at, build, folder } = entry;
    const { root } = at;
    const expansion = await entry.expand();
    const { unused = [], ignored } = expansion;
    const isRead = expansion.files.length > 0 || expansion.gaps.length === 0;
    const read =
      build && isRead
        ? [...build.uses].flatMap((real) =>
            unused.includes(real) ? [] : (this.names.get(real) ?? []).map((each) => each.at.name),
          )
        : [];
    return {
      files: build
        ? files.map((file) => ({ ...file, root: file.root === undefined ? root : path.posix.join(root, file.root) }))
        : files,
      gaps: gaps.map((gap) => ({ ...gap, root })),
      ignored: ignored === undefined ? undefined : [{ path: at.name, reason: ignored }],
      read,
      folder,
      isBuild: build !== undefined,
      stray: build?.isPart ? this.textsOf(build.uses) : entry.isStray ? this.textsOf([entry.real]) : undefined,
    };
  }

  /** Only a change that is built compares them. */
  private textsOf(reals: Iterable<string>): Map<string, string> {
    const { render, toolbox } = this.options;
    const manifests = (render && this.input.mayBeEmpty ? [...reals] : [])
      .flatMap((real) => this.names.get(real) ?? [])
      .filter(({ isManifest }) => isManifest);
    return new Map(manifests.flatMap(({ at }) => textIfAny(toolbox, at.path).map((text) => [at.root, text] as const)));
  }

  private entryOf({ at, found }: Candidate): Promise<Entry> {
    const isNearBuild = (file: string): boolean =>
      file !== path.dirname(file) && (this.buildFolders.has(path.dirname(file)) || isNearBuild(path.dirname(file)));
    return entryOfFile(
      at,
      found,
      "folder" in found && this.buildFolders.size > 0 && isNearBuild(at.path),
      this.options,
    );
  }
}
