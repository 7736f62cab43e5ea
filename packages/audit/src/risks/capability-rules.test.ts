import { expect, test } from "vitest";
import { overDefaults } from "../testing/audit.ts";
import { CAPABILITY_RULES } from "./capability-rules.ts";
import { ALIKE_REQUESTS } from "./permission.ts";
import { ScopedPermissions } from "./scoped-permissions.ts";

test.each(CAPABILITY_RULES)("$name declares every permission that it asks about", (riskRule) => {
  const asked = [];
  const policy = overDefaults([]);
  // Each permission in turn is withheld, which leads the rule down its other branches.
  for (let withheld = 0; withheld < 6; withheld++) {
    let calls = 0;
    const held = (wanted) => (asked.push(wanted), ++calls === withheld ? undefined : { matches: [] });
    riskRule.steps(Object.assign(new ScopedPermissions(policy, [], undefined), { held, heldForNames: held }));
  }
  expect(asked.flat().filter((request) => !riskRule.permissions.includes(request))).toEqual([]);
  // Roles are sorted into classes by these lists, so a permission must hold each whole or not at all.
  const isWhole = (wanted) =>
    wanted.every((request) => ALIKE_REQUESTS.get(request)?.every((each) => wanted.includes(each)));
  expect(asked.filter((wanted) => !isWhole(wanted))).toEqual([]);
});
