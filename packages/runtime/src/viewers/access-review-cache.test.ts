import { expect, test } from "vitest";
import { accessReviewRequestOf, AccessReviewCache } from "./access-review-cache.ts";

const REQUEST = { verb: "list", group: "", resource: "pods" };

function authorizer() {
  const world = { now: 0, outcome: "allowed", asked: 0 };
  const cache = new AccessReviewCache(
    () => (world.asked++, Promise.resolve(world.outcome)),
    () => world.now,
  );
  return [
    world,
    (now, expected, isEmpty?) => (
      (world.now = now),
      cache.outcomeOf({ ...accessReviewRequestOf(REQUEST, expected), isEmpty })
    ),
  ];
}

test.each([true, false, undefined].flatMap((expected) => [100, 2500, 4900, 8999].map((step) => [expected, step])))(
  "a right that is revoked unannounced ends within ten seconds (RBAC says %s, asked every %i ms)",
  async (expected, step) => {
    const [world, at] = authorizer();
    await at(0, expected);
    await at(1500, expected);
    world.outcome = "denied";
    for (let now = 1500; now < 11_499; now += step) await at(now, expected);
    expect(await at(11_499, expected)).toBe("denied");
  },
);

test("an outcome is used again, until RBAC changes its own verdict", async () => {
  const [world, at] = authorizer();
  await Promise.all([at(0, true), at(10, true), at(3000, true)]);
  expect(world.asked).toBe(1);
  world.outcome = "denied";
  expect(await at(3001, false)).toBe("denied");
});

test("an API server that lags behind RBAC is asked again a second later", async () => {
  const [world, at] = authorizer();
  world.outcome = "denied";
  await at(0, false);
  expect(await at(100, true)).toBe("denied");
  world.outcome = "allowed";
  expect(await at(1100, true)).toBe("allowed");
});

test("a renewal that fails ends the right", async () => {
  const [world, at] = authorizer();
  await at(0, true);
  world.outcome = "failed";
  await at(6000, true);
  await new Promise(setImmediate);
  expect(await at(6001, true)).toBe("failed");
});

test("the right to an empty list lasts, and is reviewed again before the first object shows", async () => {
  const [world, at] = authorizer();
  await at(0, true, true);
  world.outcome = "denied";
  expect([await at(20_000, true, true), world.asked]).toEqual(["allowed", 1]);
  expect(await at(20_001, true, false)).toBe("denied");
});
