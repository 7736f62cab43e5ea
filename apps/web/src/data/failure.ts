/** An error whose message and hint are meant for the user. */
export class Failure extends Error {
  readonly hint: string;

  constructor(message: string, hint: string) {
    super(message);
    this.hint = hint;
  }
}

export function describeFailure(error: unknown): { message: string; hint: string } {
  const message = error instanceof Error ? error.message : String(error);
  const hint =
    error instanceof Error && "hint" in error
      ? String(error.hint)
      : "This is a fault in Rolegraph. Reload the page to try again.";
  return { message, hint };
}
