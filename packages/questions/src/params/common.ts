/** Parameters arrive as a query string's text or as typed values, and every schema here takes both. */
import { type Identity, type Policy, SEVERITIES, signedInTo, UserError } from "@rolegraph/rbac";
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

export const NAMESPACE_PATTERNS = "Keeps these namespaces: names or patterns such as prod-*, with commas between.";

export const paging = { offset: z.optional(whole), limit: z.optional(whole) };
/** `q` keeps the items that hold all of its words. */
export const filtering = { q: optional, ...paging };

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

/** A ClusterRole, or with a namespace a Role. */
export const roleParams = { role: required, namespace: optional };

export const requestParams = {
  verb: required,
  resource: required,
  subresource: optional,
  name: optional,
  namespace: optional,
};

export const failOnParam = z.optional(z.enum([...SEVERITIES, "never"]));
