/** Moments and spans of time as people type them. */
import { UserError } from "@rolegraph/rbac";
import { parseDay } from "./days.ts";

const UNITS = new Map(Object.entries({ s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 }));

function spanOf(text: string): number | undefined {
  const [, amount, unit = ""] =
    /^(\d{1,6}) ?(s|sec|seconds?|m|min|minutes?|h|hours?|d|days?|w|weeks?)$/i.exec(text.trim()) ?? [];
  return amount === undefined ? undefined : Number(amount) * (UNITS.get(unit.charAt(0).toLowerCase()) ?? 0);
}

/** In milliseconds. Throws a UserError that starts with `what`. */
export function parseSpan(text: string, what: string): number {
  const span = spanOf(text);
  if (span) return span;
  throw new UserError(`${what} "${text}" is no span of time.`, "Give a number and a unit, such as 90d, 12h or 4w.");
}

/** Milliseconds since 1970. A time without a zone is local, and a day alone is its start. Throws a UserError that starts with `what`. */
export function parseTime(text: string, what: string, now = Date.now()): number {
  const typed = text.trim();
  const ago = /^now$/i.test(typed)
    ? 0
    : /^yesterday$/i.test(typed)
      ? UNITS.get("d")
      : spanOf(typed.replace(/^-| ago$/i, ""));
  if (ago !== undefined) return now - ago;
  // In a query string, the plus of an offset may have become a space.
  const [, day = typed, hour = "0", rest = ":00", zone = ""] =
    /^(.*?),?[T ]+(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)(Z| ?UTC| ?[ +-]\d\d:?\d\d)?$/i.exec(typed) ?? [];
  const offset = /z|utc/i.test(zone)
    ? "Z"
    : zone.replace(/^ ?([ +-])(\d\d):?/, (_, sign: string, hours: string) => `${sign === "-" ? "-" : "+"}${hours}:`);
  const time =
    /^\d{4}\W\d|\d{4}$/.test(day) && !day.includes(":")
      ? Date.parse(`${parseDay(day, what)}T${hour.padStart(2, "0")}${rest}${offset}`)
      : NaN;
  if (!Number.isNaN(time)) return time;
  throw new UserError(
    `${what} "${text}" is no time.`,
    "Write it as 2030-03-31T14:05:00Z, as 2030-03-31 14:05 in local time, or as 2h for two hours ago.",
  );
}

/** RFC 3339, in UTC. */
export function formatTime(time: number): string {
  return new Date(time).toISOString();
}
