import { expect, test } from "vitest";
import { verdictOf } from "./decide.ts";
import { signedIn } from "./identity.ts";
import { realRequest } from "./real-request.ts";
import { binding, policyOf, request, role, rule, urlRule } from "./testing/build.ts";

const everything = role("all", [rule("*", "*", "*"), urlRule("*", "*")]);

test.each([
  [request("get", "core", "pods", { namespace: "east" }), "yes"],
  [request("get", "core", "pods", { namespace: "west" }), "no"],
  [request("list", "core", "pods"), "no"],
  [request("list", "core", "nodes", { namespace: "east" }), "no"],
  [request("get", "core", "namespaces", { name: "east" }), "yes"],
  [request("get", "core", "namespaces", { name: "west", namespace: "east" }), "no"],
  [{ verb: "get", path: "/metrics" }, "no"],
])("a RoleBinding reaches its own namespace alone: %j", (asked, verdict) => {
  const policy = policyOf([everything, binding("east/b", "all", "ann")]);
  expect(verdictOf(policy, signedIn("ann"), asked.path ? asked : realRequest(policy.catalog, asked))).toBe(verdict);
});

test.each([
  ["system:serviceaccount:east:app", ["system:serviceaccounts", "system:serviceaccounts:east", "system:authenticated"]],
  ["system:anonymous", ["system:unauthenticated"]],
  ["ann", ["system:authenticated"]],
])("%s signs in with the groups that the API server adds", (user, groups) => {
  expect(signedIn(user).groups).toEqual(groups);
});

test("system:masters needs no binding", () => {
  expect(verdictOf(policyOf([]), signedIn("ann", ["system:masters"]), request("get", "core", "pods"))).toBe("yes");
});

test("what an unread list could allow is unknown, not refused", () => {
  const policy = policyOf([], {
    gaps: [{ type: "list", resource: "rolebindings", group: "", readIn: ["east"], reason: "" }],
  });
  const verdictIn = (namespace) => verdictOf(policy, signedIn("ann"), request("get", "core", "pods", { namespace }));
  expect([verdictIn("east"), verdictIn("west")]).toEqual(["no", "unknown"]);
});
