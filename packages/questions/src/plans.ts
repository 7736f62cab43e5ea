/** The plan of fixes for a State, and the State after some of its items. */
import {
  type Goals,
  goalsOfChecks,
  goalsOfTargets,
  parseBaseline,
  pathStatuses,
  type Plan,
  planFixes,
  type PlanItem,
  refuseInvalidChecks,
  today,
  type Usage,
} from "@rolegraph/audit";
import { memoize, type Policy, shortHash, UserError } from "@rolegraph/rbac";
import { checkTarget } from "./audit-results.ts";
import { remembering } from "./page.ts";
import { policyFilesOf } from "./params/checks.ts";

export interface PlanParams {
  readonly target?: string;
  readonly policy?: string | readonly string[];
  readonly file?: readonly string[];
  readonly baseline?: string;
}

function goalsOf(policy: Policy, { target, policy: checks, file, baseline }: PlanParams): Goals {
  checkTarget(target);
  if (checks === undefined) {
    const statusOf = baseline === undefined ? undefined : pathStatuses(parseBaseline(baseline), today());
    return goalsOfTargets(target, statusOf && ((path) => statusOf(path).status === "accepted"));
  }
  if (target !== undefined)
    throw new UserError("A plan is for a target or for a policy file, and both are given.", "Drop one.");
  const files = policyFilesOf({ policy: checks, file });
  refuseInvalidChecks(policy, files);
  return goalsOfChecks(files);
}

const NO_LOG = {};
const plans = memoize((log: object) =>
  remembering((policy: Policy, params: PlanParams & { day: string }) => {
    const goals = goalsOf(policy, params);
    return { goals, ...planFixes(policy, goals, log === NO_LOG ? undefined : (log as Usage)) };
  }),
);

export function planOf(
  policy: Policy,
  { target, policy: checks, file, baseline }: PlanParams,
  log?: Usage,
): Plan & { goals: Goals } {
  return plans(log ?? NO_LOG)(policy, { target, policy: checks, file, baseline, day: today() });
}

/** The same for the same edits, wherever they stand in a plan. */
export const idOfItem = memoize(({ edits }: PlanItem): string => shortHash(edits.map(({ key }) => key).join("\n")));

/** An id that the plan lacks is refused: the objects may have changed since it was chosen. */
export function itemsWithout({ items }: Plan, skipped: readonly string[] = []): PlanItem[] {
  const ids = items.map(idOfItem);
  const stray = skipped.find((id) => !ids.includes(id));
  if (stray !== undefined)
    throw new UserError(`The plan has no edit ${stray}.`, "Look at the plan again: it changes with the objects.");
  return items.filter((each) => !skipped.includes(idOfItem(each)));
}
