import { type Table, toCsv, toMarkdown } from "@rolegraph/reports";
import { contextRun } from "../fleet/run.ts";
import { write } from "./stdout.ts";
import { printable } from "./terminal.ts";

export const TABLE_FORMATS = ["csv", "markdown"] as const;
export type TableFormat = (typeof TABLE_FORMATS)[number];

export function isTableFormat(format: string): format is TableFormat {
  return TABLE_FORMATS.some((each) => each === format);
}

export async function printTable(format: TableFormat, { header, rows }: Table): Promise<void> {
  const run = contextRun.getStore();
  if (run) return void (run.table = { header, rows });
  return write((format === "csv" ? toCsv : toMarkdown)({ header, rows: rows.map((row) => row.map(printable)) }));
}
