import { expect, test } from "vitest";
import { keyOf } from "./refs.ts";
import { subjectTyped } from "./typed-subject.ts";

const KNOWN = [
  { kind: "Group", name: "oidc:shop-team" },
  { kind: "Group", name: "org/team" },
  { kind: "ServiceAccount", name: "ci", namespace: "shop" },
  { kind: "Group", name: "ops" },
  { kind: "User", name: "ops" },
];

test.each([
  ["oidc:shop-team", "Group//oidc:shop-team"],
  ["group/any", "Group//any"],
  ["org/team", "Group//org/team"],
  ["shop/ci", "ServiceAccount/shop/ci"],
  ["ci", "ServiceAccount/shop/ci"],
  ["lab/job", "ServiceAccount/lab/job"],
  ["sa/lab/job", "ServiceAccount/lab/job"],
  ["User/system:serviceaccount:lab:job", "ServiceAccount/lab/job"],
  ["ann@example.test", "User//ann@example.test"],
])("%s is %s", (text, key) => expect(keyOf(subjectTyped(text, KNOWN))).toBe(key));

test("a name of two subjects is refused with both", () => {
  expect(() => subjectTyped("ops", KNOWN)).toThrow("name of 2 subjects");
});
