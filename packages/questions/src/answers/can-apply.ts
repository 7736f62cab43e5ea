import { namesNothing } from "@rolegraph/audit";
import { dropsInput, objectsToYaml } from "@rolegraph/manifests";
import {
  append,
  writeVerdicts,
  identityOf,
  keyOf,
  PendingWrites,
  RBAC_GROUP,
  generateRoles,
  signedIn,
  stepsOf,
  subjectOfIdentity,
  unique,
  whoCan,
  type Change,
  type WriteVerdict,
  type Identity,
  type Policy,
  type PolicyRule,
  type Subject,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import { identityFrom, identityParams, pageOf, paging, type Page } from "../params/common.ts";
import { question, QuestionError } from "../question.ts";
import type { State } from "../state.ts";
import { beforeOf } from "./diff.ts";

export interface CanApplyItem extends Omit<WriteVerdict, "needs" | "trimmed"> {
  readonly allowed: boolean;
  /** The resources among `missing` that do not exist. Dropping them loses nothing. */
  readonly namesNothing: readonly string[];
  /** The role's YAML without what the writer does not hold. */
  readonly trimmed?: string;
}

export interface CanApply {
  readonly verdict: WriteVerdict["verdict"];
  readonly allowed: boolean;
  readonly items: readonly CanApplyItem[];
  /** The YAML of the smallest roles and bindings that would let the writer apply all of it. */
  readonly grant?: string;
}

function proposed(state: State): [Policy, Change] {
  const { policy } = beforeOf(state);
  if (state.change) return [policy, state.change];
  throw new QuestionError(
    400,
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
  params: z.object(identityParams),
  answer(state, params): CanApply {
    const [policy, change] = proposed(state);
    const identity = identityFrom(params);
    const roles = new Map(change.snapshot.roles.map((role) => [keyOf(role), role]));
    const judged = [...writeVerdicts(new PendingWrites(policy), identity, change)].map(
      ({ needs, trimmed, ...rest }): CanApplyItem => {
        const role = roles.get(keyOf(rest));
        return {
          ...rest,
          allowed: rest.verdict === "yes",
          namesNothing: unique(rest.missing.flatMap((rule) => namesNothing(state.policy, rule))),
          trimmed: role && trimmed && objectsToYaml([{ ...role, rules: trimmed }]),
        };
      },
    );
    const invalid = change.snapshot.problems.flatMap(({ object, message, ...problem }): CanApplyItem[] =>
      object?.kind.includes("Role") && dropsInput({ message, ...problem })
        ? [
            {
              ...object,
              outcome: "refused",
              verdict: "no",
              allowed: false,
              reasons: [message],
              missing: [],
              namesNothing: [],
            },
          ]
        : [],
    );
    const items = [...judged, ...invalid];
    const unread = change.snapshot.problems.some(dropsInput) ? "unknown" : "yes";
    const verdict = (["no", "unknown"] as const).find((each) => items.some((item) => item.verdict === each)) ?? unread;
    return {
      verdict,
      allowed: verdict === "yes",
      items,
      grant: verdict === "yes" ? undefined : grantFor(policy, identity, change),
    };
  },
});

function passes(writes: PendingWrites, identity: Identity, change: Change): boolean {
  for (const { verdict } of writeVerdicts(writes, identity, change)) if (verdict !== "yes") return false;
  return true;
}

export const whoCanApply = question({
  summary:
    "The subjects who may write all of the proposed change, and whether the admin role in its namespaces is enough.",
  params: z.object(paging),
  answer(state, page): Page<{ subject: Subject }> & { namespaceAdmin: boolean } {
    const [policy, change] = proposed(state);
    const steps = stepsOf(change);
    const { kind = "ClusterRole", name, namespace } = steps[0]?.ref ?? {};
    const verb = !steps[0]?.given ? "delete" : change.method === "create" ? "create" : "get";
    const { allowed } = whoCan(policy, {
      verb,
      group: RBAC_GROUP,
      resource: `${kind.toLowerCase()}s`,
      name: verb === "create" ? undefined : name,
      namespace,
    });
    const able = allowed.filter(({ subject }) => passes(new PendingWrites(policy), identityOf(subject), change));

    const [writes, user] = [new PendingWrites(policy), "\0namespace admin"];
    for (const each of unique(steps.flatMap(({ ref }) => ref.namespace ?? []))) {
      const result = {
        kind: "RoleBinding",
        name: user,
        namespace: each,
        roleRef: { kind: "ClusterRole", name: "admin" },
        subjects: [{ kind: "User", name: user }],
      } as const;
      writes.commit({ ref: result }, { outcome: "created", result });
    }
    return {
      ...pageOf(able, page, ({ subject }) => ({ subject })),
      namespaceAdmin: passes(writes, signedIn(user), change),
    };
  },
});
