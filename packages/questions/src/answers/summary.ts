import { missingExportOf } from "@rolegraph/clouds";
import { objectsToYaml } from "@rolegraph/manifests";
import {
  type Gap,
  groupBy,
  hasMemberLists,
  HELD_RULES,
  isOfCloud,
  knownGroups,
  knownMembers,
  listOfGap,
  type ObjectRef,
  type Policy,
  type RbacObject,
  refOf,
  type Role,
  SEVERITIES,
} from "@rolegraph/rbac";
import { notesOnMembers, readingsOfMembers } from "@rolegraph/sources";
import { ALL_LISTS, question } from "../question.ts";

export const MAX_PROBLEMS = 500;

/** The YAML of a ClusterRole that would close the gaps. */
export function readerRoleYaml(gaps: readonly Gap[]): string | undefined {
  const lists = groupBy(gaps.filter(listOfGap), ({ group }) => group);
  const rules = [...lists].map(([group, each]) => ({
    apiGroups: [group],
    resources: each.map(({ resource }) => resource),
    verbs: ["list", "watch"],
  }));
  return rules.length > 0 ? objectsToYaml([{ kind: "ClusterRole", name: "rolegraph-reader", rules }]) : undefined;
}

/** Without what only stands in for objects that a viewer may not read, or for another authorizer. */
function countObjects(objects: readonly RbacObject[]): number {
  return objects.reduce(
    (sum, { derivedFrom, authorizer }) => sum + Number(derivedFrom !== HELD_RULES && !authorizer),
    0,
  );
}

function mostTellingRole(policy: Policy): ObjectRef | undefined {
  const { graph, snapshot } = policy;
  const own = snapshot.roles.filter(
    ({ builtIn, derivedFrom, authorizer }) => !builtIn && !authorizer && derivedFrom !== HELD_RULES,
  );
  const largest = (roles: readonly Role[]): Role | undefined =>
    roles.reduce<Role | undefined>(
      (best, role) => (!best || policy.rulesOf(role).length > policy.rulesOf(best).length ? role : best),
      undefined,
    );
  const admin = policy.role("admin");
  const extended = admin && [...graph.upstreamOf(admin).keys()].some(({ builtIn }) => !builtIn) ? admin : undefined;
  const aggregates = [...own.filter(({ selectors }) => selectors), ...(extended ? [extended] : [])];
  const focus = (snapshot.fromCluster ? admin : undefined) ?? largest(aggregates) ?? own[0] ?? admin;
  return focus && refOf(focus);
}

export const summary = question({
  summary: "What the source holds, and what could not be read.",
  params: {},
  cost: "quick",
  dependsOn: { lists: ALL_LISTS, focus: () => ({ keys: [] }) },
  answer(t) {
    const kinds = t.list(t.object({ kind: t.text, count: t.number }));
    return t.object({
      ...{ name: t.maybeText, takenAt: t.maybeText, slice: t.maybeText, defaults: t.maybeText },
      counts: t.object({
        roles: t.number,
        aggregated: t.number,
        bindings: t.number,
        serviceAccounts: t.number,
        workloads: t.number,
      }),

      /** Whether a snapshot file was among the manifests. Its objects are not in `read`. */
      hasSnapshot: t.boolean,
      /** If there are member lists: how many users and groups they name, and what to know about them. */
      members: t.optional(
        t.object({ users: t.number, groups: t.number, cloudGrants: t.number, readings: t.texts, notes: t.texts }),
      ),
      /** For a cluster that is recognisably a cloud's, and has no export of what that grants. */
      missingExport: t.optional(t.object({ cloud: t.text, command: t.text })),
      /** The role that a newcomer to this source most likely wants to see. */
      focus: t.optional(t.ref),
      ...{ gaps: t.gaps, mend: t.maybeText, read: kinds, ignored: kinds },
      /** The first few hundred problems, errors first; and those of the proposed change alone. */
      ...{ problems: t.problems, problemCount: t.number, changeProblems: t.optional(t.problems) },
    });
  },
  handler({ policy, file, input }, _, comparison) {
    const { roles, bindings, serviceAccounts, workloads, gaps, problems } = policy.snapshot;
    const ordered = SEVERITIES.flatMap((severity) => problems.filter((each) => each.severity === severity));
    return {
      name: file.name,
      takenAt: file.takenAt,
      slice: file.slice,
      defaults: file.defaults,
      counts: {
        roles: countObjects(roles),
        aggregated: policy.graph.order.flat().length,
        bindings: countObjects(bindings),
        serviceAccounts: serviceAccounts.length,
        workloads: workloads.length,
      },
      hasSnapshot: input?.hasSnapshot ?? false,
      members: hasMemberLists(policy.snapshot)
        ? {
            users: [...knownMembers(policy)].length,
            groups: [...knownGroups(policy)].length,
            cloudGrants: new Set(bindings.filter(isOfCloud).map(({ name }) => name)).size,
            notes: notesOnMembers(policy),
            readings: readingsOfMembers(policy),
          }
        : undefined,
      missingExport: missingExportOf(policy),
      focus: mostTellingRole(policy),
      gaps,
      mend: readerRoleYaml(gaps),
      problems: ordered.slice(0, MAX_PROBLEMS),
      problemCount: problems.length,
      changeProblems: comparison && (comparison.change?.snapshot.problems ?? problems).slice(0, MAX_PROBLEMS),
      read: input?.read ?? [],
      ignored: input?.ignored ?? [],
    };
  },
});
