import { setMaxListeners } from "node:events";
import { dig } from "@rolegraph/manifests";
import { type ApiClient, WATCH_SECONDS } from "./client.ts";
import { ClusterError } from "./errors.ts";
import {
  hasStatus,
  keyOfItem,
  list,
  listReadable,
  partsOf,
  textAt,
  type Listing,
  type ReadableListings,
} from "./listing.ts";
import { pause } from "./pause.ts";
import { acceptOf, pathOf, type ResourceType } from "./resource-types.ts";

export interface Timing {
  /** The longest wait between attempts to reconnect. */
  readonly retryMs: number;
  /** How often to look at what cannot be watched: forbidden lists, forbidden watches and discovery. */
  readonly pollMs: number;
}

export interface ReflectorHost {
  readonly client: ApiClient;
  readonly signal: AbortSignal;
  readonly namespaces: readonly string[];
  readonly timing: Timing;
  /** Data or health has changed. */
  changed(what: "data" | "health"): void;
  /** A watch that had failed is open again. */
  reconnected(): void;
}

/** An API server that has just started refuses everything until it has read its own roles. */
const REFUSALS_TOLERATED = 3;
/** A watch that lasts this long has worked, even if nothing happened. */
const HEALTHY_WATCH_MS = 5000;

/** Keeps one resource type current by list and watch. The last data survives any failure. */
export class Reflector {
  readable: ReadableListings;
  /** For each listing that is not being followed at the moment, the cause. */
  readonly failures = new Map<Listing, ClusterError>();
  /** The listings that may be listed but not watched. */
  readonly polled = new Set<Listing>();

  constructor(
    readonly resourceType: ResourceType,
    readable: ReadableListings,
    private readonly host: ReflectorHost,
  ) {
    this.readable = readable;
  }

