import type { BuildGap } from "../expanders/expander.ts";

/** Ends the following of an object, or of one of its sources, with a gap. */
export class NotFollowed extends Error {
  /** `reason` follows the object's name. */
  constructor(
    readonly reason: string,
    readonly hint: string,
    readonly type: BuildGap["type"] = "unexpanded",
  ) {
    super(reason);
  }
}

export const REVIEW_HINT = "Review it by hand, and ignore it in rolegraph.yaml.";
export const OR_REVIEW = "Or review it by hand, and ignore it in rolegraph.yaml.";
