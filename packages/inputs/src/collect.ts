/** Gives every path that was found its end: it is read, built, deployed, ignored for a reason, or a gap. */
import path from "node:path";
import type { FoundGap, ManifestFile } from "@rolegraph/manifests";
import { groupBy, unique } from "@rolegraph/rbac";
import type { PathInput, RenderTarget } from "@rolegraph/sources";
import { buildsIn, type Root, rootsAmong } from "./builds.ts";
import { type ConfiguredContext, configuredContexts } from "./clusters/configured.ts";
import { configFor } from "./config-file.ts";
import {
  commonFolderOf,
  discover,
  type Discovered,
  type DiscoveredFolder,
  type FoundFile,
  holdsNoManifest,
} from "./discover.ts";
import { type Entry, entryOfBuild, entryOfFile, type EntryOptions, partsOf, placed } from "./entries.ts";
import { exclusionsOf } from "./exclusions.ts";
import { expandOptionsOf } from "./expand-options.ts";
import type { BuildGap, ExpandOptions, InputPath } from "./expanders/expander.ts";
import { isManifestName, isProgramName } from "./file-kinds.ts";
import { readOtherFiles } from "./foreign/table.ts";
import type { Revision } from "./git/revision.ts";
import { gapsOfLooseValues, mayHoldValues } from "./loose-values.ts";
import type { Bundle, Landmarks, Repository } from "./repository.ts";
import type { Toolbox } from "./toolbox.ts";
import { relativePath } from "./tree.ts";

export interface Reader {
  text(file: InputPath): Promise<ManifestFile>;
  /** Counts text towards the limit on all input. */
  take(bytes: number, file: string): void;
}

