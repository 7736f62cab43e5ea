import { streamDecoder } from "@rolegraph/manifests";
import { joinWords, UserError } from "@rolegraph/rbac";
import type { Gunzip } from "fflate";
import { eventsIn, isField } from "./event.ts";
import { type Usage, UsageLog } from "./log.ts";
import { RecordSplitter } from "./records.ts";

/** Deflate expands at most about a thousandfold, which bounds what one step holds. */
const GZIP_STEP = 16_384;

/** Firehose may compress what CloudWatch has compressed already. */
const MAX_GZIP_LAYERS = 3;

class DamagedArchive extends Error {}

/** Takes bytes, and an empty chunk at their end. */
type ByteSink = (chunk: Uint8Array) => void;

/** Passes on the bytes as they are under any gzip. */
function unzipping(Unzip: typeof Gunzip, take: ByteSink, layers = MAX_GZIP_LAYERS): ByteSink {
  let sink: ByteSink | undefined;
  const inflating = (): ByteSink => {
    const [inner, inflated] = [unzipping(Unzip, take, layers - 1), [] as Uint8Array[]];
    const gunzip = new Unzip((bytes) => bytes.length > 0 && inflated.push(bytes));
    const push = (bytes: Uint8Array): void => {
      try {
        gunzip.push(bytes, bytes.length === 0);
      } catch {
        throw new DamagedArchive();
      } finally {
        for (const each of inflated.splice(0)) inner(each);
      }
    };
    return (chunk) => {
      for (let at = 0; at < chunk.length; at += GZIP_STEP) push(chunk.subarray(at, at + GZIP_STEP));
      if (chunk.length === 0) for (const end of [push, inner]) end(chunk);
    };
  };
  return (chunk) => (sink ??= chunk[0] === 0x1f && layers > 0 ? inflating() : take)(chunk);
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
    wrapper: (beside, rows) => log.exports.add(name, beside, rows),
    skim: (line) => log.skim(line),
    record(value, line) {
      const events = eventsIn(value);
      if (events.length === 0 && !isField(value)) log.ignore();
      for (const event of events) {
        if (event) log.add(event);
        else damage("the record is no audit event", line);
      }
    },
  });
  const decode = streamDecoder();
  const take = unzipping((await import("fflate")).Gunzip, (bytes) => {
    if (bytes.length > 0) splitter.push(decode(bytes));
  });
  let read = 0;
  try {
    for await (const chunk of chunks) {
      if (chunk.length > 0) take(chunk);
      onProgress?.((read += chunk.length));
    }
    take(new Uint8Array());
  } catch (error) {
    if (error instanceof DamagedArchive) return log.skip(`${name}: the archive is damaged or cut off`);
    throw error;
  }
  splitter.end();
}
