/** Gives every path that was found its end: it is read, built, ignored for a reason, or a gap. */
import { accessSync, constants, existsSync } from "node:fs";
import path from "node:path";
import type { FoundGap, ManifestFile, Surroundings } from "@rolegraph/manifests";
import { groupBy } from "@rolegraph/rbac";
import type { FoundInputs, PathInput, RenderTarget } from "@rolegraph/sources";
import { apiVersionsOf } from "./api-versions.ts";
import { buildsIn, type Root, rootsAmong } from "./builds.ts";
import { ignoreRulesFor } from "./config-file.ts";
import { commonFolderOf, discover, type DiscoveredFolder, type FoundFile, holdsNoManifest } from "./discover.ts";
import { exclusionsOf } from "./exclusions.ts";
import type { Expansion, InputPath } from "./expanders/expander.ts";
import { causeOf } from "./file-errors.ts";
import { isManifestName, isProgramName } from "./file-kinds.ts";
import { gapsOfOtherFiles } from "./foreign/table.ts";
import { Revision } from "./git/revision.ts";
import { lfsDigestIn, lfsGap } from "./git/withheld.ts";
import { gapsOfLooseValues, mayHoldValues, refuseMixedEnvironments } from "./loose-values.ts";
import { ToolFailure } from "./tool.ts";
import { type PathGap, realPathIfAny } from "./tree.ts";
import { judgeUnbuilt } from "./unbuilt.ts";
import { unreadableGap } from "./walk.ts";

export interface Reader {
  text(file: InputPath): Promise<ManifestFile>;
  /** Counts text towards the limit on all input. */
  take(bytes: number, file: string): void;
}

function placed({ name, root }: InputPath, { type, reason, hint, content }: PathGap): FoundGap {
  return { type, root, source: { file: name, line: 1 }, reason, hint, content };
}

function expansionOf({ build, isAskedFor }: Root, { render }: PathInput, isAlone: boolean): Expansion {
  if (!render && !isAskedFor) return build.withoutTool();
  try {
    return build.expand();
  } catch (error) {
    // With nothing else to answer about, the tool's own message helps most.
    if (!(error instanceof ToolFailure) || isAlone) throw error;
    return { files: [], gaps: [build.failed()] };
  }
}

class Collection {
  readonly files: ManifestFile[] = [];
  readonly gaps: FoundGap[] = [];
  readonly ignored: NonNullable<Surroundings["ignored"]>[number][] = [];
  readonly built: string[] = [];
  readonly looseValues: ManifestFile[] = [];

  constructor(private readonly reader: Reader) {}

  addBuild({ root }: InputPath, { files, gaps }: Expansion): void {
    for (const file of files) {
      this.reader.take(file.text.length, file.name);
      this.files.push({ ...file, root });
    }
    for (const gap of gaps) this.gaps.push({ ...gap, root });
  }

  async addManifest(entry: InputPath, isNearBuild = false): Promise<void> {
    const file = { ...(await this.reader.text(entry)), root: entry.root };
    const digest = lfsDigestIn(file.text);
    const verdict = digest
      ? { gap: placed(entry, lfsGap(entry.path, digest)) }
      : isNearBuild && judgeUnbuilt(file, entry.root);
    if (mayHoldValues(file)) this.looseValues.push(file);
    if (!verdict) this.files.push(file);
    else if ("gap" in verdict) this.gaps.push(verdict.gap);
    else this.ignored.push({ path: entry.name, ...verdict });
  }

  /** False, with a gap, for a file that cannot be opened. */
  canOpen(entry: InputPath): boolean {
    try {
      accessSync(entry.path, constants.R_OK);
      return true;
    } catch (error) {
      this.gaps.push(placed(entry, unreadableGap(entry.path, causeOf(error))));
      return false;
    }
  }
}

