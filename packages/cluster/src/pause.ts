import { setTimeout as sleep } from "node:timers/promises";

/** Waits, but no longer than the signal allows. */
export async function pause(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  await sleep(milliseconds, undefined, { signal }).catch(() => undefined);
}
