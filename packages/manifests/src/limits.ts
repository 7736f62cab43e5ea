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
