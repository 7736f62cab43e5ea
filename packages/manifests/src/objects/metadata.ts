import { type Labels, labelValue, type ObjectRef, type RbacMetadata } from "@rolegraph/rbac";
import { dig, isRecord, textAt } from "../text/document.ts";
import type { Fields } from "./fields.ts";
import { dnsLabel, labelKey, labelValueRule, type NameRule, pathSegment } from "./names.ts";
import { type ReadContext, sourceAt, validate } from "./object-reader.ts";
import { checkBookkeeping } from "./server-metadata.ts";

export const IGNORE_ANNOTATION = "rolegraph/ignore";
export const AUTOUPDATE_ANNOTATION = "rbac.authorization.kubernetes.io/autoupdate";
export const LAST_APPLIED_ANNOTATION = "kubectl.kubernetes.io/last-applied-configuration";
const MAX_ANNOTATION_BYTES = 256 * 1024;

const METADATA_FIELDS = [
  ...["name", "namespace", "labels", "annotations", "generateName", "uid", "resourceVersion", "generation"],
  ...["creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "selfLink"],
  ...["ownerReferences", "finalizers", "managedFields"],
];

export function readName(metadata: Fields, reading: ReadContext, rule: NameRule): string {
  const name = metadata.string("name");
  const prefix = metadata.string("generateName");
  // A prefix may end in a dash, which a name may not.
  if (prefix !== "") validate(reading, rule, prefix.replace(/-$/, "x"), metadata, "generateName");
  if (name !== "") return validate(reading, rule, name, metadata, "name");
  if (prefix === "") metadata.refuse("name", "is required");
  // The line stands in for the server's random suffix, and keeps two such objects apart.
  return `${prefix}generated-${sourceAt(reading, metadata.path)?.line ?? 0}`;
}

export function readNamespace(metadata: Fields, reading: ReadContext): string {
  const namespace = metadata.string("namespace");
  return namespace === "" ? reading.defaultNamespace : validate(reading, dnsLabel, namespace, metadata, "namespace");
}

export function readLabels(parent: Fields, key: string, reading: ReadContext): Labels | undefined {
  const labels = parent.stringMap(key);
  if (!labels || reading.live) return labels;
  for (const name in labels) {
    validate(reading, labelKey, name, parent, key, name);
    validate(reading, labelValueRule, labels[name] ?? "", parent, key, name);
  }
  return labels;
}

/** Of the annotations, only the few that change an answer are kept. */
export function readRbacMetadata<Kind extends string>(
  kind: Kind,
  object: Fields,
  reading: ReadContext,
): ObjectRef<Kind> & RbacMetadata {
  const metadata = object.child("metadata").only(METADATA_FIELDS);
  const name = readName(metadata, reading, pathSegment);
  const namespace = kind === "Role" || kind === "RoleBinding" ? readNamespace(metadata, reading) : undefined;
  const { labels, annotations } = readMarks(metadata, reading);
  const { source } = reading;
  const manager = reading.live ? lastManagerOf(metadata.raw.managedFields) : undefined;
  if (!labels && !annotations) return { kind, name, namespace, source, manager };
  return {
    kind,
    name,
    namespace,
    labels,
    source,
    manager,
    builtIn: labelValue(labels, "kubernetes.io/bootstrapping") === "rbac-defaults" || undefined,
    protected: labelValue(annotations, AUTOUPDATE_ANNOTATION) === "false" || undefined,
    appliedLabels: appliedLabelKeys(labelValue(annotations, LAST_APPLIED_ANNOTATION)),
    ignore: silencedBy(annotations),
  };
}

export const AGGREGATION_CONTROLLER = "clusterrole-aggregation-controller";

/** Times are in whole seconds. Within one, whoever owns the rules or subjects is the likelier. */
function lastManagerOf(managedFields: unknown): string | undefined {
  const entries: unknown[] = Array.isArray(managedFields) ? managedFields : [];
  let [manager, latest]: [string | undefined, string] = [undefined, ""];
  for (const entry of entries) {
    const name = textAt(entry, "manager");
    if (entries.length === 1 && name !== AGGREGATION_CONTROLLER) return name;
    const rank =
      (textAt(entry, "time") ?? "") +
      ((dig(entry, "fieldsV1", "f:rules") ?? dig(entry, "fieldsV1", "f:subjects")) ? "+" : "");
    if (name !== AGGREGATION_CONTROLLER && rank >= latest) [manager, latest] = [name, rank];
  }
  return manager;
}

/** The findings that an object's author has silenced. */
export function silencedBy(annotations: Readonly<Record<string, unknown>> | undefined): string[] | undefined {
  const names = annotations?.[IGNORE_ANNOTATION];
  return typeof names === "string" ? names.split(/[\s,]+/).filter(Boolean) : undefined;
}

/** Labels and annotations, once the rest of the metadata that every kind shares has been checked. */
export function readMarks(metadata: Fields, reading: ReadContext): { labels?: Labels; annotations?: Labels } {
  checkBookkeeping(metadata, reading);
  return { labels: readLabels(metadata, "labels", reading), annotations: readAnnotations(metadata, reading) };
}

function readAnnotations(metadata: Fields, reading: ReadContext): Labels | undefined {
  const annotations = metadata.stringMap("annotations");
  if (!annotations || reading.live) return annotations;
  const entries = Object.entries(annotations);
  for (const [key] of entries) validate(reading, labelKey, key.toLowerCase(), metadata, "annotations", key);
  if (new TextEncoder().encode(entries.flat().join("")).length > MAX_ANNOTATION_BYTES) {
    metadata.refuse("annotations", "may hold at most 256 KiB");
  }
  return annotations;
}

function appliedLabelKeys(lastApplied: string | undefined): string[] | undefined {
  if (!lastApplied?.includes('"labels"')) return lastApplied ? [] : undefined;
  try {
    const labels = dig(JSON.parse(lastApplied), "metadata", "labels");
    return isRecord(labels) ? Object.keys(labels) : [];
  } catch {
    // kubectl cannot use a damaged annotation either.
    return undefined;
  }
}
