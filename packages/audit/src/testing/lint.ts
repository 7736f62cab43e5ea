import { applyFix, readManifests } from "@rolegraph/manifests";
import { overlay, Policy } from "@rolegraph/rbac";
import { expect, test } from "vitest";
import { lint } from "../findings/lint.ts";
import { DEFAULTS } from "./audit.ts";

export function findingsIn(text, rule?, extra = {}) {
  const { objects } = readManifests([{ name: "test.yaml", text }]);
  const policy = new Policy(overlay(DEFAULTS, { ...objects, ...extra }), undefined, DEFAULTS);
  return lint(policy).filter((finding) => !rule || finding.rule === rule.name);
}

/** Runs a rule's documented examples and its fix, and then `cases`: a law, manifests, and the severities found. */
export function testRule(rule, { finds, fixes }, cases = []) {
  test("the bad example is found", () =>
    expect(
      findingsIn(rule.bad, rule)
        .map(({ severity, object }) => `${severity} on ${object.name}`)
        .join(", "),
    ).toBe(finds));
  test("the good example is not", () => expect(findingsIn(rule.good, rule)).toEqual([]));
  test(fixes ? "the fix mends the bad example and adds no warning" : "it offers no fix", () => {
    const { fix } = findingsIn(rule.bad, rule)[0];
    if (!fixes) return expect(fix).toBeUndefined();
    const serious = (text) =>
      findingsIn(text)
        .filter((each) => each.severity !== "note" || each.rule === rule.name)
        .map((each) => each.rule);
    expect(serious(applyFix(rule.bad, fix))).toEqual(serious(rule.good));
  });
  for (const [law, text, severities, extra] of cases) {
    test(law, () => expect(findingsIn(text, rule, extra).map(({ severity }) => severity)).toEqual(severities));
  }
}
