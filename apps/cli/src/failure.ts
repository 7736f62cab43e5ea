export const EXIT = { ok: 0, no: 1, unanswered: 2 } as const;

export const VERDICT_STATUS = { yes: EXIT.ok, no: EXIT.no, unknown: EXIT.unanswered } as const;

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}
