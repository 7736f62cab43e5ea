import { expect, test } from "vitest";
import { ruleAllows } from "./rule.ts";
import { request, rule, urlRule } from "./testing/build.ts";

test.each([
  ["matching is case-sensitive", rule("GET", "core", "pods"), request("get", "core", "pods"), false],
  [
    "a resource does not include its subresources",
    rule("get", "core", "pods"),
    request("get", "core", "pods/log"),
    false,
  ],
  ["* includes subresources", rule("get", "core", "*"), request("get", "core", "pods/log"), true],
  ["*/scale is that subresource of anything", rule("get", "*", "*/scale"), request("get", "apps", "sets/scale"), true],
  ["pods/* is plain text", rule("get", "core", "pods/*"), request("get", "core", "pods/log"), false],
  ["a partial group wildcard is plain text", rule("get", "*.test", "pods"), request("get", "a.test", "pods"), false],
  [
    "a * among names is plain text",
    rule("get", "core", "pods", "*"),
    request("get", "core", "pods", { name: "a" }),
    false,
  ],
  ["a name limit refuses nameless requests", rule("list", "core", "pods", "a"), request("list", "core", "pods"), false],
  ['the name "" is that of nameless requests', rule("list", "core", "pods", ""), request("list", "core", "pods"), true],
  ["a URL matches by prefix before stars", urlRule("get", "/logs**"), { verb: "get", path: "/logs/a" }, true],
  ["a URL otherwise matches exactly", urlRule("get", "/logs"), { verb: "get", path: "/logs/a" }, false],
  ["a resource wildcard gives no URL", rule("*", "*", "*"), { verb: "get", path: "/logs" }, false],
])("%s", (_, given, asked, allowed) => {
  expect(ruleAllows(given, asked)).toBe(allowed);
});
