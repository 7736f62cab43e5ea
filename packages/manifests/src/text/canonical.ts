/** Texts for comparing content, in which comments, formatting and the order of keys make no difference. */
import { compareText } from "@rolegraph/rbac";
import { nestsTooDeeply } from "../limits.ts";
import { isRecord } from "./document.ts";
import { documentsOf } from "./documents.ts";

/** Few enough that text within text cannot multiply the work. */
export const MAX_ALIASED = 10_000;

export function canonicalJson(value: unknown): string {
  return JSON.stringify(value ?? null, (_key, each: unknown) =>
    isRecord(each) ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => compareText(a, b))) : each,
  );
}

/** The documents of a text that is YAML or JSON throughout, and else undefined. */
export function valuesIn(text: string): unknown[] | undefined {
  let problems = 0;
  const documents = [...documentsOf(text, () => void problems++)];
  const isSound = documents.every(({ value, aliased = 0 }) => aliased <= MAX_ALIASED && !nestsTooDeeply(value));
  return problems === 0 && isSound ? documents.map(({ value }) => value) : undefined;
}

/** In a template, even a comment can produce something, so it stays as it is. */
export function canonicalYaml(text: string): string {
  const values = /\{\{|[$%]\{|\{%|#@/.test(text) ? undefined : valuesIn(text);
  return values?.length ? canonicalJson(values) : text;
}
