import { expect, test } from "vitest";
import { denialHints } from "./denial-hints.ts";
import { signedIn } from "./identity.ts";
import { aggregated, binding, policyOf, request, role, rule } from "./testing/build.ts";

const right = rule("get", "apps", "deployments/scale");
const bound = (given) => [role("r", [given]), binding("east/b", "r", "east/app")];

test.each([
  ["namespace", [role("r", [right]), binding("west/b", "r", "east/app")]],
  ["subject", [role("r", [right]), binding("east/b", "r", "west/app")]],
  ["missing-role", [binding("east/b", "r", "east/app")]],
  [
    "feeder",
    [
      aggregated("r", { feeds: "true" }),
      role("f", [right], { labels: { feeds: "True" } }),
      binding("b", "r", "east/app"),
    ],
  ],
  ["name", bound(rule("get", "apps", "deployments/scale", "other"))],
  ["group", bound(rule("get", "core", "deployments/scale"))],
  ["subresource", bound(rule("get", "apps", "deployments"))],
  ["verb", bound(rule("update", "apps", "deployments/scale"))],
  [undefined, bound(rule("get", "core", "pods"))],
])("the nearest miss is: %s", (cause, objects) => {
  const asked = request("get", "apps", "deployments/scale", { namespace: "east", name: "web" });
  const misses = denialHints(policyOf(objects), signedIn("system:serviceaccount:east:app"), asked);
  expect(misses.map((miss) => miss.cause)).toEqual(cause ? [cause] : []);
});
