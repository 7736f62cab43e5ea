/**
 * The metadata that no answer rests on, and that a corrected manifest must repeat, since `kubectl apply` removes what a
 * manifest leaves out. It may hold anything, so it is kept beside the objects, where no snapshot, link or history gets it.
 */
import { type Deployer, isRole, type Labels, type RbacObject, type SourceLocation } from "@rolegraph/rbac";
import type { Fields } from "./fields.ts";
import { LAST_APPLIED_ANNOTATION } from "./metadata.ts";

export interface PrivateMetadata {
  readonly annotations?: Labels;
  readonly finalizers?: unknown;
  readonly ownerReferences?: unknown;
}

const NONE: PrivateMetadata = {};
const known = new WeakMap<object, PrivateMetadata>();

/**
 * The place of an object whose manifest was read here, so that it has no private metadata but what is kept. A copy through
 * JSON or to another thread loses the class along with that. Noting each such object in `known` would slow a large file.
 */
export class ReadLocation implements SourceLocation {
  declare readonly via?: Deployer;

  constructor(
    readonly file: string,
    readonly line: number,
    via?: Deployer,
  ) {
    if (via) this.via = via;
  }
}

/** Copies of an object share its list of rules or subjects. */
const listOf = (object: RbacObject): object => (isRole(object) ? object.rules : object.subjects);

export function keepPrivateMetadata(object: RbacObject, manifest: Fields): void {
  if (!object.source && !object.appliedLabels) return;
  const metadata = manifest.child("metadata");
  const { annotations: given, finalizers, ownerReferences } = metadata.raw;
  if ((given ?? finalizers ?? ownerReferences) === undefined) return;
  const entries = Object.entries(metadata.stringMap("annotations") ?? {});
  const annotations = Object.fromEntries(entries.filter(([key]) => key !== LAST_APPLIED_ANNOTATION));
  known.set(listOf(object), { annotations, finalizers, ownerReferences });
}

/** Undefined where it is unknown, as in a snapshot. From an object that was never applied, an apply removes nothing. */
export function privateMetadataOf(object: RbacObject): PrivateMetadata | undefined {
  const { source, appliedLabels } = object;
  const isUnknown = source ? !(source instanceof ReadLocation) : appliedLabels !== undefined;
  return known.get(listOf(object)) ?? (isUnknown ? undefined : NONE);
}
