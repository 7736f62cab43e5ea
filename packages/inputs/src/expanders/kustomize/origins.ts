/** Kustomize says which file an object came from. The object of that kind and name in the file tells the line. */
import {
  canonicalJson,
  dig,
  type Document,
  isRecord,
  type Json,
  listOf,
  type Place,
  placeAtLines,
  textAt,
} from "@rolegraph/manifests";

const ANNOTATION = "config.kubernetes.io/origin";

/** The object as it is without the annotation, and the path that this names, from the folder that was built. */
export function takeOrigin(value: Json): { value: Json; origin?: string } {
  const { metadata } = value;
  if (!isRecord(metadata) || !isRecord(metadata.annotations)) return { value };
  const { annotations: all, ...rest } = metadata;
  const { [ANNOTATION]: text, ...annotations } = all;
  const [, origin] =
    /^(?:path|configuredIn): (["']?)(.*)\1$/m.exec(typeof text === "string" ? text : "")?.slice(1) ?? [];
  return {
    value: { ...value, metadata: Object.keys(annotations).length > 0 ? { ...rest, annotations } : rest },
    origin,
  };
}

/** `written` gives the objects of the file. A prefix or suffix leaves the written name within the built one. */
export function placeAmong(built: Json, written: () => readonly Document[]): Place {
  return placeAtLines(() => {
    const metadataOf = (value: unknown, key: string): string => textAt(value, "metadata", key) ?? "";
    const fit = ({ value }: Document): number =>
      (metadataOf(built, "name").includes(metadataOf(value, "name")) ? 2 * metadataOf(value, "name").length : 0) +
      Number(metadataOf(value, "namespace") === metadataOf(built, "namespace"));
    const alike = written().filter(({ value }) => dig(value, "kind") === built.kind);
    const best = alike.reduce<Document | undefined>(
      (one, other) => (one && fit(one) >= fit(other) ? one : other),
      undefined,
    );
    if (!best) return { line: 1 };
    const { value, place } = best;
    // What a patch added or altered points at the object.
    const linesOf = (key: string): number[] => {
      const items = new Map(listOf(dig(value, key)).map((item, index) => [canonicalJson(item), index]));
      return listOf(built[key]).map((item) => {
        const index = items.get(canonicalJson(item));
        return (index === undefined ? place : place.at(key, index)).line;
      });
    };
    return { line: place.line, lists: { rules: linesOf("rules"), subjects: linesOf("subjects") } };
  });
}
