import { formatSpareVerbs, namesNothing, spareVerbs } from "@rolegraph/audit";
import { dropsInput, objectsToYaml } from "@rolegraph/manifests";
import {
  append,
  type Change,
  type Gap,
  generateRoles,
  type Identity,
  joinWords,
  keyOf,
  PendingWrites,
  type Policy,
  type PolicyRule,
  type Role,
  stepsOf,
  subjectOfIdentity,
  unique,
  UserError,
  type Verdict,
  writeVerdicts,
} from "@rolegraph/rbac";
import { type Comparison, inputGaps } from "@rolegraph/sources";
import { identityFrom, identityParams } from "../params/common.ts";
import { type Call, question, RBAC_LISTS, requireComparison } from "../question.ts";
import { isKnownNamespace } from "../unknown-namespaces.ts";
import { affectsChange } from "../unread.ts";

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

/** Without the list of namespaces, one in which no object was read may not exist. */
export function affectsWrites(gap: Gap, call: Call): boolean {
  if (gap.resource !== "namespaces") return affectsChange(gap, call);
  const [policy, change] = proposedIn(call.comparison);
  return stepsOf(change).some(({ ref }) => ref.namespace !== undefined && !isKnownNamespace(policy, ref.namespace));
}

/** A yes rests on permissions that were read, so it stands whatever else the writer holds. */
function affectsVerdicts(
  gap: Gap,
  call: Call,
  { items }: { items: readonly { verdict: Verdict; partial: boolean }[] },
): boolean {
  return (
    affectsWrites(gap, call) &&
    (gap.resource === "namespaces" || items.some(({ verdict, partial }) => partial || verdict === "unknown"))
  );
}

/** What the verdicts do not cover. */
export function notesOnChange(change: Change): string[] {
  const { otherKinds = [], snapshot } = change;
  if (stepsOf(change).length === 0 && !snapshot.problems.some(dropsInput))
    return ["The change has no role or binding, so nothing was judged."];
  return otherKinds.length > 0
    ? [`Only roles and bindings are judged, and the change also has: ${joinWords(otherKinds, 5)}.`]
    : [];
}

function trimmedYaml(change: Change, role: Role, rules: readonly PolicyRule[]): string {
  const annotations = change.annotations?.get(keyOf(role));
  const isWithheld = change.annotations?.has(keyOf(role)) && !annotations;
  return `${isWithheld ? "# A link carries no annotations. Copy them from the original role.\n" : ""}${objectsToYaml([{ ...role, annotations, rules }])}`;
}

export const canApply = question({
  summary: "The API server's verdict on each object of the proposed change, if this subject writes it.",
  params: identityParams,
  cost: "quick",
  dependsOn: { lists: [...RBAC_LISTS, "namespaces"], isAffectedBy: affectsVerdicts },
  answer(t) {
    const item = t.object({
      ...{
        ...t.ref.shape,
        outcome: t.outcome,
        verdict: t.verdict,
        allowed: t.boolean,
        partial: t.boolean,
        reasons: t.texts,
        missing: t.rules,
      },
      /** The resources among `missing` that do not exist. Dropping them loses nothing. */
      namesNothing: t.texts,
      /** The verbs among `missing` that their resource does not have, a sentence for each resource. They can go too. */
      spareVerbs: t.texts,
      /** The role's YAML without what the writer does not hold. */
      trimmed: t.maybeText,
    });
    // `grant` is the YAML of roles and bindings that would let the writer apply the whole change.
    return t.object({
      verdict: t.verdict,
      allowed: t.boolean,
      items: t.list(item),
      grant: t.maybeText,
      notes: t.texts,
    });
  },
  handler(state, params, comparison) {
    const [policy, change] = proposedIn(comparison);
    const identity = identityFrom(policy, params);
    const isInputUnread = inputGaps(requireComparison(comparison).before).length > 0;
    const roles = new Map(change.snapshot.roles.map((role) => [keyOf(role), role]));
    const judged = [...writeVerdicts(new PendingWrites(policy), identity, change)].map(
      ({ needs, trimmed, ...rest }) => {
        const role = roles.get(keyOf(rest));
        // Only the change's own rules can go, and not those of a role that it binds.
        const own = role ? rest.missing : [];
        return {
          ...rest,
          // Text that could not be read may hold a binding that gives the writer more.
          verdict: rest.verdict === "no" && rest.missing.length > 0 && isInputUnread ? "unknown" : rest.verdict,
          allowed: rest.verdict === "yes",
          namesNothing: unique(own.flatMap((rule) => namesNothing(state.policy, rule))),
          spareVerbs: unique(own.flatMap((rule) => spareVerbs(state.policy, rule)).map(formatSpareVerbs)),
          trimmed: role && trimmed && trimmedYaml(change, role, trimmed),
        };
      },
    );
    const refused = {
      outcome: "refused",
      verdict: "no",
      allowed: false,
      partial: false,
      missing: [],
      namesNothing: [],
      spareVerbs: [],
    } as const;
    const invalid = change.snapshot.problems
      .filter(dropsInput)
      .flatMap(({ object, message }) =>
        object?.kind.includes("Role") ? { ...object, ...refused, reasons: [message] } : [],
      );
    const items = [...judged, ...invalid];
    const unread: Verdict =
      items.length === 0 || change.snapshot.problems.some(dropsInput) || inputGaps(state).length > 0
        ? "unknown"
        : "yes";
    const verdict = (["no", "unknown"] as const).find((each) => items.some((item) => item.verdict === each)) ?? unread;
    return {
      verdict,
      allowed: verdict === "yes",
      items,
      notes: notesOnChange(change),
      grant: verdict === "yes" ? undefined : grantFor(policy, identity, change),
    };
  },
});
