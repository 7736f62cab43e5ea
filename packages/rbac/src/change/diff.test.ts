import fc from "fast-check";
import { expect, test } from "vitest";
import { uncovered } from "../covers.ts";
import { verdictOf } from "../decide.ts";
import { identityOf } from "../identity.ts";
import { realRequest } from "../real-request.ts";
import { isUrlRequest, ruleAllows } from "../rule.ts";
import * as any from "../testing/arbitraries.ts";
import { binding, policyOf, role, rule } from "../testing/build.ts";
import { diffPolicies } from "./diff.ts";

const gains = (before, after) =>
  diffPolicies(policyOf(before), policyOf(after)).subjects.map(({ subject, namespace, gained, lost }) => [
    subject.name,
    namespace,
    gained.rules,
    lost.rules,
  ]);
const given = (...rules) => [role("r", rules), binding("east/b", "r", "ann")];

test("a rule rewritten to the same meaning is no change", () => {
  const [before, after] = [
    given(rule("get list", "core", "pods")),
    given(rule("list", "core", "pods"), rule("get", "core", "pods")),
  ];
  expect(diffPolicies(policyOf(before), policyOf(after))).toEqual({ roles: [], subjects: [] });
});

test("access that a subject has another way is no gain", () => {
  const everyone = [role("all", [rule("get", "core", "pods")]), binding("all", "all", "Group system:authenticated")];
  expect(gains(everyone, [...everyone, ...given(rule("get list", "core", "pods"))])).toEqual([
    ["ann", "east", [rule("list", "core", "pods")], []],
  ]);
});

test("wildcards are compared as wildcards", () => {
  expect(gains(given(rule("get", "core", "pods")), given(rule("*", "core", "pods")))).toEqual([
    ["ann", "east", [rule("*", "core", "pods")], []],
  ]);
});

test("a RoleBinding gains nothing on cluster-scoped resources", () => {
  expect(gains([], given(rule("get", "core", "nodes")))).toEqual([]);
});

test("every request that becomes allowed is among the gains of the subject or one of its groups", () => {
  fc.assert(
    fc.property(
      any.objects(),
      any.objects(),
      any.subjects,
      fc.array(any.requests, { minLength: 40, maxLength: 40 }),
      (old, next, subject, requests) => {
        const [before, after, identity] = [policyOf(old), policyOf(next), identityOf(subject)];
        const own = diffPolicies(before, after).subjects.filter((each) =>
          each.subject.kind === "Group"
            ? identity.groups.includes(each.subject.name)
            : identityOf(each.subject).user === identity.user,
        );
        for (const request of requests.map((each) => (isUrlRequest(each) ? each : realRequest(after.catalog, each)))) {
          if (verdictOf(before, identity, request) === "yes") continue;
          const listed = own.some(
            ({ namespace, gained }) =>
              (namespace ?? request.namespace) === request.namespace &&
              gained.rules.some((each) => ruleAllows(each, request)),
          );
          expect(listed).toBe(verdictOf(after, identity, request) === "yes");
        }
      },
    ),
  );
});

test("a rule of a million combinations is checked without spelling them out", () => {
  const many = (prefix) => Array.from({ length: 100 }, (_, index) => prefix + index).join(" ");
  const wanted = rule("get list", many("g"), many("r"), many("n"));
  expect(uncovered([wanted], [rule("get", "*", "*")])).toEqual([{ ...wanted, verbs: ["list"] }]);
});
