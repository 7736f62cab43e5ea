/** The ways that a plan leaves open, and why. */
import { formatRef, GRANT_NOUNS, type Policy, type Subject, type SubjectBinding } from "@rolegraph/rbac";
import { subjectAt, type Vertex } from "../escalations/vertex.ts";
import { idOf } from "../risks/risk-rule.ts";
import type { Goal, OpenWay } from "./goals.ts";
import { isAddOnIn } from "./holders.ts";

/** `add-on`: it holds the step by design. `stuck`: no edit that was allowed closes it. */
export const REMAINING_TYPES = ["stuck", "add-on", "administrator"] as const;

export interface Remaining {
  readonly type: (typeof REMAINING_TYPES)[number];
  readonly subject: Subject;
  readonly goal: string;
  /** To follow the subject's name. */
  readonly message: string;
  /** Of an add-on's account: those outside add-ons and Kubernetes who can take it, and are no administrators. */
  readonly reachedBy?: readonly Subject[];
}

export interface RemainingWay {
  readonly type: Remaining["type"];
  readonly goal: Goal;
  readonly way: OpenWay;
}

const grantOf = (way: OpenWay): SubjectBinding | undefined =>
  way.matches[0]?.subjectBinding ?? way.firstStep()?.capability?.subjectBinding;

function typeOf(policy: Policy, way: OpenWay): Remaining["type"] {
  if (isAddOnIn(policy)(way.subject)) return "add-on";
  const [step, grant] = [way.firstStep()?.capability, grantOf(way)];
  const isAdmin =
    !grant ||
    (way.matches.length > 0
      ? grant.binding.namespace === undefined && grant.role?.name === "cluster-admin"
      : step?.riskRule.coversAll);
  return isAdmin ? "administrator" : "stuck";
}

/** Each subject once, under the worst that it reaches. */
export function remainingWays(policy: Policy, goals: readonly Goal[]): RemainingWay[] {
  const told = new Set<string>();
  return goals
    .flatMap((goal) =>
      goal.ways.flatMap((way) =>
        told.size < told.add(idOf(way.subject)).size ? { type: typeOf(policy, way), goal, way } : [],
      ),
    )
    .sort((a, b) => REMAINING_TYPES.indexOf(a.type) - REMAINING_TYPES.indexOf(b.type));
}

function whyStuck({ binding }: SubjectBinding): string {
  if (binding.authorizer)
    return `Change that in its ${GRANT_NOUNS[binding.authorizer]}, which is no Kubernetes object.`;
  if (binding.builtIn) return "Kubernetes restores that binding at every start.";
  if (binding.derivedFrom !== undefined) return `That binding is made from ${binding.derivedFrom}, so change that.`;
  return "Each edit that would close it takes access from an add-on, or breaks a check.";
}

function reachersOf(policy: Policy, start: Vertex): Subject[] {
  const [reaching, found]: [Set<Vertex>, Subject[]] = [new Set([start]), []];
  for (const { into } of reaching)
    for (const { from, capability } of into) {
      if (capability?.isDefault || reaching.has(from)) continue;
      reaching.add(from);
      const subject = capability && subjectAt(from);
      if (subject && !isAddOnIn(policy)(subject)) found.push(subject);
    }
  return found;
}

export function describeRemaining(policy: Policy, { type, goal, way }: RemainingWay): Remaining {
  const [{ subject, start }, step, grant] = [
    way,
    way.matches.length > 0 ? undefined : way.firstStep()?.capability,
    grantOf(way),
  ];
  const through = grant ? `, through ${formatRef(grant.binding)}` : ", as system:masters";
  const where = step?.confinedTo === undefined ? "" : ` in ${step.confinedTo}`;
  const what =
    step && !step.riskRule.coversAll
      ? `can ${step.step.action}${where}, and so ${goal.outcome}`
      : way.matches.length > 0 || !start
        ? `can ${goal.outcome}`
        : "is cluster-admin";
  return {
    type,
    subject,
    goal: goal.name,
    message: `${what}${through}.${type === "stuck" && grant ? ` ${whyStuck(grant)}` : ""}`,
    reachedBy: type === "add-on" && start ? reachersOf(policy, start) : undefined,
  };
}
