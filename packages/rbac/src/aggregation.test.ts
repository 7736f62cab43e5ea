import { expect, test } from "vitest";
import { aggregated, policyOf, role, rule } from "./testing/build.ts";

const [pods, secrets] = [rule("get", "core", "pods"), rule("get", "core", "secrets")];
const rulesOf = (policy, name) => policy.rulesOf(policy.role(name)).map((each) => each.rule);
const feeder = (name, rules, labels = { to: "top" }) => role(name, rules, { labels });

test("feeders come by name, and a rule that two give stands once with both origins", () => {
  const policy = policyOf([aggregated("top", { to: "top" }), feeder("b", [pods, secrets]), feeder("a", [secrets])]);
  expect(rulesOf(policy, "top")).toEqual([secrets, pods]);
  expect(policy.rulesOf(policy.role("top"))[0].origins.map((each) => each.role.name)).toEqual(["a", "b"]);
});

test("own rules last until a feeder gives a rule", () => {
  const top = aggregated("top", { to: "top" }, { rules: [pods] });
  expect(rulesOf(policyOf([top, feeder("empty", [])]), "top")).toEqual([pods]);
  expect(rulesOf(policyOf([top, feeder("a", [secrets])]), "top")).toEqual([secrets]);
});

test("on a live cluster the stored rules decide, and in an export they count beside the feeders", () => {
  const withStored = (stored) => [aggregated("top", { to: "top" }, { rules: [pods], stored }), feeder("a", [secrets])];
  expect(rulesOf(policyOf(withStored("live")), "top")).toEqual([pods]);
  expect(rulesOf(policyOf(withStored("exported")), "top")).toEqual([secrets, pods]);
});

test("a Role never feeds", () => {
  expect(rulesOf(policyOf([aggregated("top", { to: "top" }), feeder("east/a", [pods])]), "top")).toEqual([]);
});

test("members of a cycle share all rules", () => {
  const ring = (name, other) => aggregated(name, { to: name }, { labels: { to: other } });
  const policy = policyOf([ring("a", "b"), ring("b", "a"), feeder("seed", [pods], { to: "a" })]);
  expect([rulesOf(policy, "a"), rulesOf(policy, "b")]).toEqual([[pods], [pods]]);
});

test("a chain may be a thousand levels deep", () => {
  const levels = Array.from({ length: 1000 }, (_, at) =>
    aggregated(`l${at}`, { to: `l${at}` }, { labels: { to: `l${at - 1}` } }),
  );
  const policy = policyOf([...levels, feeder("seed", [pods], { to: "l999" })]);
  expect(policy.chains(policy.role("l0"), policy.role("seed")).chains.map((chain) => chain.length)).toEqual([1000]);
});

test("of exponentially many chains the shortest are listed, and it is said that there are more", () => {
  const all = Array.from({ length: 40 }, (_, at) => aggregated(`m${at}`, { to: "top" }, { labels: { to: "top" } }));
  const policy = policyOf([...all, feeder("seed", [pods])]);
  const { chains, more } = policy.chains(policy.role("m0"), policy.role("seed"));
  expect([chains[0], more]).toEqual([["seed"], true]);
});
