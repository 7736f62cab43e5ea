import { streamDecoder } from "@rolegraph/manifests";
import { joinWords, UserError } from "@rolegraph/rbac";
import type { Gunzip } from "fflate";
import { eventsIn } from "./event.ts";
import { type Usage, UsageLog } from "./log.ts";
import { RecordSplitter } from "./records.ts";

/** Deflate expands at most about a thousandfold, which bounds what one step holds. */
const GZIP_STEP = 16_384;

/** False if the archive is damaged. An empty chunk ends it. */
function inflate(gunzip: Gunzip, chunk: Uint8Array): boolean {
  try {
    for (let at = 0; at < chunk.length; at += GZIP_STEP) gunzip.push(chunk.subarray(at, at + GZIP_STEP));
    if (chunk.length === 0) gunzip.push(chunk, true);
    return true;
  } catch {
    return false;
  }
}

export interface AuditLogFile {
  /** For messages. */
  readonly name: string;
  readonly chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

/**
 * What questions take as `auditLog`: the API server's logs or a cloud's exports of them, plain or gzipped. Throws a
 * UserError if they hold no audit event. `onProgress` gets the bytes that are read of all files.
 */
export function readAuditLogs(files: readonly AuditLogFile[], onProgress?: (bytes: number) => void): Promise<Usage> {
  return collectUsage(new UsageLog(true), files, onProgress);
}

/** As `readAuditLogs`, for a `log` that may keep less. */
export async function collectUsage(
  log: UsageLog,
  files: readonly AuditLogFile[],
  onProgress?: (bytes: number) => void,
): Promise<Usage> {
  let read = 0;
  for (const { name, chunks } of files) {
    const before = read;
    await readAuditLog(name, chunks, log, (bytes) => onProgress?.((read = before + bytes)));
  }
  const usage = log.finish();
  if (usage.requests > 0) return usage;
  const names = files.map(({ name }) => name);
  const [problem] = usage.problems;
  throw new UserError(
    `No audit event could be read from ${joinWords(names, 3)}.${problem === undefined ? "" : ` ${problem}.`}`,
    "Give the API server's audit log, or an export of it from EKS, GKE or AKS as JSON, plain or gzipped.",
  );
}

/** Adds an audit log or a cloud's export of one, plain or gzipped, to `log`. `name` is for messages. */
export async function readAuditLog(
  name: string,
  chunks: AuditLogFile["chunks"],
  log: UsageLog,
  onProgress?: (bytes: number) => void,
): Promise<void> {
  const damage = (cause: string, line: number): void => log.skip(`${name}:${line}: ${cause}`);
  const splitter = new RecordSplitter({
    damage,
    skim: (line) => log.skim(line),
    record(value, line) {
      for (const event of eventsIn(value)) {
        if (event) log.add(event);
        else damage("the record is no audit event", line);
      }
    },
  });
  const decode = streamDecoder();
  const take = (bytes: Uint8Array): void => {
    if (bytes.length > 0) splitter.push(decode(bytes));
  };
  let [read, gunzip]: [number, Gunzip | undefined] = [0, undefined];
  const damaged = (): void => log.skip(`${name}: the archive is damaged or cut off`);
  for await (const chunk of chunks) {
    if (read === 0 && chunk[0] === 0x1f) gunzip = new (await import("fflate")).Gunzip(take);
    if (!gunzip) take(chunk);
    else if (chunk.length > 0 && !inflate(gunzip, chunk)) return damaged();
    read += chunk.length;
    onProgress?.(read);
  }
  if (gunzip && !inflate(gunzip, new Uint8Array())) return damaged();
  splitter.end();
}
