/** The fields of a kustomization file. Kustomize takes a key in any case. */
import path from "node:path";
import { isRecord, type Json } from "@rolegraph/manifests";
import { exists } from "../../disk.ts";

export const KUSTOMIZATION_NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

export function kustomizationIn(folder: string): string | undefined {
  return KUSTOMIZATION_NAMES.map((name) => path.join(folder, name)).find((file) => exists(file));
}

export const fold = (key: string): string => key.toUpperCase().toLowerCase();

/** `key` is in lower case. A list gives its items. */
export function fieldsOf(value: unknown, key: string): unknown[] {
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([name, each]) => (fold(name) === key ? (each ?? []) : []));
}

export function textsOf(value: unknown, ...keys: string[]): string[] {
  return keys.flatMap((key) => fieldsOf(value, key)).filter((each) => typeof each === "string");
}

/** As Flux and Argo CD edit a kustomization: a list is added to the file's own, and any other value replaces the file's. */
export function withFields(settings: Json, fields: Json): Json {
  const given = Object.entries(fields).filter(
    ([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0),
  );
  const keys = new Set(given.map(([key]) => fold(key)));
  return Object.fromEntries([
    ...Object.entries(settings).filter(([key]) => !keys.has(fold(key))),
    ...given.map(
      ([key, value]) =>
        [key, Array.isArray(value) ? [...fieldsOf(settings, fold(key)), ...(value as unknown[])] : value] as const,
    ),
  ]);
}

/** With each item of these lists replaced by what `replace` gives for it. */
export function withItems(settings: Json, keys: readonly string[], replace: (item: unknown) => unknown[]): Json {
  return Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [
      key,
      keys.includes(fold(key)) && Array.isArray(value) ? value.flatMap(replace) : value,
    ]),
  );
}
