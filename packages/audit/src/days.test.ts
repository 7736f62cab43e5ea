import { expect, test } from "vitest";
import { parseDay } from "./days.ts";

test.each([
  "2031-03-31",
  "2031/3/31",
  "20310331",
  "31.03.2031",
  "31/03/2031",
  "03/31/2031",
  "31 Mar 2031",
  "March 31, 2031",
  " 2031-03-31T12:00:00Z",
])("%s is a day", (text) => {
  expect(parseDay(text, "It")).toBe("2031-03-31");
});

test.each([
  ["01/02/2031", "could be 2031-02-01 or 2031-01-02"],
  ["2031-02-30", "is no date"],
  ["31.03.31", "is no date"],
  ["soon", "is no date"],
])("%s %s", (text, fault) => {
  expect(() => parseDay(text, "It")).toThrow(fault);
});
