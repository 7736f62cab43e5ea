import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { dig } from "@rolegraph/manifests";
import type { ApiClient } from "./client.ts";
import { acceptOf, pathOf, type Collection } from "./collections.ts";
import { ClusterError } from "./errors.ts";
import { hasStatus, keyOfItem, list, listReadable, partsOf, textAt, type Listing, type Readable } from "./listing.ts";

export interface Timing {
  /** The longest wait between attempts to reconnect. */
  readonly retryMs: number;
  /** How often to look at what cannot be watched: forbidden lists, forbidden watches and discovery. */
  readonly pollMs: number;
}

export interface FeedHost {
  readonly client: ApiClient;
  readonly signal: AbortSignal;
  readonly namespaces: readonly string[];
  readonly timing: Timing;
  /** Data or health has changed. */
  changed(what: "data" | "health"): void;
}

/** An API server that has just started refuses everything until it has read its own roles. */
const REFUSALS_TOLERATED = 3;

/** One collection, kept current. It keeps its last data through any failure. */
export class Feed {
  readable: Readable;
  /** Why some of its listings are not being followed at the moment. */
  readonly failures = new Map<Listing, ClusterError>();
  /** It may be listed but not watched. */
  polled = false;
  private readonly collection: Collection;
  private readonly host: FeedHost;

  constructor(collection: Collection, readable: Readable, host: FeedHost) {
    this.collection = collection;
    this.readable = readable;
    this.host = host;
  }

  /** Runs until the host's signal aborts. */
  async run(): Promise<void> {
    const { client, signal, namespaces, timing } = this.host;
    while (!signal.aborted) {
      const round = new AbortController();
      const end = (): void => round.abort();
      const ended = round.signal;
      setMaxListeners(0, ended);
      signal.addEventListener("abort", end);
      const following = this.readable.listings.map((listing) => this.follow(listing, ended));
      // A gap may close at any time, and nothing announces it.
      await Promise.race(this.readable.gap ? [...following, pause(timing.pollMs, ended)] : following);
      end();
      signal.removeEventListener("abort", end);
      await Promise.all(following);
      try {
        const before = contentOf(this.readable);
        this.readable = await listReadable(client, this.collection, namespaces);
        this.failures.clear();
        this.host.changed(contentOf(this.readable) === before ? "health" : "data");
      } catch {
        // The next round's watches report what is wrong.
        await pause(timing.retryMs, signal);
      }
    }
  }

  /** Follows one listing, and returns when the user's access to it has changed. */
  private async follow(listing: Listing, signal: AbortSignal): Promise<void> {
    const { client, timing } = this.host;
    for (let failures = 0, refusals = 0, current = true; !signal.aborted;) {
      const started = Date.now();
      try {
        if (!current) await this.relist(listing);
        current = await this.watch(listing, signal, () => (failures = refusals = 0));
        // A server that ends every watch at once must not be hammered.
        if (Date.now() - started < 100) await pause(100, signal);
      } catch (error) {
        if (signal.aborted) return;
        if (hasStatus(error, 403, 404, 405)) {
          const fresh = await list(client, this.collection, listing.namespace).catch(() => undefined);
          if (fresh && refusals > 0) {
            this.adopt(listing, fresh);
            this.setHealth(listing, undefined, true);
            await pause(timing.pollMs, signal);
            continue;
          }
          if (++refusals > REFUSALS_TOLERATED) return;
        }
        if (hasStatus(error, 410, 504)) current = false;
        const failure =
          error instanceof ClusterError
            ? error
            : new ClusterError(
                `An update of ${this.collection.resource} could not be read.`,
                "It is being tried again.",
              );
        this.setHealth(listing, failure, this.polled);
        await pause(Math.min(timing.retryMs, 200 * 2 ** failures++), signal);
      }
    }
  }

  private async relist(listing: Listing): Promise<void> {
    this.adopt(listing, await list(this.host.client, this.collection, listing.namespace));
  }

  private adopt(listing: Listing, fresh: Listing): void {
    listing.resourceVersion = fresh.resourceVersion;
    if (contentOf({ listings: [listing] }) === contentOf({ listings: [fresh] })) return;
    listing.items.clear();
    for (const [key, parts] of fresh.items) listing.items.set(key, parts);
    this.host.changed("data");
  }

  /** Applies events until the watch ends. False if it cannot be resumed from where it stands. */
  private async watch(listing: Listing, signal: AbortSignal, accepted: () => void): Promise<boolean> {
    const query = `watch=1&allowWatchBookmarks=true&timeoutSeconds=600&resourceVersion=${encodeURIComponent(listing.resourceVersion)}`;
    const events = await this.host.client.watch(
      `${pathOf(this.collection, listing.namespace)}?${query}`,
      acceptOf(this.collection, ""),
      signal,
    );
    accepted();
    this.setHealth(listing, undefined, false);
    for await (const event of events) {
      const [type, object] = [textAt(event, "type"), dig(event, "object")];
      if (type === "ERROR" || type === "") return false;
      if (type !== "BOOKMARK") this.apply(listing, type, object);
      listing.resourceVersion = textAt(object, "metadata", "resourceVersion");
    }
    return true;
  }

  private apply({ items }: Listing, type: string, object: unknown): void {
    const key = keyOfItem(object);
    const parts = type === "DELETED" ? [] : partsOf(this.collection, object);
    // Most updates, such as a pod's status, touch nothing that a snapshot holds.
    const same = JSON.stringify(items.get(key) ?? []) === JSON.stringify(parts);
    if (type === "DELETED") items.delete(key);
    else if (!same) items.set(key, parts);
    if (!same) this.host.changed("data");
  }

  private setHealth(listing: Listing, failure: ClusterError | undefined, polled: boolean): void {
    const unchanged = this.failures.get(listing)?.message === failure?.message && this.polled === polled;
    if (failure) this.failures.set(listing, failure);
    else this.failures.delete(listing);
    this.polled = polled;
    if (!unchanged) this.host.changed("health");
  }
}

function contentOf({ listings, gap }: Readable): string {
  return JSON.stringify([gap, listings.map(({ items }) => [...items.values()].flat())]);
}

/** Waits, but no longer than the signal allows. */
export async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  await sleep(milliseconds, undefined, { signal }).catch(() => undefined);
}