/** What `flux bootstrap` writes into a cluster's folder. */
const BOOTSTRAPPED = /(?:^|\/)flux-system\/gotk-(?:sync|components)\.ya?ml$/;
const UNFOLLOWED = /^kind:\s*["']?(?:Kustomization|Application(?:Set)?)\b/m;

/** A file that was found, or a folder of `-k`. */
interface Candidate {
  readonly at: InputPath & Partial<FoundFile>;
  readonly found: Discovered;
  readonly builds: readonly Root[];
  readonly isManifest: boolean;
}

function candidatesIn(found: Discovered, builds: readonly Root[]): Candidate[] {
  if ("file" in found) return [{ at: found.file, found, builds, isManifest: !isProgramName(found.file.path) }];
  const byClaim = groupBy(builds, ({ claimed }) => claimed);
  return [
    ...builds.flatMap((root) =>
      root.isAskedFor ? { at: root.claimed, found, builds: [root], isManifest: false } : [],
    ),
    ...found.files.map((at) => ({ at, found, builds: byClaim.get(at) ?? [], isManifest: isManifestName(at.path) })),
  ];
}

class Collection {
  readonly bundles: Bundle[] = [];
  readonly replaced = new Map<string, Pick<Entry, "folder" | "texts">>();
  /** The real paths that builds and deployments have taken. */
  readonly used = new Set<string>();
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
    };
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

export async function readRepository(
  input: PathInput,
  target: RenderTarget,
  revision: Revision | undefined,
  toolbox: Toolbox,
  reader: Reader,
): Promise<Repository> {
  const { paths, mayBeEmpty = false, exclude = [], render = false } = input;
  const { ignore, contexts: rules = [] } = input.ignore ? { ...input, ignore: input.ignore } : configFor(paths);
  const all = discover(input, exclusionsOf(exclude, ignore), toolbox, revision);
  const { valuesFiles, ...options } = await expandOptionsOf(input, target, toolbox, revision);
  const candidates = all.flatMap((found) =>
    candidatesIn(found, buildsIn(found, input.kustomize?.includes(found.given) === true, options)),
  );
  const folders = all.filter((found) => "folder" in found);
  const common = commonFolderOf(paths);
  const landmarks = {
    top: path.basename(path.resolve(common)),
    given: folders.map(({ given }) => relativePath(common, given)),
    flux: unique(candidates.flatMap(({ at }) => (BOOTSTRAPPED.test(at.root) ? at.root.replace(BOOTSTRAPPED, "") : []))),
  };

  // What the user names by itself is read as it is.
  const isWhole = folders.length === all.length && !input.kustomize;
  const configured = configuredContexts(isWhole ? rules : [], mayBeEmpty);
  const gets = (context: ConfiguredContext, root: string): boolean => context.gets(path.resolve(common, root));
  const collection = new Collection(
    candidates,
    input,
    { ...options, render, landmarks, text: (file) => reader.text(file) },
    reader,
  );
  const pools = configured
    .map((context) => ({ context, own: candidates.filter(({ at }) => gets(context, at.root)) }))
    .filter(({ own }) => own.length > 0);
  for (const { context, own } of pools) await collection.add(own, valuesFiles, [context.name]);
  const pooled = new Set(pools.flatMap(({ own }) => own));
  await collection.add(
    candidates.filter((each) => !pooled.has(each)),
    new Set([...valuesFiles, ...collection.used]),
  );

  const { bundles, entries } = collection;
  const used = new Set([...valuesFiles, ...collection.used]);
  const others = candidates
    .filter(({ at, isManifest, builds }) => !isManifest && !builds[0]?.isAskedFor && !used.has(at.real ?? ""))
    .map(({ at }) => at);
  const standing = bundles.some((bundle) => bundle.standing) ? "spare" : undefined;
  const addAt = (root: string, content: Partial<Bundle>): void => {
    const contexts = pools.flatMap(({ context }) => (gets(context, root) ? context.name : []));
    bundles.push({
      files: [],
      gaps: [],
      folder: partsOf(root).slice(0, -1),
      contexts: contexts.length > 0 ? contexts : undefined,
      ...content,
    });
  };
  const addGap = (gap: FoundGap): void => addAt(gap.root, { gaps: [gap], standing });
  const ignored = [
    ...others.map(({ name, root }) => ({ path: name, root, reason: "it is not a manifest" })),
    ...folders.flatMap(({ skipped }) =>
      skipped.flatMap(({ name, root, real, reason, isClosed }) =>
        used.has(real) ? [] : { path: name, root, reason, isClosed },
      ),
    ),
  ];
  const foreign = readOtherFiles(others, toolbox);
  const written = new Set(foreign.files.map(({ name }) => name));
  const byFolder = groupBy(
    ignored.filter((each) => !written.has(each.path)),
    ({ root }) => (pools.length > 0 ? root : path.posix.dirname(root)),
  );
  for (const same of byFolder.values()) addAt(same[0]?.root ?? "", { ignored: same });
  for (const { gaps } of folders) for (const gap of gaps) addGap({ ...placed(gap, gap), root: gap.root });
  const loose = unique(entries.flatMap(({ file }) => (file && mayHoldValues(file) ? file : [])));
  for (const gap of gapsOfLooseValues(
    [...new Map(loose.map((file) => [file.name, file])).values()],
    unique(entries.flatMap(({ build }) => build ?? [])),
  ))
    addGap(gap);
  for (const gap of foreign.gaps) addGap(gap);
  for (const file of foreign.files) addAt(file.root ?? "", { files: [file] });
  for (const premise of foreign.premises) addAt(premise.root, { premises: [premise] });

  const [root, second] = entries;
  if (
    root?.build &&
    !second &&
    !mayBeEmpty &&
    candidates.every(
      ({ at, isManifest }) =>
        !isManifest || root.build?.uses.has(at.real ?? "") === true || valuesFiles.has(at.real ?? ""),
    )
  ) {
    // With nothing else to answer about, the tool's own message helps most.
    const { failure } = await root.expand();
    if (failure) throw failure;
  }
  const empty = mayBeEmpty
    ? undefined
    : folders.find((found) => !input.kustomize?.includes(found.given) && isEmpty(found, bundles));
  if (empty) throw holdsNoManifest(empty.given);
  return {
    ...{
      bundles,
      landmarks,
      ignore,
      replaced: collection.replaced,
      parsed: toolbox.parsed,
      folder: common === "." ? undefined : common,
    },
    contexts: pools.length > 0 ? pools.map(({ context }) => context.name) : undefined,
    awaitsRender: !render && entries.some(({ build, file }) => build ?? UNFOLLOWED.test(file?.text ?? "")),
    restsOn: {
      // What Flux or Argo CD deploys from beyond the paths may get further files too.
      folders: new Set([
        ...folders.flatMap((found) => found.folders),
        ...Array.from(collection.used, (file) => path.dirname(file)),
      ]),
      files: [...all.flatMap((found) => ("file" in found ? found.file.path : [])), ...valuesFiles],
    },
  };
}

/** A folder that gives nothing at all is more likely a wrong path than an answer. */
function isEmpty({ files, gaps }: DiscoveredFolder, bundles: readonly Bundle[]): boolean {
  if (gaps.length > 0 || files.some((each) => isManifestName(each.path))) return false;
  const places = new Set(
    bundles.flatMap((bundle) => [
      ...bundle.gaps.map(({ source }) => source.file),
      ...bundle.files.map(({ name }) => name),
    ]),
  );
  return !files.some(({ name }) => places.has(name));
}