  /** Runs until the host's signal aborts. */
  async run(): Promise<void> {
    const { signal, timing } = this.host;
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
      // If this fails, the next round's watches report what is wrong.
      await this.relistReadable().catch(() => pause(timing.retryMs, signal));
    }
  }

  /** Finds out afresh how much of the collection the user may read. */
  private async relistReadable(): Promise<void> {
    const { client, signal, namespaces, timing } = this.host;
    const read = (): Promise<ReadableListings> => {
      signal.throwIfAborted();
      return listReadable(client, this.resourceType, namespaces);
    };
    const before = this.readable;
    let fresh = await read();
    // Data is given up only at the second refusal: the first may come from an API server that is starting.
    if (fresh.gap && !before.listings.every((listing) => counterpartOf(listing, fresh))) {
      await pause(timing.retryMs, signal);
      fresh = await read();
    }
    const polled = [...this.polled].flatMap((listing) => counterpartOf(listing, fresh) ?? []);
    this.readable = fresh;
    this.failures.clear();
    this.polled.clear();
    for (const listing of polled) this.polled.add(listing);
    this.host.changed(contentOf(fresh) === contentOf(before) ? "health" : "data");
  }

  /** Follows one listing, and returns when the user's access to it has changed. */
  private async follow(listing: Listing, signal: AbortSignal): Promise<void> {
    const { timing } = this.host;
    for (let failedAttempts = 0, refusals = 0, resumable = true; !signal.aborted;) {
      const [started, version] = [Date.now(), listing.resourceVersion];
      let listed = false;
      try {
        if (!resumable) {
          await this.relist(listing);
          [listed, resumable, refusals] = [true, true, 0];
        }
        await this.watch(listing, signal);
      } catch (error) {
        if (signal.aborted) return;
        const refused = hasStatus(error, 403, 404, 405);
        if (refused && listed) {
          this.setHealth(listing, undefined, true);
          await pause(timing.pollMs, signal);
          resumable = false;
          continue;
        }
        if (refused && !resumable && ++refusals > REFUSALS_TOLERATED) return;
        // After these only a new list can tell whether anything is wrong.
        const undecided = resumable && (refused || hasStatus(error, 410));
        if (undecided || hasStatus(error, 504) || !(error instanceof ClusterError)) resumable = false;
        if (!undecided) this.setHealth(listing, this.explain(error), this.polled.has(listing));
      }
      // A server that ends or fails every watch at once must not be hammered.
      const progressed = !listed && listing.resourceVersion !== version;
      if (progressed || Date.now() - started > HEALTHY_WATCH_MS) failedAttempts = 0;
      await pause(Math.min(timing.retryMs, 100 * 2 ** failedAttempts++), signal);
    }
  }

  private explain(error: unknown): ClusterError {
    return error instanceof ClusterError
      ? error
      : new ClusterError(`An update of ${this.resourceType.resource} could not be read.`, "Rolegraph keeps trying.");
  }

  private async relist(listing: Listing): Promise<void> {
    this.adopt(listing, await list(this.host.client, this.resourceType, listing.namespace));
  }

  private adopt(listing: Listing, fresh: Listing): void {
    listing.resourceVersion = fresh.resourceVersion;
    if (contentOf({ listings: [listing] }) === contentOf({ listings: [fresh] })) return;
    listing.sorted = undefined;
    listing.items.clear();
    for (const [key, parts] of fresh.items) listing.items.set(key, parts);
    this.host.changed("data");
  }

  /** Applies events until the watch ends. */
  private async watch(listing: Listing, signal: AbortSignal): Promise<void> {
    const query = `watch=1&allowWatchBookmarks=true&timeoutSeconds=${WATCH_SECONDS}&resourceVersion=${encodeURIComponent(listing.resourceVersion)}`;
    const events = await this.host.client.watch(
      `${pathOf(this.resourceType, listing.namespace)}?${query}`,
      acceptOf(this.resourceType, ""),
      signal,
    );
    if (this.failures.has(listing)) this.host.reconnected();
    this.setHealth(listing, undefined, false);
    for await (const event of events) {
      const [type, object] = [textAt(event, "type"), dig(event, "object")];
      if (type === "") throw new Error("Not a watch event.");
      if (type === "ERROR") {
        const message = `The watch of ${this.resourceType.resource} failed: ${textAt(object, "message")}`;
        throw new ClusterError(message, "Rolegraph keeps trying.", Number(dig(object, "code")));
      }
      if (type !== "BOOKMARK") this.apply(listing, type, object);
      listing.resourceVersion = textAt(object, "metadata", "resourceVersion") || listing.resourceVersion;
    }
  }

  private apply(listing: Listing, type: string, object: unknown): void {
    const { items } = listing;
    const key = keyOfItem(object);
    const parts = type === "DELETED" ? [] : partsOf(this.host.client, this.resourceType, object);
    // Most updates, such as a pod's status, touch nothing that a snapshot holds.
    const same = JSON.stringify(items.get(key) ?? []) === JSON.stringify(parts);
    if (type === "DELETED") items.delete(key);
    else if (!same) items.set(key, parts);
    if (same) return;
    listing.sorted = undefined;
    this.host.changed("data");
  }

  private setHealth(listing: Listing, failure: ClusterError | undefined, polled: boolean): void {
    const unchanged = this.failures.get(listing)?.message === failure?.message && this.polled.has(listing) === polled;
    if (failure) this.failures.set(listing, failure);
    else this.failures.delete(listing);
    if (polled) this.polled.add(listing);
    else this.polled.delete(listing);
    if (!unchanged) this.host.changed("health");
  }
}

function counterpartOf({ namespace }: Listing, { listings }: ReadableListings): Listing | undefined {
  return listings.find((each) => each.namespace === namespace);
}

/** Ignores order, since a watch appends what a list sorts. */
function contentOf({ listings, gap }: ReadableListings): string {
  const contents = listings.map(({ items }) => [...items.keys()].sort().flatMap((key) => items.get(key) ?? []));
  return JSON.stringify([gap, contents]);
}
