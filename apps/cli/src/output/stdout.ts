/** Standard output that is either written whole, or ends the command with the cause. */
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { UserError } from "@rolegraph/rbac";
import { codeOf, unwritable } from "../failure.ts";
import { contextRun } from "../fleet/run.ts";

let isClosed = false;

function cutShort(error: unknown): UserError {
  return unwritable("the output", error, "What was written is incomplete. Make room, and run the command again.");
}

/** A reader such as `head` may leave early. The command then goes on in silence, so that its status stays true. */
export function watchOutput(onFailure: (error: UserError) => void): void {
  process.stdout.on("error", (error) => {
    if (!isClosed && codeOf(error) !== "EPIPE") onFailure(cutShort(error));
    isClosed = true;
  });
  process.stderr.on("error", () => undefined);
}

export function hasReader(): boolean {
  return !isClosed;
}

/** False if the reader has yet to catch up. */
export function emit(text: string): boolean {
  if (contextRun.getStore()?.text.push(text) ?? isClosed) return true;
  if ((process.stdout as unknown) instanceof Socket) return process.stdout.write(text);
  try {
    // Node's own stream takes a short write to a file for a whole one.
    writeFileSync(process.stdout.fd, text);
    return true;
  } catch (error) {
    isClosed = true;
    throw cutShort(error);
  }
}

export async function write(text: string): Promise<void> {
  // `watchOutput` tells of a failure.
  if (!emit(text)) await once(process.stdout, "drain").catch(() => undefined);
}
