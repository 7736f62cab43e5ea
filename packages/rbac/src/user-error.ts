/** A failure that the user can act on. Its message and hint are safe to show; any other error is a fault in Rolegraph. */
export class UserError extends Error {
  /** The next step to take. */
  readonly hint: string;
  /** The HTTP status that fits. */
  readonly status: number;

  constructor(message: string, hint: string, status = 400) {
    super(message);
    this.hint = hint;
    this.status = status;
  }
}

/** An error as plain data, which survives the way between threads. `fallback` is the hint for a fault in Rolegraph. */
export function describeError(
  error: unknown,
  fallback = "This is a fault in Rolegraph. Try again.",
): Pick<UserError, "message" | "hint" | "status"> {
  const { hint = fallback, status = 500 } = error instanceof UserError ? error : {};
  return { message: error instanceof Error ? error.message : String(error), hint, status };
}
