/** A quick test that spares most pairs of identities a search for the steps that they can take together. */
import { memoize, type Policy, type Role, type SubjectBinding } from "@rolegraph/rbac";
import type { RiskRule } from "../risks/risk-rule.ts";
import { ScopedPermissions } from "../risks/scoped-permissions.ts";

/** A bit for each of a rule's requests. */
interface Held {
  readonly forSomeName: number;
  readonly forEveryName: number;
}

const BITS = 32;
const requestsOf = memoize(({ permissions }: RiskRule) => permissions.map((request) => [request]));

function heldThrough(policy: Policy, rule: RiskRule, subjectBinding: SubjectBinding): Held {
  const scope = new ScopedPermissions(policy, [subjectBinding], subjectBinding.binding.namespace);
  let [forSomeName, forEveryName] = [0, 0];
  for (const [bit, request] of requestsOf(rule).entries()) {
    const held = scope.held(request);
    if (held) forSomeName |= 1 << bit;
    if (held && !held.names) forEveryName |= 1 << bit;
  }
  return { forSomeName, forEveryName };
}

const knownIn = memoize((_: Policy) =>
  memoize((_rule: RiskRule) => ({ local: new Map<Role, Held>(), everywhere: new Map<Role, Held>() })),
);

function heldBy(policy: Policy, rule: RiskRule, subjectBindings: readonly SubjectBinding[]): Held {
  const { local, everywhere } = knownIn(policy.withoutBindings)(rule);
  let [forSomeName, forEveryName] = [0, 0];
  for (const each of subjectBindings) {
    if (!each.role) continue;
    const known = each.binding.namespace === undefined ? everywhere : local;
    let held = known.get(each.role);
    if (!held) known.set(each.role, (held = heldThrough(policy, rule, each)));
    forSomeName |= held.forSomeName;
    forEveryName |= held.forEveryName;
  }
  return { forSomeName, forEveryName };
}

/** False only if one side has all that the other has of the rule's permissions, so that joining them gives no new step. */
export function complementEachOther(
  policy: Policy,
  rule: RiskRule,
  one: readonly SubjectBinding[],
  other: readonly SubjectBinding[],
): boolean {
  if (rule.half?.usesAnyRole || rule.permissions.length > BITS) return true;
  const [a, b] = [heldBy(policy, rule, one), heldBy(policy, rule, other)];
  return (a.forSomeName & ~b.forEveryName) !== 0 && (b.forSomeName & ~a.forEveryName) !== 0;
}
