import type { SnapshotFile } from "@rolegraph/manifests";
import { differenceOf, getOrCreate } from "@rolegraph/rbac";
import { hashOfBody, objectsOf, type StoredList } from "./objects.ts";

interface Version {
  readonly list: StoredList;
  readonly object: object;
  /** A list may hold equal objects, and an object may be replaced by its equal. */
  copies: number;
}

/** The versions of objects in a source's latest state, by hash. A watch keeps unchanged objects, so a step costs what changed. */
export class Versions {
  readonly present = new Map<string, Version>();
  private readonly hashes = new WeakMap<object, string>();
  private lists = new Map<StoredList, readonly object[]>();

  /** Gives the hashes that may have come or gone. */
  moveTo(file: SnapshotFile): Set<string> {
    const touched = new Set<string>();
    const countReferences = (list: StoredList, object: object, step: number): void => {
      const hash = getOrCreate(this.hashes, object, () => hashOfBody(JSON.stringify(object)));
      const version = getOrCreate(this.present, hash, () => ({ list, object, copies: 0 }));
      if ((version.copies += step) === 0) this.present.delete(hash);
      touched.add(hash);
    };
    const before = this.lists;
    this.lists = new Map(objectsOf(file));
    for (const [list, objects] of this.lists) {
      const { added, removed } = differenceOf(before.get(list) ?? [], objects);
      for (const object of added) countReferences(list, object, 1);
      for (const object of removed) countReferences(list, object, -1);
    }
    return touched;
  }
}
