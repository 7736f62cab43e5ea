/** What the questions about findings, risks and escalation paths have in common. */
import { allSubjectRisks, isDefaultRisk } from "@rolegraph/audit";
import { memoize, type Policy, type Severity } from "@rolegraph/rbac";
import type * as z from "zod/mini";
import type { Schemas } from "../schemas.ts";
import { flag, identityParams, repeated } from "./common.ts";

export const auditParams = { ...identityParams, builtIn: flag, accepted: repeated, fingerprints: flag };

// eslint-disable-next-line @typescript-eslint/explicit-module-boundary-types -- the schema is the type's declaration
export function auditPage<Item extends z.ZodMiniType>(t: Schemas, item: Item) {
  return {
    ...t.page(item),
    /** How many results Kubernetes' own bindings give. They are among `items` only with `builtIn`. */
    builtIn: t.number,
    /** How many of the fingerprints given as `accepted` were found, and left out. */
    accepted: t.number,
    /** With `fingerprints`: those of all results, accepted or not. */
    fingerprints: t.maybeTexts,
  };
}

export function withoutAccepted<Item>(
  items: readonly Item[],
  accepted: Iterable<string> | undefined,
  fingerprint: (item: Item) => string,
): readonly Item[] {
  const known = new Set(accepted);
  return known.size === 0 ? items : items.filter((item) => !known.has(fingerprint(item)));
}

export function countsOf(items: readonly { readonly severity: Severity }[]): Record<Severity, number> {
  const counts = { error: 0, warning: 0, note: 0 };
  for (const { severity } of items) counts[severity]++;
  return counts;
}

/** The risks that Kubernetes' own bindings do not explain. */
export const ownRisks = memoize((policy: Policy) =>
  allSubjectRisks(policy).filter((each) => !isDefaultRisk(policy, each)),
);
