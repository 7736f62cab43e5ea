import { accessInWords, DRIFT_STATES, driftOf, type RawDrift } from "@rolegraph/audit";
import { dropsInput } from "@rolegraph/manifests";
import {
  count,
  formatRef,
  isRole,
  joinWords,
  type ObjectRef,
  RBAC_GROUP,
  type RbacObject,
  refOf,
  UserError,
} from "@rolegraph/rbac";
import type { Comparison } from "@rolegraph/sources";
import * as z from "zod/mini";
import { checkNames } from "../lookup.ts";
import { pageOf, remembering } from "../page.ts";
import { filtering, oneOf, optional, repeated } from "../params/common.ts";
import { namespaceFilter, namespacePatterns } from "../params/namespace.ts";
import { question, RBAC_LISTS, requireComparison } from "../question.ts";
import { matcher } from "../text-filter.ts";
import { GATE_VERDICTS, worstVerdict } from "../verdict.ts";

const found = remembering((comparison: Comparison, namespace: string | undefined) => {
  if (!comparison.change)
    throw new UserError(
      "Drift compares manifests with a cluster, and these are two whole states.",
      "Give the repository's manifests as the change.",
    );
  return driftOf(comparison.before.policy, comparison.change.snapshot, namespaceFilter(namespace));
});

function sentenceOfDrift(
  counts: Record<"changed" | "missing" | "unmanaged" | "inSync" | "unknown", number>,
  isWhole: boolean,
): string {
  const { changed, missing, unmanaged, inSync, unknown } = counts;
  const parts = [
    changed > 0 && `${changed} changed`,
    missing > 0 && `${missing} missing`,
    unknown > 0 && `${unknown} unknown`,
    `${inSync} as declared`,
  ].filter((part) => part !== false);
  const rest =
    unmanaged > 0
      ? ` ${isWhole ? "" : "At least "}${count(unmanaged, "more is", "more are")} in the cluster and not declared.`
      : "";
  return `Of ${count(changed + missing + inSync + unknown, "declared object")}: ${joinWords(parts)}.${rest}`;
}

export const drift = question({
  summary:
    "How the cluster's roles and bindings differ from those of the proposed change, taken as a repository's. The riskiest first. `namespace` takes patterns.",
  params: { namespace: optional },
  refinements: { state: z.optional(oneOf(DRIFT_STATES)), failOn: repeated, ...filtering },
  meanings: {
    state: "Keeps the objects in this state.",
    failOn: "What makes the verdict fail: changed and missing by default, unmanaged for all three, or never.",
  },
  cost: "slow",
  dependsOn: { lists: RBAC_LISTS, namespacePatterns },
  answer(t) {
    const item = t.object({
      ...t.ref.shape,
      state: t.oneOf(DRIFT_STATES),
      /** The worst that the cluster's surplus allows, if that is a risk. */
      ...{ severity: t.optional(t.severity), risk: t.maybeText },
      /** What the object gives in the cluster beyond its declaration, and what it lacks. An unmanaged binding has `allows` instead. */
      ...{ gained: t.rules, lost: t.rules, allows: t.maybeText },
      ...{ notes: t.texts, source: t.source, manager: t.maybeText },
    });
    const counts = t.object({
      changed: t.number,
      missing: t.number,
      unmanaged: t.number,
      inSync: t.number,
      unknown: t.number,
    });
    return t.object({ ...t.page(item), sentence: t.text, counts, notes: t.texts, verdict: t.oneOf(GATE_VERDICTS) });
  },
  handler(_, { namespace, state, q, failOn = ["changed", "missing"], ...page }, comparison) {
    checkNames(
      failOn,
      [...DRIFT_STATES, "never"].map((name) => ({ name })),
      "state to fail on",
    );
    const { policy } = requireComparison(comparison).before;
    const { found: all, inSync, unknown, skipped } = found(requireComparison(comparison), namespace);
    const howMany = (wanted: RawDrift["state"]): number => all.filter((each) => each.state === wanted).length;
    const counts = {
      changed: howMany("changed"),
      missing: howMany("missing"),
      unmanaged: howMany("unmanaged"),
      inSync,
      unknown,
    };
    const matches = matcher(q);
    const objectOf = ({ live, declared }: RawDrift): RbacObject => (live ?? declared) as RbacObject;
    const shown = all.filter((each) => (state ?? each.state) === each.state && matches(formatRef(objectOf(each))));
    const items = pageOf(shown, page, (each) => {
      const { gained, lost, notes, risk, declared, live } = each;
      const held = !declared && live && !isRole(live) && { binding: live, role: policy.roleOf(live) };
      const allows = held ? accessInWords(policy, [held], held.binding.namespace !== undefined).allows : undefined;
      return {
        ...refOf(objectOf(each)),
        state: each.state,
        severity: risk?.severity,
        risk: risk?.title,
        gained,
        lost,
        allows,
        notes,
        source: declared?.source,
        manager: live?.manager,
      };
    });
    const notes =
      skipped.length > 0
        ? [
            `${count(skipped.length, "object")} that OLM, a Template or generateName would make ${skipped.length > 1 ? "are" : "is"} not compared, such as ${formatRef(skipped[0] as ObjectRef)}.`,
          ]
        : [];
    const isInvalid = requireComparison(comparison).after.policy.snapshot.problems.some(dropsInput);
    return {
      verdict: worstVerdict([
        all.some((each) => failOn.includes(each.state) || failOn.includes("unmanaged")) ? "fail" : "pass",
        isInvalid || unknown > 0 ? "unknown" : "pass",
      ]),
      ...items,
      sentence: sentenceOfDrift(counts, !policy.snapshot.gaps.some((gap) => gap.group === RBAC_GROUP)),
      counts,
      notes,
    };
  },
});
