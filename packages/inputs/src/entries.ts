/** The files and builds that may reach a cluster by themselves, unless Flux or Argo CD is found to deploy them. */
import { accessSync, constants } from "node:fs";
import type { ManifestFile } from "@rolegraph/manifests";
import type { Root } from "./builds.ts";
import type { Discovered } from "./discover.ts";
import { realPathIfAny, storedPathOf } from "./disk.ts";
import type { Build, BuildGap, Expansion, InputPath } from "./expanders/expander.ts";
import { causeOf } from "./file-errors.ts";
import { lfsDigestIn, lfsGap } from "./git/withheld.ts";
import type { Toolbox } from "./toolbox.ts";
import type { PathGap } from "./tree.ts";
import { judgeUnbuilt } from "./unbuilt.ts";
import { unreadableGap } from "./walk.ts";

export interface Entry {
  /** The file, or the folder that is built. */
  readonly at: InputPath;
  /** The real path of the file, or of the one that makes the folder a build. */
  readonly real: string;
  readonly found: Discovered;
  /** The parts of the path of its folder, below what the user named. */
  readonly folder: readonly string[];
  readonly file?: ManifestFile;
  readonly build?: Build;
  /** A file in the folder of a build that does not take it. */
  readonly isStray?: boolean;
  /** With --render: the texts of its files. */
  readonly texts: readonly string[];
  /** With --render: whether it may hold objects of Flux or Argo CD. */
  readonly mayDeploy: boolean;
  expand(): Expansion | Promise<Expansion>;
}

export interface EntryOptions {
  readonly render: boolean;
  readonly toolbox: Toolbox;
  text(file: InputPath): Promise<ManifestFile>;
}

const DEPLOYER = /toolkit\.fluxcd\.io\/|argoproj\.io\/v1/;

export const partsOf = (root: string): string[] => (root === "" ? [] : root.split("/"));

export function placed({ name }: InputPath, { type, reason, hint, content }: PathGap): BuildGap {
  return { type, source: { file: name, line: 1 }, reason, hint, content };
}

/** None for a file that cannot be read, of which its build tells. */
export function textIfAny(toolbox: Toolbox, file: string): string[] {
  try {
    return [toolbox.read(file).text];
  } catch {
    return [];
  }
}

export function entryOfBuild(
  { folder, build, claimed, isAskedFor }: Root,
  found: Discovered,
  { render, toolbox }: EntryOptions,
): Entry {
  const texts = render ? [...build.uses].flatMap((file) => textIfAny(toolbox, file)) : [];
  let expansion: Expansion | Promise<Expansion> | undefined;
  return {
    ...{ at: folder, real: claimed.real, found, folder: partsOf(folder.root), build, texts },
    mayDeploy: texts.some((text) => DEPLOYER.test(text)),
    expand: () => (expansion ??= render || isAskedFor ? build.expand() : build.withoutTool()),
  };
}

function accessFault(file: InputPath): PathGap | undefined {
  try {
    return void accessSync(storedPathOf(file.path), constants.R_OK);
  } catch (error) {
    return unreadableGap(file.path, causeOf(error));
  }
}

/** A file that the user named must be readable. One in a folder is a gap if it is not. */
export async function entryOfFile(
  at: InputPath & { real?: string },
  found: Discovered,
  isNearBuild: boolean,
  options: EntryOptions,
): Promise<Entry> {
  const [real, folder] = [at.real ?? realPathIfAny(at.path) ?? at.path, partsOf(at.root).slice(0, -1)];
  const unread = (gap: PathGap): Entry => ({
    at,
    real,
    found,
    folder,
    texts: [],
    mayDeploy: false,
    expand: () => ({ files: [], gaps: [placed(at, gap)] }),
  });
  let file: ManifestFile;
  try {
    file = await options.text(at);
  } catch (error) {
    const fault = "file" in found ? undefined : accessFault(at);
    if (fault) return unread(fault);
    throw error;
  }
  const digest = lfsDigestIn(file.text);
  if (digest) return unread(lfsGap(at.path, digest));
  const expand = (): Expansion => {
    const verdict = isNearBuild ? judgeUnbuilt(file, at.root, options.toolbox.parsed) : undefined;
    if (!verdict) return { files: [file], gaps: [] };
    return "gap" in verdict ? { files: [], gaps: [verdict.gap] } : { files: [], gaps: [], ignored: verdict.reason };
  };
  return {
    at,
    real,
    found,
    folder,
    file,
    isStray: isNearBuild,
    texts: [file.text],
    mayDeploy: options.render && DEPLOYER.test(file.text),
    expand,
  };
}
