/** The values of a HelmRelease, put together as helm-controller does. */
import { comparable, dig, isRecord, listOf, textAt, withoutInertValues } from "@rolegraph/manifests";
import { settingsIn } from "../../expanders/helm/chart.ts";
import { keysOfPath } from "../../expanders/helm/set-values.ts";
import type { Deployment } from "../deployment.ts";
import { mergedMaps, type ObjectKey, unknownPathsIn, unknownsIn } from "../objects.ts";
import type { UnknownValues } from "../release.ts";
import { dataOf } from "./data.ts";

export function valueSourcesOf(deployment: Deployment): ObjectKey[] {
  return listOf(deployment.spec.valuesFrom).map((each) => ({
    ...deployment.keyOf(each),
    namespace: deployment.key.namespace,
  }));
}

/** As `--set` reads a value. Undefined for one that sets further keys. */
function typed(text: string, isLiteral: boolean): unknown {
  if (isLiteral) return text;
  const quoted = /^(["'])(.*)\1$/s.exec(text)?.[2];
  const items = /^\{([^{}\\]*)\}$/.exec(text)?.[1];
  if (items !== undefined) return items.split(",").map((each) => typed(each, false));
  if (/[,\\]|^\{/.test(quoted ?? text)) return undefined;
  return (
    quoted ??
    (/^(?:true|false|null|0|-?[1-9]\d{0,14})$/i.test(text) ? (JSON.parse(text.toLowerCase()) as unknown) : text)
  );
}

/** In place, as Flux does: that is how a `targetPath` comes to win over the values in the spec. */
function setAt(values: unknown, [key = "", ...rest]: readonly string[], value: unknown): void {
  const set = (each: unknown): void =>
    void Object.defineProperty(values, key, { value: each, enumerable: true, writable: true, configurable: true });
  if (rest.length === 0) return set(value);
  if (!Object.hasOwn(values as object, key) || !isRecord(dig(values, key))) set({});
  setAt(dig(values, key), rest, value);
}

export function valuesOfRelease(deployment: Deployment): { values: unknown; unknown: UnknownValues[] } {
  const inline: unknown = structuredClone(isRecord(deployment.spec.values) ? deployment.spec.values : {});
  const unknown: UnknownValues[] = [];
  const noteDoubts = (marked: unknown, above: readonly string[] = []): void => {
    const paths = unknownPathsIn(marked, above);
    if (paths.length > 0) unknown.push({ from: `the variable ${unknownsIn(marked).join(", ")}`, paths, content: "" });
  };
  noteDoubts(dig(deployment.markedSpec(), "values"));
  let values: unknown = {};
  const references = listOf(deployment.spec.valuesFrom);
  for (const [index, key] of valueSourcesOf(deployment).entries()) {
    const reference = references[index];
    const { from, entries, content } = dataOf(deployment, key);
    const entry = entries?.get(textAt(reference, "valuesKey") ?? "values.yaml");
    if (entries && !entry) continue;
    const target = textAt(reference, "targetPath");
    const keys = target === undefined ? [] : keysOfPath(target);
    const text = entry?.value;
    const value =
      text === undefined
        ? undefined
        : target === undefined
          ? (settingsIn(text) ?? {})
          : typed(text, dig(reference, "literal") === true);
    const isKnown = target === undefined ? isRecord(value) : value !== undefined && !/[[,=]/.test(target);
    // A value with a comma sets further keys.
    if (!isKnown)
      unknown.push({
        from,
        paths: [text !== undefined || /[,=]/.test(target ?? "") ? [] : keys],
        content: entry?.written ?? content,
      });
    else if (entry?.marked !== undefined)
      noteDoubts(target === undefined ? settingsIn(entry.marked) : entry.marked, keys);
    if (target === undefined) values = isKnown ? mergedMaps(values, value) : values;
    // A chart may refuse to render without the value.
    else if (!target.includes("[")) setAt((values = mergedMaps(values, inline)), keys, isKnown ? value : "unknown");
  }
  values = mergedMaps(values, inline);
  deployment.restsOn.push(comparable([withoutInertValues(values), unknown]));
  return { values, unknown };
}
