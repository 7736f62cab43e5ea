import { LIMITS } from "../limits.ts";
import { dig, isRecord } from "../text/document.ts";
import { InvalidField, type Fields } from "./fields.ts";

const PARAMETER = /\$\{\{(\w+)\}\}|\$\{(\w+)\}/g;
const MAX_EXPANSION = 10_000_000;

export interface Instance {
  readonly object: unknown;
  /** Parameters that the object uses and that have no default, left as `${NAME}`. */
  readonly unset: readonly string[];
}

/** The objects of a Template as `oc process` gives them with no parameter set. */
export function instantiate(template: Fields): Instance[] {
  const values = new Map<string, string | undefined>();
  for (const parameter of template.children("parameters")) {
    const needsInput = parameter.raw.required === true || parameter.has("generate");
    values.set(parameter.string("name"), parameter.string("value") || (needsInput ? undefined : ""));
  }
  const total = { added: 0 };
  return template.children("objects").map(({ raw }) => {
    const unset = new Set<string>();
    const metadata = isRecord(raw.metadata) ? raw.metadata : {};
    const labels = template.has("labels")
      ? { ...asRecord(metadata.labels), ...template.child("labels").raw }
      : metadata.labels;
    // A namespace that is not a parameter is dropped: a template is made for any project.
    const given = dig(metadata, "namespace");
    const namespace = typeof given === "string" && given.includes("${") ? given : undefined;
    const object = substitute({ ...raw, metadata: { ...metadata, labels, namespace } }, { values, unset, total }, 0);
    return { object, unset: [...unset] };
  });
}

function asRecord(value: unknown): Readonly<Record<string, unknown>> {
  return isRecord(value) ? value : {};
}

interface Substitution {
  readonly values: ReadonlyMap<string, string | undefined>;
  readonly unset: Set<string>;
  readonly total: { added: number };
}

function substitute(value: unknown, state: Substitution, depth: number): unknown {
  if (depth > LIMITS.nesting)
    throw new InvalidField(["objects"], `nest deeper than the limit of ${LIMITS.nesting} levels`);
  if (typeof value === "string") return substituteText(value, state);
  if (Array.isArray(value)) return value.map((item) => substitute(item, state, depth + 1));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      String(substituteText(key, state)),
      substitute(item, state, depth + 1),
    ]),
  );
}

function substituteText(text: string, state: Substitution): unknown {
  const result = text.replace(PARAMETER, (whole, typed: string | undefined, plain: string | undefined) => {
    const name = typed ?? plain ?? "";
    const value = state.values.get(name);
    if (value === undefined && state.values.has(name)) state.unset.add(name);
    state.total.added += value?.length ?? 0;
    if (state.total.added > MAX_EXPANSION)
      throw new InvalidField(["parameters"], "add more than ten million characters");
    return value ?? whole;
  });
  if (result === text || !/^\$\{\{\w+\}\}$/.test(text)) return result;
  try {
    return JSON.parse(result) as unknown;
  } catch {
    // `oc process` also falls back to the text.
    return result;
  }
}
