import { createReadStream, existsSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import type { Readable } from "node:stream";
import { decodeText, formatMebibytes, LIMITS, type ManifestFile } from "@rolegraph/manifests";
import { getOrCreate, UserError } from "@rolegraph/rbac";
import type { FoundInputs, PathInput, RenderTarget } from "@rolegraph/sources";
import { ignoreRulesFor } from "./config-file.ts";
import { discover, type Discovered } from "./discover.ts";
import type { InputPath } from "./expanders/expander.ts";
import { kustomize } from "./expanders/kustomize.ts";
import { EXPANDERS } from "./expanders/table.ts";
import { unreadable } from "./file-errors.ts";
import { Revision } from "./git/revision.ts";

/** The text of each pipe, for readers that share them: a pipe gives its text only once. */
export type PipedTexts = Map<string, Promise<ManifestFile>>;

/** Reads the paths of one answer. Its source, change and other side share the limit on size, and standard input. */
export class LocalFiles {
  private bytes = 0;
  private isStdinTaken = false;

  constructor(
    private readonly stdin: Readable,
    private readonly piped?: PipedTexts,
  ) {}

  /** For a file that is too large to hold. `-` is standard input. */
  stream(file: string): Readable {
    if (file !== "-") return createReadStream(file, { highWaterMark: 96 * 1024 });
    if (this.isStdinTaken) throw new UserError("Standard input is named twice.", "Give one of the two as a file.");
    this.isStdinTaken = true;
    return this.stdin;
  }

  async texts(paths: readonly string[]): Promise<ManifestFile[]> {
    const files: ManifestFile[] = [];
    for (const file of paths) files.push(await this.text({ path: file, name: file }));
    return files;
  }

  async manifests(input: PathInput, target: RenderTarget): Promise<FoundInputs> {
    const { paths, values = [], render } = input;
    if (input.revision === undefined) return this.expand(input, target);
    const revision = new Revision(
      input.revision,
      [...paths, ...values],
      render === true || input.kustomize !== undefined,
    );
    try {
      return await this.expand(input, target, revision);
    } finally {
      revision.remove();
    }
  }

  private async expand(input: PathInput, target: RenderTarget, revision?: Revision): Promise<FoundInputs> {
    const { values: given = [], release } = input;
    // A values file that the change adds had no part in the revision.
    const values = revision ? given.map((file) => revision.pathOf(file) ?? file).filter(existsSync) : given;
    const found = input.paths.flatMap((each) => find(each, input, revision));
    const roots = new Set(
      EXPANDERS.flatMap((expander) => {
        const folders = found.flatMap((each) => (each.expander === expander ? each.path : []));
        return expander.roots?.(folders) ?? folders;
      }),
    );
    const folder = commonFolderOf(input.paths);
    const rootOf = ({ name }: InputPath): string =>
      path.relative(folder, revision ? name.slice(revision.ref.length + 1) : name).replaceAll(path.sep, "/");
    const files: ManifestFile[] = [];
    for (const each of found) {
      if (!each.expander) files.push({ ...(await this.text(each)), root: rootOf(each) });
      else if (each.isAskedFor || roots.has(each.path)) {
        revision?.lendDependencies(each.path);
        for (const file of each.expander.expand(each, { ...target, values, release })) {
          this.take(file.text.length, file.name);
          files.push({ ...file, root: rootOf(each) });
        }
      }
    }
    return { files, ignore: input.ignore ?? ignoreRulesFor(input.paths), folder: folder === "." ? undefined : folder };
  }

  private text({ path: file, name }: InputPath): Promise<ManifestFile> {
    const read = (): Promise<ManifestFile> => this.readOnce(file, file === "-" ? "stdin" : name);
    return this.piped && (file === "-" || file.startsWith("/dev/")) ? getOrCreate(this.piped, file, read) : read();
  }

  private async readOnce(file: string, name: string): Promise<ManifestFile> {
    try {
      const stats = file === "-" ? undefined : statSync(file);
      if (stats?.isFile()) {
        this.take(stats.size, name);
        return { name, text: decodeText(readFileSync(file)) };
      }
      const chunks: Buffer[] = [];
      for await (const chunk of this.stream(file) as AsyncIterable<Buffer>) {
        this.take(chunk.length, name);
        chunks.push(chunk);
      }
      return { name, text: decodeText(Buffer.concat(chunks)) };
    } catch (error) {
      throw unreadable(name, error);
    }
  }

  private take(bytes: number, file: string): void {
    if ((this.bytes += bytes) <= LIMITS.fileBytes) return;
    throw new UserError(
      `With ${file}, the input exceeds the limit of ${formatMebibytes(LIMITS.fileBytes)}.`,
      "Give only the files that hold RBAC objects.",
    );
  }
}

/** The innermost folder that holds all the paths, or the one path itself. */
function commonFolderOf([first = ".", ...others]: readonly string[]): string {
  const holdsAll = (folder: string): boolean => others.every((each) => !path.relative(folder, each).startsWith(".."));
  let folder = path.normalize(first).replace(/(?<=.)\/$/, "");
  while (!holdsAll(folder)) folder = path.join(folder, "..");
  return folder;
}

type Found = Discovered & InputPath & { readonly isAskedFor?: boolean };

function find(given: string, input: Omit<PathInput, "paths">, revision?: Revision): Found[] {
  if (given === "-") return [{ path: given, name: given }];
  const root = revision ? revision.pathOf(given) : given;
  if (root === undefined)
    throw new UserError(`${given} is outside the repository.`, "With --since, give paths of one repository.");
  if (revision && !existsSync(root) && !existsSync(given))
    throw new UserError(`${given} does not exist, and did not at ${revision.ref}.`, "Check the path.");
  if (input.mayBeEmpty && !existsSync(root)) return [];
  const nameOf = (file: string): string =>
    revision ? `${revision.ref}:${path.join(given, path.relative(root, file))}` : file;
  try {
    if (input.kustomize?.includes(given) && statSync(root))
      return [{ path: root, name: nameOf(root), expander: kustomize, isAskedFor: true }];
    const found = discover(root, input.render ? EXPANDERS : []);
    if (found.length > 0 || input.mayBeEmpty) return found.map((each) => ({ ...each, name: nameOf(each.path) }));
    throw new UserError(`${given} holds no .yaml, .yml or .json file.`, "Check the path.");
  } catch (error) {
    throw unreadable(given, error);
  }
}

/** The plain files under the paths. */
export function filesAt(paths: readonly string[]): string[] {
  return paths.flatMap((given) => find(given, {})).map((each) => each.path);
}
