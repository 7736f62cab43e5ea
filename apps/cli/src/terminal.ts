/** Standard output that is either written whole or ends the command with the cause, and standard error. */
import { writeFileSync } from "node:fs";
import { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { styleText } from "node:util";
import { codeOf, unwritable } from "@rolegraph/inputs";
import { formatLine, type Line, type Paint, printable } from "@rolegraph/reports";

type OutputStream = Writable & { readonly isTTY?: boolean; readonly columns?: number; readonly fd?: number };

export interface Streams {
  readonly stdin: Readable & { readonly isTTY?: boolean };
  readonly stdout: OutputStream;
  readonly stderr: OutputStream;
}

const CHUNK_CHARS = 65_536;
const CLEAR_LINE = "\r\u001B[2K";

export function paintFor(stream: OutputStream): Paint | undefined {
  return stream.isTTY ? (name, text) => styleText(name, text, { stream }) : undefined;
}

export class Terminal {
  /** A reader such as `head` may leave early. The command then goes on in silence, so that its status stays true. */
  hasReader = true;
  private progress = "";

  constructor(readonly streams: Streams) {
    // `write` is told of a failure by its callback.
    for (const stream of [streams.stdout, streams.stderr]) stream.on("error", () => undefined);
  }

  async write(text: string): Promise<void> {
    const { stdout } = this.streams;
    if (!this.hasReader) return;
    try {
      // Node's own stream takes a short write to a file for a whole one.
      if (stdout.fd !== undefined && !(stdout instanceof Socket)) writeFileSync(stdout.fd, text);
      else await new Promise((resolve, reject) => stdout.write(text, (error) => (error ? reject(error) : resolve(0))));
    } catch (error) {
      this.hasReader = false;
      if (codeOf(error) !== "EPIPE")
        throw unwritable("the output", error, "What was written is incomplete. Make room, and run the command again.");
    }
  }

  async writeAll(pieces: Iterable<string>): Promise<void> {
    let pending = "";
    for (const piece of pieces) {
      if ((pending += piece).length < CHUNK_CHARS) continue;
      await this.write(pending);
      if (!this.hasReader) return;
      pending = "";
    }
    await this.write(pending);
  }

  warn(lines: readonly Line[]): void {
    if (lines.length === 0) return;
    const { stderr } = this.streams;
    this.showProgress("");
    stderr.write(lines.map((line) => formatLine(line, paintFor(stderr))).join(""));
  }

  /** The line that tells how far long work has come. Only a terminal gets it, and "" takes it away. */
  showProgress(text: string): void {
    const { stderr } = this.streams;
    if (!stderr.isTTY || text === this.progress) return;
    this.progress = text;
    stderr.write(CLEAR_LINE + printable(text).slice(0, (stderr.columns || 80) - 1));
  }
}
