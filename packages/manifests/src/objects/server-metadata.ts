/** Metadata that no answer uses, but for which the API server still refuses an object. */
import type { Fields } from "./fields.ts";
import { labelKey, type NameRule } from "./names.ts";
import { type ReadContext, validate } from "./object-reader.ts";

const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)$/;
/** What most manifests hold, and all that they hold. */
const USUAL = new Set(["name", "namespace", "labels", "annotations"]);
const isUsual = (key: string): boolean => USUAL.has(key);
const STANDARD_FINALIZERS = ["kubernetes", "orphan", "foregroundDeletion"];

const finalizer: NameRule = (name) =>
  name.includes("/") || STANDARD_FINALIZERS.includes(name) ? labelKey(name) : "needs a prefix, as in example.com/name";

export function checkBookkeeping(metadata: Fields, reading: ReadContext): void {
  if (reading.live) return;
  metadata.string("namespace");
  if (Object.keys(metadata.raw).every(isUsual)) return;
  for (const key of ["uid", "resourceVersion", "selfLink"]) metadata.string(key);
  for (const key of ["generation", "deletionGracePeriodSeconds"]) {
    if (metadata.has(key) && !Number.isInteger(metadata.raw[key])) metadata.refuse(key, "must be a whole number");
  }
  for (const key of ["creationTimestamp", "deletionTimestamp"]) {
    if (metadata.has(key) && !TIMESTAMP.test(metadata.string(key))) {
      metadata.refuse(key, "must be a time such as 2024-01-02T03:04:05Z");
    }
  }
  metadata
    .strings("finalizers")
    ?.forEach((name, index) => validate(reading, finalizer, name, metadata, "finalizers", index));
  for (const owner of metadata.children("ownerReferences")) {
    for (const key of ["apiVersion", "kind", "name", "uid"])
      if (owner.string(key) === "") owner.refuse(key, "is required");
  }
  metadata.children("managedFields");
}
