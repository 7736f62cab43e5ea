/** Gives every path that was found its end: it is read, built, deployed, ignored for a reason, or a gap. */
import path from "node:path";
import type { FoundGap, ManifestFile } from "@rolegraph/manifests";
import { groupBy, unique } from "@rolegraph/rbac";
import type { PathInput, RenderTarget } from "@rolegraph/sources";
import { buildsIn } from "./builds.ts";
import { type ConfiguredContext, configuredContexts } from "./clusters/configured.ts";
import { candidatesIn, Collection, type Reader } from "./collection.ts";
import { configFor } from "./config-file.ts";
import { commonFolderOf, discover, type DiscoveredFolder, holdsNoManifest } from "./discover.ts";
import { partsOf, placed } from "./entries.ts";
import { exclusionsOf } from "./exclusions.ts";
import { expandOptionsOf } from "./expand-options.ts";
import { isManifestName } from "./file-kinds.ts";
import { readOtherFiles } from "./foreign/table.ts";
import type { Revision } from "./git/revision.ts";
import { gapsOfLooseValues, mayHoldValues } from "./loose-values.ts";
import type { Bundle, Repository } from "./repository.ts";
import type { Toolbox } from "./toolbox.ts";
import { relativePath } from "./tree.ts";

/** What `flux bootstrap` writes into a cluster's folder. */
const BOOTSTRAPPED = /(?:^|\/)flux-system\/gotk-(?:sync|components)\.ya?ml$/;
const UNFOLLOWED = /^kind:\s*["']?(?:Kustomization|Application(?:Set)?)\b/m;

/** An object of a Terraform module, as one of a repository's parts. */
const partOf = ({ root, via, objects }: ManifestFile): [string, string] => [
  `${root ?? ""} ${via?.name ?? ""}`,
  JSON.stringify(objects?.map(({ value }) => value)),
];

export async function readRepository(
  input: PathInput,
  target: RenderTarget,
  revision: Revision | undefined,
  toolbox: Toolbox,
  reader: Reader,
): Promise<Repository> {
  const { paths, mayBeEmpty = false, exclude = [], render = false } = input;
  const {
    ignore,
    operators,
    contexts: rules = [],
  } = input.ignore ? { ...input, ignore: input.ignore } : configFor(paths);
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
  const written = new Set(foreign.files.flatMap(({ name, via }) => [name, via?.source?.file]));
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
  for (const file of foreign.files)
    addAt(file.root ?? "", { files: [file], stray: file.isSpare ? new Map([partOf(file)]) : undefined });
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
      operators,
      replaced: collection.replaced,
      taken: new Map([...collection.taken, ...foreign.called.map(partOf)]),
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
