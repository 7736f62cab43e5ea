import path from "node:path";
import { gunzipSync } from "node:zlib";
import { LIMITS } from "@rolegraph/manifests";
import { Parser } from "tar/parse";
import type { ReadEntry } from "tar/read-entry";

/** The files of a packed chart, by their paths in it. Undefined if it is damaged, or unpacks to more than `maxBytes`. */
export function unpackChart(archive: Buffer, maxBytes: number = LIMITS.fileBytes): Map<string, Buffer> | undefined {
  const files = new Map<string, Buffer[]>();
  try {
    const tar = gunzipSync(archive, { maxOutputLength: Math.max(1, maxBytes) });
    if (tar.toString("latin1", 257, 262) !== "ustar") return undefined;
    const parser = new Parser({ strict: true });
    parser.on("entry", (entry: ReadEntry) => {
      const name = path.posix.normalize(entry.path.split(/[/\\]/).slice(1).join("/"));
      if (/^(?:\.\.|\/)/.test(name)) throw new Error("A path leaves the chart.");
      const chunks: Buffer[] = [];
      entry.on("data", (chunk: Buffer) => chunks.push(chunk));
      if (entry.type !== "Directory") files.set(name, chunks);
    });
    parser.end(tar);
  } catch {
    return undefined;
  }
  return files.has("Chart.yaml")
    ? new Map([...files].map(([name, chunks]) => [name, Buffer.concat(chunks)]))
    : undefined;
}
