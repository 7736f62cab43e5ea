import { fingerprintOf, Mirror, type Context, type MirrorOptions } from "@rolegraph/cluster";
import { stateOf, type State } from "@rolegraph/questions";
import type { Source } from "./source.ts";

/** Changes that arrive within this time are indexed together. */
const BATCH_MS = 100;
/** In a storm of changes, at most one part in this many of the time goes to indexing. */
const DUTY = 4;
const LONGEST_BATCH_MS = 600;

/** A live cluster. Its state moves in steps, so that every answer comes from one revision. */
export function clusterSource(context: Context, current: boolean, options: MirrorOptions = {}): Source {
  const { name, namespace } = context;
  return {
    info: { name, kind: "cluster", current, namespace, fingerprint: fingerprintOf(context) },
    async open(changed) {
      let timer: NodeJS.Timeout | undefined;
      let cost = 0;
      const index = (): State => stateOf({ name, snapshot: mirror.snapshot() });
      const step = (): void => {
        timer = undefined;
        const started = performance.now();
        if (mirror.snapshot() !== state.file.snapshot) state = index();
        cost = performance.now() - started;
        changed();
      };
      const onChange = (): void => {
        timer ??= setTimeout(step, Math.min(Math.max(BATCH_MS, cost * DUTY), LONGEST_BATCH_MS));
      };
      const mirror = await Mirror.open(context, { ...options, onChange });
      let state = index();

      return {
        client: mirror.client,
        state: () => state,
        health() {
          const { stale, polled } = mirror.health();
          return {
            stale: stale && { since: stale.since.toISOString(), detail: stale.error.message, hint: stale.error.hint },
            polled,
          };
        },
        close() {
          clearTimeout(timer);
          mirror.close();
        },
      };
    },
  };
}
