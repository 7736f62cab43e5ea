/** The policy files of `check` and `diff`. */
import type { ManifestFile } from "@rolegraph/manifests";
import type { PolicyTexts } from "@rolegraph/questions";
import { readText } from "./files.ts";

export async function readPolicies(paths: readonly string[]): Promise<PolicyTexts> {
  const files: ManifestFile[] = [];
  for (const file of paths) files.push(await readText(file));
  return { policy: files.map(({ text }) => text), file: files.map(({ name }) => name) };
}
