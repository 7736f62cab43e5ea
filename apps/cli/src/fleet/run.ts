/** While a command runs for one context of a fleet, what it prints and concludes is kept here, to be joined with the others'. */
import { AsyncLocalStorage } from "node:async_hooks";
import type { AnswerOf } from "@rolegraph/questions";
import type { Gap } from "@rolegraph/rbac";
import type { CiReport, Table } from "@rolegraph/reports";

import type { Line } from "../output/terminal.ts";

export interface ContextRun {
  readonly context: string;
  readonly text: string[];
  status: number;
  /** The lines for standard error. */
  readonly notes: (readonly Line[])[];
  json?: { readonly items: readonly unknown[]; readonly partial?: boolean; readonly unread?: readonly Gap[] };
  table?: Table;
  report?: CiReport;
  checks?: AnswerOf<"check">;
}

export const contextRun = new AsyncLocalStorage<ContextRun>();

export function setStatus(status: number): void {
  const run = contextRun.getStore();
  if (run) run.status = status;
  else process.exitCode = status;
}

export function statusSoFar(): number {
  return contextRun.getStore()?.status ?? Number(process.exitCode ?? 0);
}
