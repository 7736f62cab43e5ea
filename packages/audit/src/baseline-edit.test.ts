import { expect, test } from "vitest";
import { editBaseline } from "./baseline-edit.ts";
import { formatBaseline, parseBaseline } from "./baseline.ts";

const [a, b] = ["a", "b"].map((id) => ({ id, severity: "error", reason: "old" }));
const escalations = [{ id: "a", steps: 1 }];
const accepting = { accept: [{ id: "a", severity: "error" }], acceptance: { reason: "new" } };

test.each([
  [{ remove: ["a"] }, [b]],
  [{ ...accepting, renew: ["a"] }, [{ ...a, reason: "new" }, b]],
  [accepting, [a, b]],
  [{ ...accepting, dropsOthers: true }, [a]],
  [{ accept: [{ id: "a", severity: "note" }], dropsOthers: true, isPartial: true }, [a, b]],
])("the edit %j changes its own section alone", (edit, risks) => {
  const text = editBaseline(formatBaseline({ risks: [a, b], escalations }), { risks: edit });
  expect(parseBaseline(text)).toEqual({ risks, escalations });
});

const given = { reason: "new", owner: "bob", expires: "2999-01-01" };
const old = { reason: "old", owner: "ann" };

test.each([
  ["keeps all that it had", { ...old, expires: "2998-01-01" }, { ...old, expires: "2998-01-01" }],
  ["stays accepted for good", old, old],
  ["keeps its reason and owner when it got worse", { ...old, severity: "note" }, old],
  [
    "takes only the new expiry when it had expired",
    { ...old, expires: "2001-01-01" },
    { ...old, expires: given.expires },
  ],
  ["takes what is given when it had nothing", {}, given],
])("accepted among many, an entry %s", (_, then, now) => {
  const entry = { id: "a", severity: "error" };
  const before = formatBaseline({ risks: [{ ...entry, ...then }], escalations: [] });
  const text = editBaseline(before, { risks: { accept: [entry], acceptance: given } });
  expect(parseBaseline(text).risks).toEqual([{ ...entry, ...now }]);
});

test.each(["reason", "owner"])("a %s of spaces is refused", (field) => {
  const risks = { ...accepting, acceptance: { [field]: "  " } };
  expect(() => editBaseline(undefined, { risks })).toThrow(`The ${field} is blank.`);
});
