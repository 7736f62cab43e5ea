/** The values that decide a chart's RBAC objects and its workloads' accounts, as paths into a file of values for the chart at the top. */
import { isRecord, textAt } from "@rolegraph/manifests";
import { type ChartAccess } from "./access.ts";
import type { Dependency } from "./chart.ts";
import { valuePathsIn } from "./dependencies.ts";
import type { Instance } from "./instances.ts";

function keysTo({ parent, dependency, chart }: Instance): string[] {
  return parent ? [...keysTo(parent), dependency?.key ?? chart.name] : [];
}

function switchPathsOf(dependency: Dependency | undefined, parent: Instance | undefined): string[][] {
  if (!parent) return [];
  const conditions = (textAt(dependency?.entry, "condition") ?? "").split(",").filter(Boolean);
  const hasTags = isRecord(dependency?.entry) && "tags" in dependency.entry;
  return [
    ...conditions.map((each) => [...keysTo(parent), ...each.trim().split(".")]),
    ...(hasTags ? [["tags"]] : []),
    ...switchPathsOf(parent.dependency, parent.parent),
  ];
}

export function decidingValuePaths(instances: readonly Instance[], access: ChartAccess): string[][] {
  return instances.flatMap((instance) => {
    const { chart, dependency, parent } = instance;
    const above = keysTo(instance);
    const ofMissing = chart.missing.flatMap((each) => [[...above, each.key], ...switchPathsOf(each, instance)]);
    const content = access.wholeContentOf(instance, true);
    if (content === "") return ofMissing;
    const read = valuePathsIn(content);
    // All values are handed on at once, or to a named template that is not at hand.
    const readsAll = chart.missing.length > 0 || read.some((keys) => keys.length === 0);
    const known = readsAll && isRecord(chart.values) ? Object.keys(chart.values).map((key) => [key]) : [];
    const own = [...read.filter((keys) => keys.length > 0), ...known];
    return [
      ...own.map((keys) => [...above, ...keys]),
      ...own.filter(([key]) => key === "global"),
      ...switchPathsOf(dependency, parent),
      ...ofMissing,
    ];
  });
}
