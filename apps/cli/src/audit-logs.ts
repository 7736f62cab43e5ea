import { collectUsage, type Usage, UsageLog } from "@rolegraph/audit";
import { unreadable } from "@rolegraph/inputs";
import { formatMebibytes } from "@rolegraph/manifests";
import { warningLine } from "@rolegraph/reports";
import { Run } from "./run.ts";

export const AUDIT_LOG_FORMATS =
  "the API server's log or an export from EKS, GKE or AKS, plain or gzipped; - is standard input (repeatable)";

export async function readLogs(run: Run, files: readonly string[], log = new UsageLog()): Promise<Usage> {
  async function* chunksOf(file: string): AsyncGenerator<Uint8Array> {
    try {
      yield* run.files.stream(file) as AsyncIterable<Buffer>;
    } catch (error) {
      throw unreadable(file, error);
    }
  }
  const logs = files.map((file) => ({ name: file === "-" ? "stdin" : file, chunks: chunksOf(file) }));
  const progress = (bytes: number): void => run.showProgress(`Read ${formatMebibytes(bytes)}`);
  const usage = await collectUsage(log, logs, progress).finally(() => run.showProgress(""));
  run.warn(usage.problems.map(warningLine));
  return usage;
}
