/** Puts the real output under each command of a page. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { runLine } from "./shell.ts";

/** A file that the reader is told to save, or a session in which each command follows `$ `. */
const BLOCKS = /[Ss]ave\s+this\s+as\s+`([^`]+)`[^`]*?:\n\n```\w+\n(.*?)```|```console\n(.*?)```/gs;

/** The demo's past counts back from the present. */
const NOW = Date.UTC(2026, 0, 12, 12);

async function sessionIn(cwd: string, text: string): Promise<string> {
  let [session, status] = ["", 0];
  for (const [, line = ""] of text.matchAll(/^\$ ((?:.*\\\n)*.*)$/gm)) {
    const ran = line === "echo $?" ? { status: 0, output: `${status}\n` } : await runLine(line, cwd);
    if (/^error: /m.test(ran.output) || (ran.status !== 0 && !line.startsWith("rolegraph ")))
      throw new Error(`${line}\n${ran.output}`);
    session += `$ ${line}\n${ran.output.replace(/\r$/gm, "")}`;
    ({ status } = ran);
  }
  return `\`\`\`console\n${session.trimEnd()}\n\`\`\``;
}

/** A page's examples run in order, in an empty folder of their own. */
export async function withOutputs(page: string): Promise<string> {
  const [cwd, now] = [mkdtempSync(path.join(tmpdir(), "rolegraph-manual-")), Date.now.bind(Date)];
  const sessions: string[] = [];
  Date.now = (): number => NOW;
  try {
    for (const [, file, text = "", session = ""] of page.matchAll(BLOCKS)) {
      if (file === undefined) sessions.push(await sessionIn(cwd, session));
      else {
        mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
        writeFileSync(path.join(cwd, file), text);
      }
    }
  } finally {
    Date.now = now;
    rmSync(cwd, { recursive: true });
  }
  return page.replace(BLOCKS, (block, file?: string) => (file === undefined ? (sessions.shift() ?? "") : block));
}
