import { splitResource } from "@rolegraph/rbac";
import type { Denial } from "./denial.ts";
import { inQuotes, maybe, regex, wording, type Pattern } from "./pattern.ts";

export type Captures = Readonly<Record<string, string | undefined>>;
export type ParsedDenial = Omit<Denial, "text">;

/** One wording of a refusal. Its captures include `type` and `name` of the `TYPE "NAME" is forbidden:` before it. */
export interface Message {
  readonly pattern: Pattern;
  /** The wording has quotes, so it is looked for under each layer of quoting, and not only after the last. */
  readonly hasQuotes?: boolean;
  read(captures: Captures): ParsedDenial;
}

/** Splits `deployments.apps/scale`. */
export function splitType(type = ""): { group: string; resource: string; subresource?: string } {
  const { resource: dotted, subresource } = splitResource(type);
  const [resource = "", ...group] = dotted.split(".");
  return { group: group.join("."), resource, subresource };
}

/** The start of most refusals. A wrapped `type` may have the last word of the line above in front. */
export const FORBIDDEN = wording`${maybe(
  wording`${regex(String.raw`\b(?<type>(?:cluster\n?)?[a-z][\w.-]{0,200}(?:\n[\w-]{0,60}\.[\w.-]{1,200})?)`)}${maybe(wording` ${inQuotes("name")}`)} is `,
)}${regex("[Ff]")}orbidden: `;
