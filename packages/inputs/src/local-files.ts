import { createReadStream, readFileSync, statSync } from "node:fs";
import type { Readable } from "node:stream";
import { decodeText, formatMebibytes, LIMITS, type ManifestFile } from "@rolegraph/manifests";
import { getOrCreate, UserError } from "@rolegraph/rbac";
import { storedPathOf } from "./disk.ts";
import type { InputPath } from "./expanders/expander.ts";
import { unreadable } from "./file-errors.ts";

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
    for (const file of paths) files.push(await this.text({ path: file, name: file, root: file }));
    return files;
  }

  /** A plain file is read at once. */
  text({ path: file, name }: InputPath): ManifestFile | Promise<ManifestFile> {
    const isPipe = file === "-" || file.startsWith("/dev/");
    const read = (): ManifestFile | Promise<ManifestFile> =>
      this.readOnce(storedPathOf(file), file === "-" ? "stdin" : name);
    return this.piped && isPipe ? getOrCreate(this.piped, file, async () => read()) : read();
  }

  private readOnce(file: string, name: string): ManifestFile | Promise<ManifestFile> {
    try {
      const stats = file === "-" ? undefined : statSync(file);
      if (!stats?.isFile()) return this.readStream(file, name);
      this.take(stats.size, name);
      return { name, text: decodeText(readFileSync(file)) };
    } catch (error) {
      throw unreadable(name, error);
    }
  }

  private async readStream(file: string, name: string): Promise<ManifestFile> {
    try {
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

  take(bytes: number, file: string): void {
    if ((this.bytes += bytes) <= LIMITS.fileBytes) return;
    throw new UserError(
      `With ${file}, the input exceeds the limit of ${formatMebibytes(LIMITS.fileBytes)}.`,
      "Give only the files that hold RBAC objects.",
    );
  }
}
