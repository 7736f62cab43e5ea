/** How a state is cut into objects, each of which is stored once. */
import { hash as hashOf } from "node:crypto";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import type { SnapshotFile } from "@rolegraph/manifests";
import { withGapType } from "@rolegraph/rbac";

/** The rules of an aggregated role are long, and written again whenever one feeder changes. */
const PACKED_FROM_CHARS = 2000;

export const STORED_LISTS = ["roles", "bindings", "serviceAccounts", "namespaces", "workloads"] as const;

/** The rest of a state is one object, but for the API catalogue and the member lists, which are long and change by themselves. */
export const STORED_PARTS = ["catalogue", "members", "about"] as const;

export type StoredList = (typeof STORED_LISTS)[number] | (typeof STORED_PARTS)[number];

type Parts = Record<(typeof STORED_PARTS)[number], object>;

export function objectsOf({
  snapshot,
  name,
  takenAt,
  ...about
}: SnapshotFile): (readonly [StoredList, readonly object[]])[] {
  const { roles, bindings, serviceAccounts, namespaces, workloads, resources, groups, memberLists, ...rest } = snapshot;
  const parts: Parts = {
    catalogue: { resources },
    members: { groups, memberLists },
    about: { ...about, snapshot: rest },
  };
  return [
    ...STORED_LISTS.map((list) => [list, snapshot[list]] as const),
    ...STORED_PARTS.map((part) => [part, [parts[part]]] as const),
  ];
}

export function fileOfObjects(lists: ReadonlyMap<StoredList, readonly object[]>): SnapshotFile {
  const [catalogue, members, about] = STORED_PARTS.map((part) => lists.get(part)?.[0]);
  const { snapshot: rest, ...head } = about as SnapshotFile;
  const objects = Object.fromEntries(STORED_LISTS.map((list) => [list, lists.get(list) ?? []]));
  return { ...head, snapshot: { ...rest, ...catalogue, ...members, ...objects, gaps: rest.gaps.map(withGapType) } };
}

export function hashOfBody(json: string): string {
  return hashOf("sha256", json, "base64url").slice(0, 20);
}

export function packBody(json: string): [packed: number, body: string] {
  if (json.length < PACKED_FROM_CHARS) return [0, json];
  return [1, brotliCompressSync(json, { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } }).toString("base64")];
}

/** Undefined if the body is not the one that was stored under `hash`. */
export function objectInBody(body: string, isPacked: boolean, hash: string): object | undefined {
  try {
    const json = isPacked ? brotliDecompressSync(Buffer.from(body, "base64")).toString() : body;
    return hashOfBody(json) === hash ? (JSON.parse(json) as object) : undefined;
  } catch {
    return undefined;
  }
}
