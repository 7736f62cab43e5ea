import { objectsToYaml, type KindCount } from "@rolegraph/manifests";
import {
  groupBy,
  refOf,
  SEVERITIES,
  type Gap,
  type ObjectRef,
  type Policy,
  type Problem,
  type Role,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import { question } from "../question.ts";

const MAX_PROBLEMS = 500;

export interface Summary {
  readonly name?: string;
  readonly takenAt?: string;
  readonly slice?: string;
  readonly defaults?: string;
  readonly counts: Readonly<Record<"roles" | "aggregated" | "bindings" | "serviceAccounts" | "workloads", number>>;
  /** The role that a newcomer to this source most likely wants to see. */
  readonly focus?: ObjectRef;
  readonly gaps: readonly Gap[];
  /** The YAML of a ClusterRole that would close the gaps. */
  readonly mend?: string;
  /** The first few hundred, errors first. */
  readonly problems: readonly Problem[];
  readonly problemCount: number;
  /** Those of the proposed change alone. */
  readonly changeProblems?: readonly Problem[];
  readonly read: readonly KindCount[];
  readonly ignored: readonly KindCount[];
}

export function readerRoleFor(gaps: readonly Gap[]): string | undefined {
  const lists = groupBy(
    gaps.filter(({ resource }) => resource !== "discovery"),
    ({ group }) => group,
  );
  const rules = [...lists].map(([group, each]) => ({
    apiGroups: [group],
    resources: each.map(({ resource }) => resource),
    verbs: ["list", "watch"],
  }));
  return rules.length > 0 ? objectsToYaml([{ kind: "ClusterRole", name: "rolegraph-reader", rules }]) : undefined;
}

function focusOf(policy: Policy): ObjectRef | undefined {
  const { graph, snapshot } = policy;
  const own = snapshot.roles.filter(({ builtIn }) => !builtIn);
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
  params: z.object({}),
  answer({ policy, file, input, before, change }): Summary {
    const { roles, bindings, serviceAccounts, workloads, gaps, problems } = policy.snapshot;
    const ordered = SEVERITIES.flatMap((severity) => problems.filter((each) => each.severity === severity));
    return {
      name: file.name,
      takenAt: file.takenAt,
      slice: file.slice,
      defaults: file.defaults,
      counts: {
        roles: roles.length,
        aggregated: policy.graph.order.flat().length,
        bindings: bindings.length,
        serviceAccounts: serviceAccounts.length,
        workloads: workloads.length,
      },
      focus: focusOf(policy),
      gaps,
      mend: readerRoleFor(gaps),
      problems: ordered.slice(0, MAX_PROBLEMS),
      problemCount: problems.length,
      changeProblems: before && (change?.snapshot.problems ?? problems).slice(0, MAX_PROBLEMS),
      read: input?.read ?? [],
      ignored: input?.ignored ?? [],
    };
  },
});
