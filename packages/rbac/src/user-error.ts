/** What went wrong, for callers that treat one failure differently from another. */
export type ErrorKind =
  | "invalid"
  | "unauthenticated"
  | "forbidden"
  | "not-found"
  /** Whoever asked has left. */
  | "abandoned"
  /** What was asked about has changed since. */
  | "conflict"
  /** The source is a slice, which does not hold the answer. */
  | "outside-slice"
  | "rate-limited"
  | "too-large"
  /** This installation lacks an optional part. */
  | "unsupported"
  /** The cluster gave no usable answer. */
  | "cluster-failed"
  | "unavailable"
  | "storage-full"
  /** A fault in Rolegraph. */
  | "internal";

/** A failure that the user can act on. Its message and hint are safe to show; any other error is a fault in Rolegraph. */
export class UserError extends Error {
  /** The next step to take. */
  readonly hint: string;
  readonly kind: ErrorKind;

  constructor(message: string, hint: string, kind: ErrorKind = "invalid") {
    super(message);
    this.hint = hint;
    this.kind = kind;
  }
}

/** An error as plain data, which survives the way between threads. `fallback` is the hint for a fault in Rolegraph. */
export function describeError(
  error: unknown,
  fallback = "This is a fault in Rolegraph. Try again.",
): Pick<UserError, "message" | "hint" | "kind"> {
  const { hint = fallback, kind = "internal" } = error instanceof UserError ? error : {};
  return { message: error instanceof Error ? error.message : String(error), hint, kind };
}
