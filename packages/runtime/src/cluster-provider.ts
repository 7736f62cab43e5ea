import { ClusterCache, type ClusterCacheOptions, type Context, fingerprintOf } from "@rolegraph/cluster";
import { buildState, nextState } from "@rolegraph/sources";
import type { ContextProvider } from "./provider.ts";

/** Changes that arrive within this time are indexed together. */
const BATCH_MS = 50;
/** In a storm of changes a state lasts at least this long, so that what was worked out for it gets used. */
const SHORTEST_STATE_MS = 300;

/** A live cluster. Its state moves in steps, so that every answer comes from one revision. */
export function clusterProvider(
  context: Context,
  current: boolean,
  options: ClusterCacheOptions = {},
): ContextProvider {
  const { name, namespace } = context;
  return {
    info: { name, kind: "cluster", current, namespace, fingerprint: fingerprintOf(context) },
    async open(changed) {
      let timer: NodeJS.Timeout | undefined;
      let [stepped, due, hasState] = [0, Infinity, false];
      const step = (): void => {
        clearTimeout(timer);
        [timer, due] = [undefined, Infinity];
        stepped = performance.now();
        if (cache.snapshot() !== state.file.snapshot) state = nextState(state, { name, snapshot: cache.snapshot() });
        changed();
      };
      const onChange = (): void => {
        if (timer ?? !hasState) return;
        due = Math.max(performance.now() + BATCH_MS, stepped + SHORTEST_STATE_MS);
        timer = setTimeout(step, due - performance.now());
      };
      const cache = await ClusterCache.open(context, { ...options, onChange });
      let state = await buildState({
        base: { name, snapshot: cache.snapshot() },
        defaultsVersion: options.defaultsVersion,
      });
      hasState = true;
      // The cluster may have changed while the defaults were loaded.
      if (cache.snapshot() !== state.file.snapshot) onChange();

      return {
        client: cache.client,
        state() {
          // On a busy server the timer waits behind every queued request.
          if (performance.now() >= due) step();
          return state;
        },
        health() {
          const { stale, polled } = cache.health();
          return {
            stale: stale && { since: stale.since.toISOString(), detail: stale.error.message, hint: stale.error.hint },
            polled,
          };
        },
        close() {
          clearTimeout(timer);
          cache.close();
        },
      };
    },
  };
}
