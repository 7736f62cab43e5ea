import { dig, isRecord, readLiveObject, type SnapshotPart } from "@rolegraph/manifests";
import type { Gap, Snapshot } from "@rolegraph/rbac";
import type { ApiClient } from "./client.ts";
import { ClusterError } from "./errors.ts";
import { acceptOf, pathOf, RBAC_TYPES, type ResourceType } from "./resource-types.ts";

import { setImmediate as nextTurn } from "node:timers/promises";

/** Each page costs the API server a pass of its own, and is held whole here. A workload is many times a binding's size. */
const PAGE_SIZES = { schemas: 100, workloads: 2000, others: 5000 };
/** After this many expired continue tokens, the list is asked for in one piece. */
const PAGED_ATTEMPTS = 3;

/** A collection in one namespace or in all, as of one resource version. */
export interface Listing {
  readonly namespace: string | undefined;
  readonly items: Map<string, readonly SnapshotPart[]>;
  resourceVersion: string;
  /** `items` sorted into lists. Whoever changes `items` clears it. */
  sorted?: Snapshot;
}

/** As much of a collection as the user may read. */
export interface ReadableListings {
  readonly listings: readonly Listing[];
  readonly gap?: Gap;
}

export function textAt(value: unknown, ...keys: readonly string[]): string {
  const found = dig(value, ...keys);
  return typeof found === "string" ? found : "";
}

export function listAt(value: unknown, ...keys: readonly string[]): readonly unknown[] {
  const found = dig(value, ...keys);
  return Array.isArray(found) ? found : [];
}

export function keyOfItem(item: unknown): string {
  return `${textAt(item, "metadata", "namespace")}/${textAt(item, "metadata", "name")}`;
}

export function partsOf({ operators }: ApiClient, { group, kind }: ResourceType, item: unknown): SnapshotPart[] {
  return isRecord(item) ? readLiveObject(group, kind, item, operators) : [];
}

export function hasStatus(error: unknown, ...statuses: readonly number[]): error is ClusterError {
  return error instanceof ClusterError && error.apiStatus !== undefined && statuses.includes(error.apiStatus);
}

export async function list(
  client: ApiClient,
  resourceType: ResourceType,
  namespace: string | undefined,
  pageSize = resourceType.kind === "CustomResourceDefinition"
    ? PAGE_SIZES.schemas
    : resourceType.metadataOnly || RBAC_TYPES.includes(resourceType)
      ? PAGE_SIZES.others
      : PAGE_SIZES.workloads,
): Promise<Listing> {
  for (let attempt = 1; ; attempt++) {
    const limit = attempt > PAGED_ATTEMPTS ? 0 : pageSize;
    const fetchPage = (token: string): Promise<unknown> =>
      client.get(
        `${pathOf(resourceType, namespace)}?limit=${limit}&continue=${encodeURIComponent(token)}`,
        acceptOf(resourceType, "List"),
      );
    try {
      const items = new Map<string, readonly SnapshotPart[]>();
      for (let page = await fetchPage(""); ;) {
        if (dig(page, "items") === undefined) {
          throw new ClusterError(
            `The server's answer for ${resourceType.resource} is no list.`,
            "Check the server address in the kubeconfig.",
          );
        }
        const token = textAt(page, "metadata", "continue");
        // The API server makes the next page while this one is read. A turn of the event loop gets the request sent.
        const next = token === "" ? undefined : fetchPage(token);
        await Promise.race([next, nextTurn()]);
        next?.catch(() => undefined);
        for (const item of listAt(page, "items")) items.set(keyOfItem(item), partsOf(client, resourceType, item));
        if (!next) return { namespace, items, resourceVersion: textAt(page, "metadata", "resourceVersion") };
        page = await next;
      }
    } catch (error) {
      if (!hasStatus(error, 410) || limit === 0) throw error;
    }
  }
}

/** The whole collection or, if that is forbidden, its part in those of `namespaces` that are not. */
export async function listReadable(
  client: ApiClient,
  resourceType: ResourceType,
  namespaces: readonly string[],
): Promise<ReadableListings> {
  const attempt = (namespace: string | undefined): Promise<Listing | ClusterError> =>
    list(client, resourceType, namespace).catch((error: unknown) => {
      if (hasStatus(error, 403, 404)) return error;
      throw error;
    });
  const whole = await attempt(undefined);
  if (!(whole instanceof ClusterError)) return { listings: [whole] };

  const parts = resourceType.namespaced ? await Promise.all([...new Set(namespaces)].map(attempt)) : [];
  const listings = parts.flatMap((part) => (part instanceof ClusterError ? [] : part));
  const readIn = listings.flatMap(({ namespace }) => namespace ?? []);
  const reason =
    whole.apiStatus === 403
      ? `listing them ${resourceType.namespaced ? "in all namespaces " : ""}is forbidden`
      : "the server does not serve them";
  const { group, resource, isOptional } = resourceType;
  if (!isOptional) return { listings, gap: { type: "list", group, resource, readIn, reason } };
  const hint = `Allow list and watch on ${resource}.${group}.`;
  return {
    listings,
    gap: {
      type: resourceType.kind === "Group" ? "members" : "operator",
      group,
      resource,
      readIn,
      reason: `${resource}.${group}: ${reason}`,
      hint,
    },
  };
}
