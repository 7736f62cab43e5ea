import {
  ACCESS_NODE_TYPES,
  accessGraphOf,
  ADMIN,
  type Path,
  pathsToSubject,
  withoutDefaultPaths,
} from "@rolegraph/audit";
import { isSubject, memoize, parseRef, type Policy, UserError } from "@rolegraph/rbac";
import type { State } from "@rolegraph/sources";
import {
  applyBaselineToPaths,
  AUDIT_DEPENDS_ON,
  checkTarget,
  chokePointsAmong,
  pathsTo,
  targetsOf,
} from "../audit-results.ts";
import { remembering } from "../page.ts";
import { flag, identityParams, optional, repeated } from "../params/common.ts";
import { question } from "../question.ts";
import { policyAfterFixes } from "./fix.ts";

function pathsFor(
  state: State,
  params: {
    user?: string;
    group?: readonly string[];
    target?: string;
    to?: string;
    namespace?: string;
    builtIn?: boolean;
  },
): { all: readonly Path[]; shown: readonly Path[] } {
  const { target, to, user, group, namespace, builtIn } = params;
  if (to !== undefined) {
    const subject = parseRef(to, "default");
    if (!isSubject(subject))
      throw new UserError(
        `${to} is no subject.`,
        "Name one as User/NAME, Group/NAME or ServiceAccount/NAMESPACE/NAME.",
      );
    const paths = becoming(state.policy, subject);
    return { all: [], shown: builtIn ? paths : withoutDefaultPaths(paths) };
  }
  const isOfOne = user !== undefined || Boolean(group?.length);
  const all = applyBaselineToPaths(state, {
    user,
    group: group && [...group],
    namespace,
    builtIn: builtIn === true || isOfOne,
  }).wanted;
  return { all, shown: target === undefined && isOfOne ? all : pathsTo(all, target ?? ADMIN) };
}

const stateWith = memoize((state: State) => memoize((policy: Policy): State => ({ ...state, policy })));
const becoming = remembering(pathsToSubject);

export const accessGraph = question({
  summary:
    "The ways to a `target`, or `to` a subject, or from a user or group, as a graph with look-alikes folded. `expand` takes ids of nodes, and `chokePoints=false` spares their ranking.",
  params: { ...identityParams, target: optional, to: optional, namespace: optional },
  refinements: { expand: repeated, builtIn: flag, chokePoints: flag, fixed: flag, skip: repeated, baseline: optional },
  meanings: {
    to: "The subject that the paths lead to, as KIND/NAME or KIND/NAMESPACE/NAME, in the place of a target.",
    fixed: "Draws what is left after the plan of the question fix for `target`.",
    skip: "With fixed: the ids of the plan's edits to leave out.",
    baseline: "With fixed: the text of the baseline that the plan was made with.",
    expand: "The ids of folded nodes to unfold.",
  },
  cost: "slow",
  dependsOn: AUDIT_DEPENDS_ON,
  answer(t) {
    const amount = t.optional(t.number);
    const node = t.object({
      id: t.text,
      type: t.oneOf(ACCESS_NODE_TYPES),
      kind: t.text,
      label: t.text,
      detail: t.text,
      object: t.optional(t.ref),
      folded: amount,
      hidden: amount,
    });
    return t.object({
      nodes: t.list(node),
      edges: t.list(
        t.object({
          id: t.text,
          from: t.text,
          to: t.text,
          label: t.text,
          subject: t.optional(t.subject),
          step: t.optional(t.step),
        }),
      ),
      /** How many paths the graph stands for, drawn or not. */
      paths: t.number,
      targets: t.list(t.object({ name: t.text, title: t.text, count: t.number })),
      /** As in `escalations`, for the first target that is drawn, which is `cutOff`. */
      chokePoints: t.list(t.chokePoint),
      chokePointsComplete: t.boolean,
      cutOff: t.text,
    });
  },
  handler(given, params) {
    const { expand = [], builtIn = false, target, skip = [] } = params;
    checkTarget(target);
    const state = params.fixed
      ? stateWith(given)(policyAfterFixes(given.policy, { target, baseline: params.baseline }, skip))
      : given;
    const { all, shown } = pathsFor(state, params);
    const cutOff = shown[0]?.target ?? params.target ?? ADMIN;
    const { items, isComplete } = chokePointsAmong(
      params.to === undefined ? pathsTo(all, cutOff) : shown,
      params.chokePoints,
    );

    return {
      ...accessGraphOf(state.policy, shown, expand, builtIn),
      paths: shown.length,
      targets: targetsOf(all),
      chokePoints: items,
      chokePointsComplete: isComplete,
      cutOff: params.to ?? cutOff,
    };
  },
});
