/** Builds a state's indexes while nobody waits for them, so that the first click on a large cluster is as quick as the next. */
import { setTimeout as sleep } from "node:timers/promises";
import { ask, QUESTION_ENTRIES } from "@rolegraph/questions";
import { unwrap, type StateOrComparison } from "@rolegraph/sources";

/** A state that is replaced sooner than this is not worth the work. */
const QUIET_MS = 1000;
/** Between steps, waiting requests are answered. */
const PAUSE_MS = 20;

export async function warmUp(latest: () => StateOrComparison, isBusy: () => boolean): Promise<void> {
  const about = latest();
  await sleep(QUIET_MS, undefined, { ref: false });
  for (const [name, question] of QUESTION_ENTRIES) {
    // Somebody waits for an audit, and it may need the processor.
    while (isBusy() && latest() === about) await sleep(PAUSE_MS * 5, undefined, { ref: false });
    if (latest() !== about) return;
    const params = question.warmUp?.(unwrap(about).state.policy);
    if (!params) continue;
    ask(about, name, params);
    await sleep(PAUSE_MS, undefined, { ref: false });
  }
}
