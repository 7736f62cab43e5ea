import { createReadStream } from "node:fs";
import { readAuditLog, requireEvents, type Usage, UsageLog } from "@rolegraph/audit";
import { formatMebibytes } from "@rolegraph/manifests";
import { unreadable } from "./failure.ts";
import { showProgress, warn } from "./output/terminal.ts";

export const AUDIT_LOG_FORMATS =
  "the API server's log or an export from EKS, GKE or AKS, plain or gzipped; - is standard input (repeatable)";

export async function readLogs(files: readonly string[], log = new UsageLog()): Promise<Usage> {
  const progress = (bytes: number): void => showProgress(`Read ${formatMebibytes(bytes)}`);
  for (const file of files) {
    const stream = file === "-" ? process.stdin : createReadStream(file, { highWaterMark: 96 * 1024 });
    await readAuditLog(file === "-" ? "stdin" : file, stream, log, progress)
      .finally(() => showProgress(""))
      .catch((error: unknown) => {
        throw unreadable(file, error);
      });
  }
  const usage = requireEvents(log.finish(), files);
  warn(usage.problems.map((problem) => `warning: ${problem}`));
  return usage;
}
