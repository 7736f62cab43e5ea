import type { ManifestFile } from "@rolegraph/manifests";
import * as z from "zod/mini";
import { optional, paging, repeated } from "./common.ts";

/** `policy` has the text of each file, and `file` their names, for places. */
export const policyParams = {
  policy: z.union([z.string(), z.readonly(z.array(z.string()).check(z.minLength(1)))]),
  file: repeated,
};

/** Policy files as the parameters of a question. */
export interface PolicyTexts {
  readonly policy: readonly string[];
  readonly file: readonly string[];
}

export type PolicyParams = { readonly policy: string | readonly string[]; readonly file?: readonly string[] };

export function policyFilesOf({ policy, file }: PolicyParams): ManifestFile[] {
  return [policy].flat().map((text, index) => ({ name: file?.[index] ?? `policy${index || ""}.yaml`, text }));
}

/** `check` keeps one check's violations, and `each` caps those of every check. */
export const violationRefinements = { check: optional, each: paging.limit, ...paging };
