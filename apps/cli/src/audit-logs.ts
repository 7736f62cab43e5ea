import { readAuditLog, requireEvents, type Usage, UsageLog } from "@rolegraph/audit";
import { unreadable } from "@rolegraph/inputs";
import { formatMebibytes } from "@rolegraph/manifests";
import { warningLine } from "@rolegraph/reports";
import { Run } from "./run.ts";

export const AUDIT_LOG_FORMATS =
  "the API server's log or an export from EKS, GKE or AKS, plain or gzipped; - is standard input (repeatable)";

export async function readLogs(run: Run, files: readonly string[], log = new UsageLog()): Promise<Usage> {
  const progress = (bytes: number): void => run.showProgress(`Read ${formatMebibytes(bytes)}`);
  for (const file of files) {
    await readAuditLog(file === "-" ? "stdin" : file, run.files.stream(file), log, progress)
      .finally(() => run.showProgress(""))
      .catch((error: unknown) => {
        throw unreadable(file, error);
      });
  }
  const usage = requireEvents(log.finish(), files);
  run.warn(usage.problems.map(warningLine));
  return usage;
}
