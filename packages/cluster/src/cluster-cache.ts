import type { Config } from "@rolegraph/manifests";
import type { Snapshot } from "@rolegraph/rbac";
import { ApiClient } from "./client.ts";
import { discover, type Discovery } from "./discovery.ts";
import type { ClusterError } from "./errors.ts";
import type { Context } from "./kubeconfig.ts";
import { listReadable } from "./listing.ts";
import { assemble, type ClusterOptions } from "./load.ts";
import { pause } from "./pause.ts";
import { Reflector, type ReflectorHost, type Timing } from "./reflector.ts";
import { ALL_TYPES, optionalTypesFor } from "./resource-types.ts";

const TIMING: Timing = { retryMs: 3000, pollMs: 30_000 };

export interface ClusterCacheOptions extends ClusterOptions {
  readonly timing?: Timing;
  /** Called after each change of the snapshot or of the cache's health. */
  readonly onChange?: () => void;
  readonly onReconnect?: () => void;
}

export interface Health {
  /** Set while the data may be behind the cluster. */
  readonly stale?: { readonly since: Date; readonly error: ClusterError };
  /** Some lists may not be watched, so their changes arrive late. */
  readonly polled: boolean;
}

/** A cluster's snapshot, kept current by watches until it is closed. */
export class ClusterCache {
  readonly client: ApiClient;
  private readonly abort = new AbortController();
  private readonly host: ReflectorHost;
  private readonly config?: Config;
  private reflectors: readonly Reflector[] = [];
  private discovery: Discovery = { resources: [], gaps: [] };
  private assembled?: Snapshot;
  private staleSince?: Date;

  private constructor(
    context: Context,
    { env, namespaces, timing = TIMING, onChange, onReconnect, config }: ClusterCacheOptions,
  ) {
    const { signal } = this.abort;
    this.client = new ApiClient(context, { env, signal, operators: config?.operators });
    this.config = config;
    const changed: ReflectorHost["changed"] = (what) => {
      if (what === "data") this.assembled = undefined;
      this.staleSince = this.failure() && (this.staleSince ?? new Date());
      if (!signal.aborted) onChange?.();
    };
    this.host = {
      client: this.client,
      signal,
      timing,
      changed,
      reconnected: () => onReconnect?.(),
      namespaces: namespaces ?? [context.namespace],
    };
  }

  /** Resolves once everything that is readable has been listed. */
  static async open(context: Context, options: ClusterCacheOptions = {}): Promise<ClusterCache> {
    const cache = new ClusterCache(context, options);
    const { client, host } = cache;
    try {
      const reflectors = ALL_TYPES.map(
        async (each) => new Reflector(each, await listReadable(client, each, host.namespaces), host),
      );
      [cache.discovery, cache.reflectors] = await Promise.all([
        discover(client, options.defaultsVersion),
        Promise.all(reflectors),
      ]);
      cache.reflectors = [...cache.reflectors, ...(await cache.newReflectorsFor(cache.discovery))];
    } catch (error) {
      cache.close();
      throw error;
    }
    for (const reflector of cache.reflectors) void reflector.run();
    void cache.followDiscovery(options.defaultsVersion);
    return cache;
  }

  /** Returns the same object until the cluster changes. */
  snapshot(): Snapshot {
    return (this.assembled ??= assemble(
      this.reflectors.flatMap(({ readable, resourceType: { isOptional, group } }) =>
        // An operator that was uninstalled leaves no gap.
        isOptional && readable.gap && this.discovery.resources.every((each) => each.group !== group) ? [] : readable,
      ),
      this.discovery,
      this.config,
    ));
  }

  health(): Health {
    const error = this.failure();
    return {
      stale: error && this.staleSince && { since: this.staleSince, error },
      polled: this.reflectors.some(({ polled }) => polled.size > 0),
    };
  }

  close(): void {
    this.abort.abort();
  }

  private failure(): ClusterError | undefined {
    return this.reflectors.flatMap(({ failures }) => [...failures.values()])[0];
  }

  /** For the optional lists that are served and not yet followed. */
  private newReflectorsFor({ resources }: Discovery): Promise<Reflector[]> {
    const { client, host } = this;
    const fresh = optionalTypesFor(resources, client.operators).filter(({ group, resource }) =>
      this.reflectors.every(({ resourceType: each }) => each.resource !== resource || each.group !== group),
    );
    return Promise.all(
      fresh.map(async (each) => new Reflector(each, await listReadable(client, each, host.namespaces), host)),
    );
  }

  private async followDiscovery(defaultsVersion?: string): Promise<void> {
    const { signal, timing } = this.host;
    for (await pause(timing.pollMs, signal); !signal.aborted; await pause(timing.pollMs, signal)) {
      // While the cluster is unreachable the reflectors report that, and the catalogue stays unchanged.
      const fresh = await discover(this.client, defaultsVersion).catch(() => this.discovery);
      if (this.failure() || JSON.stringify(fresh) === JSON.stringify(this.discovery)) continue;
      const added = await this.newReflectorsFor(fresh).catch(() => undefined);
      if (!added) continue;
      for (const reflector of added) void reflector.run();
      [this.discovery, this.reflectors] = [fresh, [...this.reflectors, ...added]];
      this.host.changed("data");
    }
  }
}
