/** The wording of `explain`, the same in the terminal and the browser. */
import type { AnswerOf, ItemOf } from "@rolegraph/questions";
import { count, type DenialHint } from "@rolegraph/rbac";

type Explained = ItemOf<"explain">;

/** For a message that asks for no permission. */
export const DENIAL_HEADLINES: Readonly<Partial<Record<Explained["kind"], string>>> = {
  other: "Not an RBAC denial",
  invalid: "The object was refused for its content",
  unknown: "Not understood",
};

/** Anonymous users and default accounts do not need what they were refused: somebody else does. */
export function verbOfDenial({ diagnoses }: Explained): string {
  return diagnoses.some(({ cause }) => cause === "anonymous" || cause === "default-account") ? "was refused" : "needs";
}

export function scopeOfDenial({ namespace, namespaceUnknown }: Explained): string {
  if (namespaceUnknown) return "in a namespace that the message does not name";
  return namespace === undefined ? "cluster-wide" : `in ${namespace}`;
}

/** The near misses that add to the diagnoses. Once the cause is fixed, the others no longer matter. */
export function furtherMisses({ diagnoses, nearMisses }: Explained): readonly DenialHint[] {
  return diagnoses.some(({ object, fix }) => object && fix) ? [] : nearMisses;
}

export function omittedDenials({ items, omitted }: Pick<AnswerOf<"explain">, "items" | "omitted">): string | undefined {
  return omitted > 0
    ? `Only the first ${count(items.length, "denial")} are explained, which is the limit. The text has ${count(omitted, "more", "more")}.`
    : undefined;
}
