import { expect, test } from "vitest";
import { formatTime, parseTime } from "./times.ts";

const NOW = Date.parse("2031-03-31T12:00:00Z");

test.each([
  "2031-03-31T10:00:00Z",
  "2031-03-31t10:00:00.000z",
  "2031-03-31T12:00:00+02:00",
  "2031-03-31T12:00:00 02:00",
  "2031-03-31 05:00 -0500",
  "31.03.2031 10:00 UTC",
  "2h",
  "120 minutes ago",
])("%s is that moment", (text) => {
  expect(formatTime(parseTime(text, "It", NOW))).toBe("2031-03-31T10:00:00.000Z");
});

test("without a zone a time is local, and a day is its start", () => {
  expect(["2031-03-31 9:05", "March 31, 2031"].map((text) => parseTime(text, "It"))).toEqual([
    new Date(2031, 2, 31, 9, 5).getTime(),
    new Date(2031, 2, 31).getTime(),
  ]);
});

test.each(["last Tuesday", "10:00", "2031-03-31T25:00:00Z", "2031-03-31T10:00 CEST", "01/02/2031 10:00", ""])(
  "%j is refused",
  (text) => {
    expect(() => parseTime(text, "It")).toThrow(/^It "/);
  },
);
