/** The objects that a repository puts into a cluster, as controllers see them. */
import { dig, isRecord, type Json, type ManifestFile, type ParsedTexts, textAt, textOf } from "@rolegraph/manifests";
import type { BuiltObject } from "../expanders/expander.ts";

/** Stands where a variable that is not in the repository, or one that may be overridden there, is used. Its name follows. */
export const UNKNOWN = "rolegraph-unknown-";

export interface DeployedObject extends BuiltObject {
  /** Set if `value` is only the likeliest reading: the object with UNKNOWN for each variable in doubt. */
  readonly marked?: Json;
  readonly isSubstituted?: boolean;
}

export interface ObjectKey {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

export const formatKey = ({ kind, namespace, name }: ObjectKey): string => `${kind} ${namespace}/${name}`;

/** A version or a parameter may be written as a number. */
export function scalarText(value: unknown): string {
  return typeof value === "number" || typeof value === "boolean" ? String(value) : textOf(value);
}

export function groupOf(value: Json): string {
  return textOf(value.apiVersion).replace(/\/?[^/]*$/, "");
}

export function unknownsIn(value: unknown): string[] {
  const names = JSON.stringify(value ?? null).matchAll(new RegExp(`${UNKNOWN}(\\w*)`, "g"));
  return [...new Set(Array.from(names, ([, name = ""]) => name))];
}

/** The keys that lead to each text with UNKNOWN in it, and to each list that holds one. */
export function unknownPathsIn(value: unknown, above: readonly string[] = []): string[][] {
  if (!isRecord(value)) return unknownsIn(value).length > 0 ? [[...above]] : [];
  return Object.entries(value).flatMap(([key, each]) =>
    key.includes(UNKNOWN) ? [[...above]] : unknownPathsIn(each, [...above, key]),
  );
}

/** Undefined if part of the file cannot be read, or is no map. */
export function objectsOfFile(
  { name: file, text, lines, objects }: ManifestFile,
  parsed: ParsedTexts,
): DeployedObject[] | undefined {
  const documents = objects ?? parsed.objectsIn(text);
  const found = (documents ?? []).flatMap(({ value, place }) =>
    isRecord(value)
      ? { value, file, place: lines && !objects ? place.renumbered((line) => lines[line - 1] ?? 1) : place }
      : [],
  );
  return found.length === documents?.length ? found : undefined;
}

export function edited(object: DeployedObject, edit: (value: Json) => Json): DeployedObject {
  return { ...object, value: edit(object.value), marked: object.marked && edit(object.marked) };
}

const CLUSTER_SCOPED = /^(?:Cluster(?!ServiceVersion$)\w+|Namespace|CustomResourceDefinition|Group|Template)$/;

/** As a release or a destination does, for an object that names no namespace. */
export function withDefaultNamespace(value: Json, namespace: string): Json {
  const { kind, metadata } = value;
  if (!isRecord(metadata) || textAt(metadata, "namespace") !== undefined || CLUSTER_SCOPED.test(textOf(kind)))
    return value;
  return { ...value, metadata: { ...metadata, namespace } };
}

/** Flux's `commonMetadata`, which wins over the object's own. */
export function withCommonMetadata(value: Json, common: unknown): Json {
  const { metadata } = value;
  if (!isRecord(common) || !isRecord(metadata)) return value;
  const both = (key: string): [string, unknown][] => {
    const [own, added] = [metadata[key], common[key]];
    return isRecord(added) ? [[key, { ...(isRecord(own) && own), ...added }]] : [];
  };
  return { ...value, metadata: { ...metadata, ...Object.fromEntries([...both("labels"), ...both("annotations")]) } };
}

/** Maps are merged, and any other value of the later replaces the earlier. A map that only the later has is not copied. */
export function mergedMaps(earlier: unknown, later: unknown): unknown {
  if (!isRecord(earlier) || !isRecord(later)) return later;
  const entries = Object.entries(later).map(
    ([key, each]) => [key, Object.hasOwn(earlier, key) ? mergedMaps(earlier[key], each) : each] as const,
  );
  return { ...earlier, ...Object.fromEntries(entries) };
}

export function hooksOf(value: Json, annotation = "helm.sh/hook"): string[] {
  const text = textOf(dig(value, "metadata", "annotations", annotation));
  return text.split(",").flatMap((each) => each.trim().toLowerCase() || []);
}
