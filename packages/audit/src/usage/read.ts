import { Gunzip } from "fflate";
import type { UsageLog } from "./log.ts";

/** A longer line is no audit event. It is skipped without being held. */
const MAX_LINE_CHARS = 32_000_000;
/** Deflate expands at most about a thousandfold, which bounds what one step holds. */
const GZIP_STEP = 16_384;

/** Adds a stream of JSON Lines, plain or gzipped, to the log. A damaged end counts as a skipped line. */
export async function readAuditLog(
  chunks: AsyncIterable<Uint8Array>,
  log: UsageLog,
  onProgress?: (bytes: number) => void,
): Promise<void> {
  const decoder = new TextDecoder();
  let rest: string | undefined = "";
  const take = (bytes: Uint8Array): void => {
    const lines = decoder.decode(bytes, { stream: true }).split("\n");
    const last = lines.pop() ?? "";
    for (const line of lines) {
      if (rest === undefined) log.skip();
      else log.addLine(rest + line);
      rest = "";
    }
    rest = rest === undefined || rest.length > MAX_LINE_CHARS ? undefined : rest + last;
  };
  const inflate = (gunzip: Gunzip, chunk: Uint8Array, final: boolean): boolean => {
    try {
      for (let at = 0; at < chunk.length; at += GZIP_STEP) gunzip.push(chunk.subarray(at, at + GZIP_STEP));
      if (final) gunzip.push(chunk, true);
      return true;
    } catch {
      rest = undefined;
      return false;
    }
  };

  let [read, gunzip]: [number, Gunzip | undefined] = [0, undefined];
  for await (const chunk of chunks) {
    if (read === 0 && chunk[0] === 0x1f) gunzip = new Gunzip(take);
    if (!gunzip) take(chunk);
    else if (!inflate(gunzip, chunk, false)) break;
    onProgress?.((read += chunk.length));
  }
  if (gunzip && rest !== undefined) inflate(gunzip, new Uint8Array(), true);
  take(new Uint8Array([10]));
}
