const MIB = 1024 * 1024;

/** Each limit is far above real use, and exists so that hostile or mistaken input is refused quickly. */
export const LIMITS = {
  /** All files of one run together. */
  fileBytes: 256 * MIB,
  /** All text in the browser together, and what a link inflates to. */
  browserBytes: 64 * MIB,
  nesting: 100,
  /** The values that YAML aliases may add to one document. Long text counts as several. */
  aliasedValues: 1_000_000,
} as const;

export function formatMebibytes(bytes: number): string {
  return `${Math.ceil(bytes / MIB)} MiB`;
}

/** Whether lists and maps nest in the value beyond the limit. The value itself is the first level. */
export function nestsTooDeeply(value: unknown, levels: number = LIMITS.nesting): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) return value.some((item) => nestsTooDeeply(item, levels - 1));
  for (const key in value) if (nestsTooDeeply((value as Record<string, unknown>)[key], levels - 1)) return true;
  return false;
}
