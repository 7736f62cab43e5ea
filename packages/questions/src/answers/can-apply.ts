import { namesNothing } from "@rolegraph/audit";
import { dropsInput, objectsToYaml } from "@rolegraph/manifests";
import {
  append,
  generateRoles,
  keyOf,
  PendingWrites,
  subjectOfIdentity,
  unique,
  UserError,
  writeVerdicts,
  type Change,
  type Identity,
  type Policy,
  type PolicyRule,
  type Verdict,
} from "@rolegraph/rbac";
import type { Comparison } from "@rolegraph/sources";
import { identityFrom, identityParams } from "../params/common.ts";
import { question, RBAC_LISTS, requireComparison } from "../question.ts";

/** The policy that the change is written to, and the change. */
export function proposedIn(comparison: Comparison | undefined): [Policy, Change] {
  const { before, change } = requireComparison(comparison);
  if (change) return [before.policy, change];
  throw new UserError(
    "Two whole states are being compared, so there is nothing to apply.",
    "Propose manifests to apply instead.",
  );
}

function grantFor(policy: Policy, identity: Identity, change: Change): string | undefined {
  const needs = new Map<string | undefined, PolicyRule[]>();
  for (const judged of writeVerdicts(new PendingWrites(policy), identity, change, true)) {
    for (const rule of judged.needs) append(needs, judged.namespace, rule);
  }
  return needs.size > 0
    ? objectsToYaml(generateRoles(policy, subjectOfIdentity(identity), needs, "installer"))
    : undefined;
}

export const canApply = question({
  summary: "The API server's verdict on each object of the proposed change, if this subject writes it.",
  params: identityParams,
  cost: "quick",
  dependsOn: { lists: [...RBAC_LISTS, "namespaces"] },
  answer(t) {
    const item = t.object({
      ...{
        ...t.ref.shape,
        outcome: t.outcome,
        verdict: t.verdict,
        allowed: t.boolean,
        reasons: t.texts,
        missing: t.rules,
      },
      /** The resources among `missing` that do not exist. Dropping them loses nothing. */
      namesNothing: t.texts,
      /** The role's YAML without what the writer does not hold. */
      trimmed: t.maybeText,
    });
    // `grant` is the YAML of roles and bindings that would let the writer apply the whole change.
    return t.object({ verdict: t.verdict, allowed: t.boolean, items: t.list(item), grant: t.maybeText });
  },
  handler(state, params, comparison) {
    const [policy, change] = proposedIn(comparison);
    const identity = identityFrom(params);
    const roles = new Map(change.snapshot.roles.map((role) => [keyOf(role), role]));
    const judged = [...writeVerdicts(new PendingWrites(policy), identity, change)].map(
      ({ needs, trimmed, ...rest }) => {
        const role = roles.get(keyOf(rest));
        return {
          ...rest,
          allowed: rest.verdict === "yes",
          namesNothing: unique(rest.missing.flatMap((rule) => namesNothing(state.policy, rule))),
          trimmed: role && trimmed && objectsToYaml([{ ...role, rules: trimmed }]),
        };
      },
    );
    const refused = { outcome: "refused", verdict: "no", allowed: false, missing: [], namesNothing: [] } as const;
    const invalid = change.snapshot.problems
      .filter(dropsInput)
      .flatMap(({ object, message }) =>
        object?.kind.includes("Role") ? { ...object, ...refused, reasons: [message] } : [],
      );
    const items = [...judged, ...invalid];
    const unread: Verdict = change.snapshot.problems.some(dropsInput) ? "unknown" : "yes";
    const verdict = (["no", "unknown"] as const).find((each) => items.some((item) => item.verdict === each)) ?? unread;
    return {
      verdict,
      allowed: verdict === "yes",
      items,
      grant: verdict === "yes" ? undefined : grantFor(policy, identity, change),
    };
  },
});
