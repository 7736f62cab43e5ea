import { joinResource, bindingsFor } from "@rolegraph/rbac";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SEED } from "../../../../e2e/support/seed.ts";
import { binding, role, rule } from "../../../rbac/src/testing/build.ts";
import { capabilitiesOf } from "../risks/capability-index.ts";
import { CAPABILITY_RULES } from "../risks/capability-rules.ts";
import { gainsOf } from "../risks/combined-capabilities.ts";
import { overDefaults } from "../testing/audit.ts";
import { complementEachOther } from "./complement.ts";

test.each(CAPABILITY_RULES.filter(({ half }) => half && !half.usesAnyRole))(
  "identities that do not complement each other gain no step of $name together",
  (riskRule) => {
    const rules = fc.array(
      fc
        .tuple(fc.constantFrom(...riskRule.permissions), fc.constantFrom(undefined, undefined, "view", "edit"))
        .map(([request, name]) => rule(request.verb, request.group || "core", joinResource(request), name)),
      { minLength: 1, maxLength: 4 },
    );
    const holder = fc.tuple(rules, fc.constantFrom("", "shop/"));
    let spared = 0;
    for (const holders of fc.sample(fc.tuple(holder, holder), { seed: SEED, numRuns: 40 })) {
      const policy = overDefaults(
        holders.flatMap(([own, scope], at) => [role(`r${at}`, own), binding(`${scope}b${at}`, `r${at}`, `u${at}`)]),
      );
      const [one, other] = ["u0", "u1"].map((user) => bindingsFor(policy, { user, groups: [] }, "shop"));
      if (complementEachOther(policy, riskRule, one, other)) continue;
      const gains = (held) =>
        [
          ...capabilitiesOf(policy).inScope(held, "shop"),
          ...capabilitiesOf(policy).inScope(
            held.filter((each) => each.binding.namespace === undefined),
            undefined,
          ),
        ]
          .filter((each) => each.riskRule === riskRule)
          .flatMap(gainsOf);
      expect([...gains(one), ...gains(other)]).toEqual(expect.arrayContaining(gains([...one, ...other])));
      spared++;
    }
    expect(spared).toBeGreaterThan(0);
    expect(spared).toBeLessThan(40);
  },
);
