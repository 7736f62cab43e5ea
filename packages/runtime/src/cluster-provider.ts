import {
  ApiClient,
  ClusterCache,
  type ClusterCacheOptions,
  type Context,
  fingerprintOf,
  identifyCluster,
  loadSnapshot,
  reviewAccess,
} from "@rolegraph/cluster";
import type { SnapshotFile } from "@rolegraph/manifests";
import type { Snapshot } from "@rolegraph/rbac";
import { buildState, nextState, withMemberLists } from "@rolegraph/sources";
import { FLEET_TIMEOUT_SECONDS, requireSomeRbac } from "./fleet.ts";
import type { ContextProvider } from "./provider.ts";

/** Changes that arrive within this time are indexed together. */
const BATCH_MS = 50;
/** In a storm of changes a state lasts at least this long, so that what was worked out for it gets used. */
const SHORTEST_STATE_MS = 300;

/** A live cluster. Its state moves in steps, so that every answer comes from one revision. */
export function clusterProvider(
  context: Context,
  current: boolean,
  { members, ...options }: ClusterCacheOptions & { readonly members?: Snapshot } = {},
): ContextProvider {
  const { name, namespace } = context;
  let reviewer: ApiClient | undefined;
  return {
    info: { name, kind: "cluster", current, namespace, fingerprint: fingerprintOf(context) },
    async read() {
      const snapshot = await loadSnapshot(context, "all", { timeoutSeconds: FLEET_TIMEOUT_SECONDS, ...options });
      requireSomeRbac(snapshot);
      return buildState({ base: { name, snapshot }, members, defaultsVersion: options.defaultsVersion });
    },
    review: (identity, request, until) => reviewAccess((reviewer ??= new ApiClient(context)), identity, request, until),
    async open(changed, onReconnect) {
      let timer: NodeJS.Timeout | undefined;
      let [stepped, due, hasState] = [0, Infinity, false];
      let read: Snapshot | undefined;
      const currentFile = (): SnapshotFile => withMemberLists({ name, snapshot: (read = cache.snapshot()) }, members);
      const step = (): void => {
        clearTimeout(timer);
        [timer, due] = [undefined, Infinity];
        stepped = performance.now();
        if (cache.snapshot() !== read) state = nextState(state, currentFile());
        changed();
      };
      const onChange = (): void => {
        if (timer ?? !hasState) return;
        due = Math.max(performance.now() + BATCH_MS, stepped + SHORTEST_STATE_MS);
        timer = setTimeout(step, due - performance.now());
      };
      const cache = await ClusterCache.open(context, { ...options, onChange, onReconnect });
      let state = await buildState({
        base: currentFile(),
        defaultsVersion: options.defaultsVersion,
      });
      hasState = true;
      // The cluster may have changed while the defaults were loaded.
      if (cache.snapshot() !== read) onChange();

      return {
        client: cache.client,
        identify: () => identifyCluster(context, cache.client),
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