export async function collectInputs(
  input: PathInput,
  target: RenderTarget,
  revision: Revision | undefined,
  reader: Reader,
): Promise<FoundInputs> {
  const { paths, release, fetch, mayBeEmpty, exclude = [], ignore = ignoreRulesFor(paths) } = input;
  const all = discover(input, exclusionsOf(exclude, ignore), revision);
  const given = input.values?.length ? input.values : undefined;
  refuseMixedEnvironments(given ?? []);
  // A values file that the change adds had no part in the revision.
  const values = revision ? given?.map((file) => revision.pathOf(file) ?? file).filter(existsSync) : given;
  const apiVersions = input.render ? await apiVersionsOf(target.kubernetesVersion) : [];
  const options = { ...target, values, release, fetch, apiVersions };
  const builds = all.flatMap((found) => buildsIn(found, input.kustomize?.includes(found.given) === true, options));
  const roots = rootsAmong(builds);

  const entries = all.flatMap((found) => ("file" in found ? found.file : found.files));
  const isOwn = ({ build }: Root, entry: InputPath | FoundFile): boolean =>
    "real" in entry && (build.uses.has(entry.real) || !isManifestName(entry.path));
  const isAlone = (root: Root): boolean =>
    !mayBeEmpty && roots.length === 1 && entries.every((each) => isOwn(root, each));
  const expansions = new Map(roots.map((root) => [root, expansionOf(root, input, isAlone(root))]));
  const [used, built] = [new Set(values?.flatMap((file) => realPathIfAny(file) ?? [])), new Set<string>()];
  for (const [{ build }, { files, gaps, unused }] of expansions)
    for (const file of build.uses) {
      if (unused?.includes(file)) continue;
      used.add(file);
      if (files.length > 0 || gaps.length === 0) built.add(file);
    }
  const byClaim = groupBy([...expansions], ([{ claimed }]) => claimed);
  const buildFolders = new Set(builds.map(({ claimed }) => path.dirname(claimed.path)));
  const isNearBuild = (file: string): boolean =>
    file !== path.dirname(file) &&
    buildFolders.size > 0 &&
    (buildFolders.has(path.dirname(file)) || isNearBuild(path.dirname(file)));

  const collection = new Collection(reader);
  const others: InputPath[] = [];
  const addBuildsOf = (claimed: InputPath): void => {
    for (const [{ folder }, expansion] of byClaim.get(claimed) ?? []) collection.addBuild(folder, expansion);
  };
  const addOther = (entry: InputPath): void => {
    collection.ignored.push({ path: entry.name, reason: "it is not a manifest" });
    others.push(entry);
  };
  for (const found of all) {
    if ("file" in found) {
      if (isProgramName(found.file.path)) addOther(found.file);
      else await collection.addManifest(found.file);
      continue;
    }
    addBuildsOf(found.folder);
    for (const entry of found.files) {
      addBuildsOf(entry);
      if (built.has(entry.real)) collection.built.push(entry.name);
      if (used.has(entry.real)) continue;
      if (!isManifestName(entry.path)) addOther(entry);
      else if (collection.canOpen(entry)) await collection.addManifest(entry, isNearBuild(entry.path));
    }
    for (const { name, real, reason, isClosed } of found.skipped)
      if (!used.has(real)) collection.ignored.push({ path: name, reason, isClosed });
    for (const gap of found.gaps) collection.gaps.push(placed(gap, gap));
  }
  const ofValues = gapsOfLooseValues(
    collection.looseValues,
    roots.map(({ build }) => build),
  );
  const gaps = [...collection.gaps, ...ofValues, ...gapsOfOtherFiles(others)];

  const empty = all.find(
    (found) => "folder" in found && !mayBeEmpty && isEmpty(found, gaps, byClaim.has(found.folder)),
  );
  if (empty) throw holdsNoManifest(empty.given);
  const folder = commonFolderOf(paths);
  const { files, ignored } = collection;
  return { files, gaps, ignored, built: collection.built, ignore, folder: folder === "." ? undefined : folder };
}

/** A folder that gives nothing at all is more likely a wrong path than an answer. */
function isEmpty({ files, gaps: own }: DiscoveredFolder, gaps: readonly FoundGap[], isBuilt: boolean): boolean {
  if (isBuilt || own.length > 0 || files.some((each) => isManifestName(each.path))) return false;
  const places = new Set(gaps.map(({ source }) => source.file));
  return !files.some(({ name }) => places.has(name));
}
