/** What all readings of one command share, so that no root is built, no file read and no text parsed twice. */
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import path from "node:path";
import { ParsedTexts } from "@rolegraph/manifests";
import { getOrCreate } from "@rolegraph/rbac";
import pLimit from "p-limit";
import { storedPathOf } from "./disk.ts";
import { causeOf } from "./file-errors.ts";
import { WorkingTree } from "./git/working-tree.ts";
import { RemoteCache } from "./remote/cache.ts";
import { type Invocation, start, ToolFailure } from "./tool.ts";
import { bytesIn, textOfBytes } from "./tree.ts";

/** The files that a tool gets to see, by their paths in a temporary folder. */
export type StagedFiles = Map<string, string | Buffer | { readonly linkTo: string }>;

export interface BuildProgress {
  readonly done: number;
  readonly total: number;
  /** Completes "helm could not …". */
  readonly running: readonly string[];
}

function keyOf(command: readonly unknown[], files: StagedFiles): string {
  const hash = createHash("sha256").update(JSON.stringify(command));
  for (const [name, file] of files) {
    const isLink = typeof file === "object" && "linkTo" in file;
    const content = isLink ? file.linkTo : file;
    hash.update(JSON.stringify([name, isLink, Buffer.byteLength(content)])).update(content);
  }
  return hash.digest("hex");
}

function stage(files: StagedFiles, folder: string): void {
  const links: [string, string][] = [];
  for (const [name, file] of files) {
    const target = path.join(folder, name);
    if (typeof file === "object" && "linkTo" in file) links.push([target, path.join(folder, file.linkTo)]);
    else {
      mkdirSync(path.dirname(target), { recursive: true });
      writeFileSync(target, file);
    }
  }
  // Last, so that nothing is written through one.
  for (const [link, target] of links) {
    mkdirSync(path.dirname(link), { recursive: true });
    symlinkSync(target, link);
  }
}

export class Toolbox {
  readonly parsed = new ParsedTexts();
  readonly remotes = new RemoteCache((program, args, invocation) =>
    this.queue(invocation, () => start(program, args, invocation)),
  );
  private readonly limit = pLimit(availableParallelism());
  private readonly outputs = new Map<string, Promise<string>>();
  private readonly earlierOutputs?: ReadonlyMap<string, Promise<string>>;
  private readonly files = new Map<string, { readonly bytes: Buffer; readonly text: string }>();
  private readonly trees = new Map<string, WorkingTree>();
  private readonly running = new Set<Invocation>();
  private done = 0;
  private total = 0;

  /** `earlier` served the same files before they changed. */
  constructor(
    private readonly onProgress?: (progress: BuildProgress) => void,
    earlier?: Toolbox,
  ) {
    this.earlierOutputs = earlier?.outputs;
  }

  workingTree(repository: string | undefined, isCompared: boolean): WorkingTree {
    return getOrCreate(
      this.trees,
      JSON.stringify([repository, isCompared]),
      () => new WorkingTree(repository, isCompared),
    );
  }

  /** For a file that many builds use. */
  read(file: string): { readonly bytes: Buffer; readonly text: string } {
    return getOrCreate(this.files, storedPathOf(file), () => {
      const bytes = bytesIn(file);
      return { bytes, text: textOfBytes(bytes) };
    });
  }

  /** Runs the program in a temporary folder that holds these files alone. The same files and arguments give the same output. */
  runOn(files: StagedFiles, program: string, args: readonly string[], invocation: Invocation): Promise<string> {
    const work = async (): Promise<string> => {
      let folder: string | undefined;
      try {
        try {
          folder = realpathSync.native(mkdtempSync(path.join(tmpdir(), "rolegraph-build-")));
          stage(files, folder);
        } catch (error) {
          throw new ToolFailure(
            `${program} could not ${invocation.purpose}: a copy of it cannot be written: ${causeOf(error)}.`,
            "Check the room in the temporary folder.",
          );
        }
        return await start(program, args, { ...invocation, cwd: folder });
      } catch (error) {
        if (error instanceof ToolFailure && folder !== undefined)
          error.message = error.message.replaceAll(folder + path.sep, "");
        throw error;
      } finally {
        if (folder !== undefined) rmSync(folder, { recursive: true, force: true });
      }
    };
    const key = keyOf([program, args, invocation.env?.GIT_ALLOW_PROTOCOL], files);
    return getOrCreate(this.outputs, key, () => this.earlierOutputs?.get(key) ?? this.queue(invocation, work));
  }

  private queue(invocation: Invocation, work: () => Promise<string>): Promise<string> {
    const report = (): void =>
      this.onProgress?.({
        done: this.done,
        total: this.total,
        running: Array.from(this.running, ({ purpose }) => purpose),
      });
    this.total++;
    return this.limit(() => {
      this.running.add(invocation);
      report();
      return work().finally(() => {
        this.running.delete(invocation);
        this.done++;
        report();
      });
    });
  }
}
