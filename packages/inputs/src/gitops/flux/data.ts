/** What the repository tells of the ConfigMaps and Secrets that Flux reads. */
import { comparable, decodeText, dig, isRecord, textOf } from "@rolegraph/manifests";
import type { Deployment } from "../deployment.ts";
import { formatKey, type ObjectKey } from "../objects.ts";

export interface DataEntry {
  /** Absent if it is encrypted. */
  readonly value?: string;
  /** The value with its doubts marked, if it has any. */
  readonly marked?: string;
  /** What is written in its place. */
  readonly written: string;
}

export interface Data {
  readonly from: string;
  /** Absent if not even the keys are known. */
  readonly entries?: ReadonlyMap<string, DataEntry>;
  /** All that the repository holds of it. */
  readonly content: string;
}

const entriesOf = (map: unknown): [string, unknown][] => Object.entries(isRecord(map) ? map : {});

export function dataOf({ neighbours }: Deployment, key: ObjectKey): Data {
  const from = formatKey(key);
  const found = neighbours.find(key);
  if (!found) return { from, content: from };
  const { value: object, marked = object } = found;
  const content = comparable([from, marked.data, marked.stringData, marked.spec]);
  if (object.kind === "SealedSecret") {
    const sealed = [dig(object, "spec", "encryptedData"), dig(object, "spec", "template", "data")].flatMap(entriesOf);
    return { from, content, entries: new Map(sealed.map(([name, written]) => [name, { written: textOf(written) }])) };
  }
  if (object.kind !== key.kind) return { from, content };
  const entries = (key.kind === "Secret" ? ["data", "stringData"] : ["data"]).flatMap((field) =>
    entriesOf(object[field]).map(([name, given]): [string, DataEntry] => {
      const [written, withMarks] = [textOf(given), textOf(dig(marked, field, name))];
      const isEncoded = key.kind === "Secret" && field === "data";
      if (typeof given !== "string" || written.startsWith("ENC[") || (isEncoded && written !== withMarks))
        return [name, { written }];
      const value = isEncoded ? decodeText(Buffer.from(written, "base64")) : written;
      return [name, { value, marked: written === withMarks ? undefined : withMarks, written }];
    }),
  );
  return { from, content, entries: new Map(entries) };
}
