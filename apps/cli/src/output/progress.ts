/** A line on standard error that tells how far long work has come. Only a terminal gets it. */
import { printable } from "./terminal.ts";

let shown = "";

/** With "", the line is taken away. */
export function showProgress(text: string): void {
  if (!process.stderr.isTTY || text === shown) return;
  shown = text;
  process.stderr.clearLine(0);
  process.stderr.write(`\r${printable(text).slice(0, (process.stderr.columns || 80) - 1)}`);
}
