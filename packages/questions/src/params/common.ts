/** Parameters arrive as a query string's text or as typed values, and every schema here takes both. */
import { getOrCreate, type Identity, memoize, type Policy, SEVERITIES, signedInTo, UserError } from "@rolegraph/rbac";
import * as z from "zod/mini";

export const required = z.string().check(z.minLength(1));

/** An empty field is an absent one. */
export const optional = z.optional(
  z.pipe(
    z.string(),
    z.transform((text) => text || undefined),
  ),
);

export const flag = z.optional(
  z.pipe(
    z.union([z.boolean(), z.enum(["true", "false", "1", "0"])]),
    z.transform((value) => value === true || value === "true" || value === "1"),
  ),
);

export const repeated = z.optional(
  z.pipe(
    z.union([z.string(), z.readonly(z.array(z.string()))]),
    z.transform((value) => [value].flat().filter(Boolean)),
  ),
);

export const oneOf = z.enum;
export const severityParam = z.optional(z.enum(SEVERITIES));

export const whole = z.pipe(
  z.union([z.number().check(z.gte(0)), z.string().check(z.regex(/^\d{1,9}$/))]),
  z.transform(Number),
);

export const paging = { offset: z.optional(whole), limit: z.optional(whole) };
/** `q` keeps the items that hold all of its words. */
export const filtering = { q: optional, ...paging };

const REMEMBERED = 6;

export interface Page<Item> {
  readonly items: readonly Item[];
  /** Of all pages together. */
  readonly total: number;
  readonly offset: number;
}

/** Only the items of the page are described, which is where the cost lies. Without a limit there is one page. */
export function pageOf<Raw, Item = Raw>(
  all: readonly Raw[],
  { offset = 0, limit = Infinity }: { offset?: number; limit?: number },
  describe = (raw: Raw): Item => raw as unknown as Item,
): Page<Item> {
  return { items: all.slice(offset, offset + limit).map(describe), total: all.length, offset };
}

/** Remembers the last few results for each key, by their parameters. Pages of one answer then share the work. */
export function remembering<Key extends object, Params, Value>(
  compute: (key: Key, params: Params) => Value,
): (key: Key, params: Params) => Value {
  const caches = memoize((_: Key) => new Map<string, Value>());
  return (key, params) => {
    const cache = caches(key);
    const value = getOrCreate(cache, JSON.stringify(params), () => compute(key, params));
    for (const oldest of [...cache.keys()].slice(0, -REMEMBERED)) cache.delete(oldest);
    return value;
  };
}

export const identityParams = { user: optional, group: repeated };

export function optionalIdentity(
  policy: Policy,
  {
    user,
    group = [],
  }: {
    user?: string;
    group?: readonly string[];
  },
): Identity | undefined {
  return user === undefined && group.length === 0 ? undefined : signedInTo(policy, user, group);
}

export function identityFrom(policy: Policy, params: Parameters<typeof optionalIdentity>[1]): Identity {
  const identity = optionalIdentity(policy, params);
  if (identity) return identity;
  throw new UserError("No subject is named.", "Give a user, a group or both.");
}

/** Turns an account's user name into `NAMESPACE/NAME`, as lists spell it. */
export function asAccountName(text: string): string {
  return text.startsWith("system:serviceaccount:")
    ? text.slice("system:serviceaccount:".length).replace(":", "/")
    : text;
}

export function wordsOf(query = ""): string[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return words.map(asAccountName);
}

/** A test for text that holds every word of the query, in any case and order. */
export function matcher(query: string | undefined): (text: string) => boolean {
  const words = wordsOf(query);
  if (words.length === 0) return () => true;
  return (text) => {
    const lower = asAccountName(text.toLowerCase());
    return words.every((word) => lower.includes(word));
  };
}
