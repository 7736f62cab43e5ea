import { expect, test } from "vitest";
import { editBaseline } from "./baseline-edit.ts";
import { formatBaseline, parseBaseline } from "./baseline.ts";

const [a, b] = ["a", "b"].map((id) => ({ id, severity: "error", reason: "old" }));
const escalations = [{ id: "a", steps: 1 }];
const accepting = { accept: [{ id: "a", severity: "error" }], acceptance: { reason: "new" } };

test.each([
  [{ remove: ["a"] }, [b]],
  [accepting, [{ ...a, reason: "new" }, b]],
  [{ ...accepting, keepsReasons: true }, [a, b]],
  [{ ...accepting, keepsReasons: true, dropsOthers: true }, [a]],
])("the edit %j changes its own section alone", (edit, risks) => {
  const text = editBaseline(formatBaseline({ risks: [a, b], escalations }), { risks: edit });
  expect(parseBaseline(text)).toEqual({ risks, escalations });
});
