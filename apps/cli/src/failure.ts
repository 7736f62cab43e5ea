export const EXIT = { ok: 0, no: 1, unanswered: 2 } as const;

export const VERDICT_STATUS = { yes: EXIT.ok, no: EXIT.no, unknown: EXIT.unanswered } as const;

/** The command cannot answer, for a reason that the user can act on. */
export class Failure extends Error {
  readonly hint: string;

  constructor(message: string, hint: string) {
    super(message);
    this.hint = hint;
  }
}

/** Errors of every package carry a hint if they are meant for the user. */
export function hintOf(error: unknown): string | undefined {
  return error instanceof Error && "hint" in error && typeof error.hint === "string" ? error.hint : undefined;
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}
