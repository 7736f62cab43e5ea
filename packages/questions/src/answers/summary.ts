import { objectsToYaml, type KindCount } from "@rolegraph/manifests";
import { groupBy, type Gap, type Problem } from "@rolegraph/rbac";
import * as z from "zod/mini";
import { question } from "../question.ts";

const MAX_PROBLEMS = 500;

export interface Summary {
  readonly name?: string;
  readonly takenAt?: string;
  readonly defaults?: string;
  readonly counts: Readonly<Record<"roles" | "aggregated" | "bindings" | "serviceAccounts" | "workloads", number>>;
  readonly gaps: readonly Gap[];
  /** The YAML of a ClusterRole that would close the gaps. */
  readonly mend?: string;
  /** The first few hundred, errors first. */
  readonly problems: readonly Problem[];
  readonly problemCount: number;
  readonly read: readonly KindCount[];
  readonly ignored: readonly KindCount[];
}

export function mendOf(gaps: readonly Gap[]): string | undefined {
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

export const summary = question({
  summary: "What the source holds, and what could not be read.",
  params: z.object({}),
  answer({ policy, file, input }): Summary {
    const { roles, bindings, serviceAccounts, workloads, gaps, problems } = policy.snapshot;
    const ordered = ["error", "warning", "note"].flatMap((severity) =>
      problems.filter((each) => each.severity === severity),
    );
    return {
      name: file.name,
      takenAt: file.takenAt,
      defaults: file.defaults,
      counts: {
        roles: roles.length,
        aggregated: policy.graph.order.flat().length,
        bindings: bindings.length,
        serviceAccounts: serviceAccounts.length,
        workloads: workloads.length,
      },
      gaps,
      mend: mendOf(gaps),
      problems: ordered.slice(0, MAX_PROBLEMS),
      problemCount: problems.length,
      read: input?.read ?? [],
      ignored: input?.ignored ?? [],
    };
  },
});
