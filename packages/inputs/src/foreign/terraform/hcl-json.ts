/** Reads Terraform's JSON syntax into the blocks that its own syntax gives. Every block is at line 1. */
import { canonicalJson, isRecord, nestsTooDeeply } from "@rolegraph/manifests";
import { type HclBlock, type HclBody, HclError } from "./hcl.ts";

const LABEL_COUNTS = new Map(
  Object.entries({ resource: 2, data: 2, ephemeral: 2, module: 1, variable: 1, output: 1, provider: 1 }),
);
const NESTED_BLOCKS = new Set(["metadata", "provisioner", "required_providers"]);

function entriesOf(value: unknown): [string, unknown][] {
  return [value].flat().flatMap((each) => (isRecord(each) ? Object.entries(each).filter(([key]) => key !== "//") : []));
}

function blocksOf(type: string, labels: readonly string[], value: unknown): HclBlock[] {
  if (labels.length < (LABEL_COUNTS.get(type) ?? 0))
    return entriesOf(value).flatMap(([label, each]) => blocksOf(type, [...labels, label], each));
  return [value].flat().map((body) => {
    const isBlock = ([name]: [string, unknown]): boolean => type !== "locals" && NESTED_BLOCKS.has(name);
    const entries = entriesOf(body);
    const attributes = attributesOf(entries.filter((entry) => !isBlock(entry)));
    const blocks = entries.filter(isBlock).flatMap(([name, each]) => blocksOf(name, [], each));
    return { type, labels, line: 1, attributes, blocks };
  });
}

function attributesOf(entries: readonly [string, unknown][]): Map<string, string> {
  return new Map(entries.map(([name, value]) => [name, canonicalJson(value)]));
}

/** Terraform takes every one of two equal keys as a block, and JSON.parse only the last. */
function repeatsKey(text: string, value: unknown): boolean {
  const keysIn = (json: string): number =>
    json.match(/"(?:[^"\\]+|\\.)*"\s*:?/g)?.filter((token) => token.endsWith(":")).length ?? 0;
  return keysIn(text) !== keysIn(JSON.stringify(value));
}

/** `isValues`: a tfvars file, which has attributes alone. */
export function parseHclJson(text: string, isValues: boolean): HclBody {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new HclError(1);
  }
  if (nestsTooDeeply(value) || repeatsKey(text, value)) throw new HclError(1);
  const entries = entriesOf(value);
  if (isValues) return { attributes: attributesOf(entries), blocks: [] };
  return { attributes: new Map(), blocks: entries.flatMap(([type, each]) => blocksOf(type, [], each)) };
}
