import {
  bindingsFor,
  formatGroup,
  formatResource,
  type Gap,
  grantsOf,
  type Identity,
  identityOf,
  isSuperuser,
  matchesBehind,
  matrixOf,
  type MatrixRow,
  unique,
} from "@rolegraph/rbac";
import { gapsOverUser, inputGaps } from "@rolegraph/sources";
import { identityFocus } from "../focus.ts";
import { pageOf } from "../page.ts";
import { filtering, flag, identityFrom, identityParams, optional } from "../params/common.ts";
import { type Call, question, RBAC_LISTS } from "../question.ts";
import { ruleMatcher } from "../text-filter.ts";
import { notesOnNamespace } from "../unknown-namespaces.ts";
import { affectsRules } from "../unread.ts";

function isWanted(matches: ReturnType<typeof ruleMatcher>, { target, cells }: MatrixRow): boolean {
  const verbs = cells.map(({ verb }) => verb);
  return "url" in target
    ? matches({ verbs, nonResourceURLs: [target.url] }, `${target.url} ${verbs.join(" ")}`)
    : matches(
        { verbs, apiGroups: [target.group], resources: [target.resource] },
        `${formatResource(target.group, target.resource)} ${target.resource} ${formatGroup(target.group)} ${verbs.join(" ")}`,
      );
}

/** The catalogue gives the rows that a wildcard takes in, and the scope of the others. */
function affectsAccess(
  gap: Gap,
  { policy, params }: Call<{ namespace?: string }>,
  answer: { gaps: readonly Gap[]; identity: Identity },
): boolean {
  if (gap.type !== "discovery") return answer.gaps.includes(gap);
  const held = bindingsFor(policy, answer.identity, params.namespace).flatMap(({ role }) =>
    role ? policy.rulesOf(role) : [],
  );
  return held.some(({ rule }) => rule.apiGroups?.includes("*") === true || affectsRules(gap, [rule]));
}

export const access = question({
  summary:
    "All that a subject may do in a namespace, or without one cluster-wide. `local` keeps what RoleBindings give.",
  params: { ...identityParams, namespace: optional, grants: flag },
  refinements: { local: flag, ...filtering },
  meanings: { grants: "False leaves out the proof of each row.", local: "Keeps what RoleBindings give." },
  cost: "quick",
  dependsOn: {
    lists: [...RBAC_LISTS, "discovery"],
    isAffectedBy: affectsAccess,
    namespace: ({ namespace }: { namespace?: string }) => namespace,
    focus: identityFocus,
  },
  // Most namespaces bind edit, and all who hold the same roles share one matrix.
  warmUp(policy) {
    const edit = policy.role("edit");
    const { subjects: [subject] = [], namespace } = (edit && policy.bindingsTo(edit)[0]) ?? {};
    const { user, groups } = identityOf(subject ?? { kind: "User", name: "anyone" });
    return { user, group: groups, namespace, limit: 150 };
  },
  answer(t) {
    const state = t.oneOf(["allowed", "wildcard", "named"]);
    const row = t.object({
      /** Either `group` and `resource`, or `url`. */
      ...{ group: t.maybeText, resource: t.maybeText, url: t.maybeText },
      /** The namespace that was asked about; absent for cluster-wide access. */
      namespace: t.maybeText,
      clusterScoped: t.boolean,
      verbs: t.list(t.object({ verb: t.text, state, names: t.maybeTexts, local: t.flag })),
      /** The names of the roles in which the row's rules are written. */
      from: t.texts,
      grants: t.optional(t.grants),
    });
    // With any gap, a verb without a cell is unknown, not refused.
    return t.object({ ...t.page(row), identity: t.identity, superuser: t.boolean, gaps: t.gaps, notes: t.texts });
  },
  handler(state, params) {
    const { policy } = state;
    const { namespace, local, grants = true } = params;
    const identity = identityFrom(policy, params);
    const { rows, gaps } = matrixOf(policy, identity, namespace);
    const subjectBindings = bindingsFor(policy, identity, namespace);
    const matches = ruleMatcher(policy, params.q);
    const found = rows.filter(
      (row) => (!local || row.cells.some((cell) => cell.local)) && (!params.q || isWanted(matches, row)),
    );
    const page = pageOf(found, params, ({ target, clusterScoped, cells }) => {
      const behind = matchesBehind(policy, subjectBindings, target);
      const origins = behind.flatMap(({ rules }) => rules.flatMap((rule) => rule.origins));
      const from = unique(origins.map(({ role }) => role.name));
      return {
        ...target,
        namespace,
        clusterScoped,
        verbs: cells,
        from,
        grants: grants ? grantsOf(policy, behind) : undefined,
      };
    });
    const notes = notesOnNamespace(state, namespace);
    return {
      ...page,
      identity,
      superuser: isSuperuser(identity),
      gaps: [...gaps, ...inputGaps(state), ...gapsOverUser(policy, identity, namespace)],
      notes,
    };
  },
});
