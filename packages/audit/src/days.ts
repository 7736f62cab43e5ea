/** Days as people type them. */
import { unique, UserError } from "@rolegraph/rbac";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/** In UTC, as YYYY-MM-DD. */
export function today(): string {
  return new Date().toISOString().slice(0, 10);
}

/** The readings of a text as year, month and day. */
function readingsOf(text: string): number[][] {
  const month = MONTHS.findIndex((name) => text.toLowerCase().includes(name)) + 1;
  const parts =
    text
      .replace(/[T ]\d\d?:.*/i, "")
      .replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3")
      .match(/\d+/g)
      ?.map(Number) ?? [];
  const [a = 0, b = 0, c = 0] = parts;
  if (month > 0) return parts.length === 2 ? [[Math.max(a, b), month, Math.min(a, b)]] : [];
  if (parts.length !== 3) return [];
  // With dots the day always comes first. With slashes and dashes it depends on the country.
  return a > 31
    ? [[a, b, c]]
    : text.includes(".")
      ? [[c, b, a]]
      : [
          [c, b, a],
          [c, a, b],
        ];
}

/** YYYY-MM-DD. Throws a UserError, which starts with `what`, for a text that is no day or could be two. */
export function parseDay(text: string, what: string): string {
  const days = readingsOf(text.trim()).flatMap(([year = 0, month = 0, day = 0]) => {
    const date = new Date(Date.UTC(year, month - 1, day));
    return year >= 1970 && year <= 9999 && date.getUTCMonth() === month - 1 && date.getUTCDate() === day
      ? date.toISOString().slice(0, 10)
      : [];
  });
  const [first, second] = unique(days);
  if (first !== undefined && second === undefined) return first;
  throw new UserError(
    `${what} "${text}" ${first === undefined ? "is no date" : `could be ${first} or ${second ?? ""}`}.`,
    "Write the date as YYYY-MM-DD.",
  );
}
