/** Puts together what the files hold and what was found around them. */
import { compareText, groupBy, openGaps, unique } from "@rolegraph/rbac";
import { sealGaps } from "../gaps.ts";
import type { InputEntry, ManifestFile, Manifests, Surroundings } from "../manifests.ts";
import { settle, type Settled } from "./definitions.ts";
import { Inventory } from "./inventory.ts";

export function assemble(
  { definitions, problems, gaps: own }: Inventory,
  { gaps: found = [], ignored = [], built = [], ignore = [], operators = [], problems: around = [] }: Surroundings,
  files: readonly ManifestFile[],
  withoutObjects: ReadonlySet<string>,
): Pick<Manifests, "objects" | "order" | "inputs"> {
  const { objects, order } = settle(definitions);
  const patterns = ignore.flatMap(({ target, pattern }) => (target === "path" ? [] : `${target}:${pattern}`));
  const all = sealGaps([...found, ...own], objects.roles);
  const gaps = openGaps(all, { closed: { patterns, count: 0 } });
  const closed = { patterns, count: all.length - gaps.length + ignored.filter(({ isClosed }) => isClosed).length };
  const entries = new Map<string, InputEntry>();
  for (const { name: path } of files)
    entries.set(
      path,
      withoutObjects.has(path)
        ? { path, state: "ignored", reason: "it holds no Kubernetes object" }
        : { path, state: "read" },
    );
  for (const path of built) entries.set(path, { path, state: "read" });
  for (const { path, reason } of ignored) entries.set(path, { path, state: "ignored", reason });
  const open = new Set(gaps);
  for (const [path = "", same] of groupBy(all, ({ source }) => source?.file)) {
    const reasons = unique(same.filter((gap) => open.has(gap)).map(({ reason }) => reason));
    if (reasons.length > 0) entries.set(path, { path, state: "unread", reason: reasons.join("; ") });
    else
      entries.set(path, { path, state: "ignored", reason: `rolegraph.yaml closes the gap: ${same[0]?.reason ?? ""}` });
  }
  return {
    objects: {
      ...objects,
      gaps,
      problems: [...problems, ...around, ...objects.problems],
      ...(ignore.length > 0 && { closed }),
      ...(operators.length > 0 && { operators }),
    },
    order,
    inputs: [...entries.values()].sort((a, b) => compareText(a.path, b.path)),
  };
}

/** The manifests as one `kubectl apply` would write them. */
export function asOneApply(manifests: Manifests): Settled {
  const { objects, order } = settle(manifests.definitions, true);
  const { gaps, problems, closed, operators } = manifests.objects;
  const own = problems.filter(({ code }) => code !== "duplicate-object" && code !== "operator-group");
  return {
    objects: {
      ...objects,
      gaps: [...gaps, ...objects.gaps],
      problems: [...own, ...objects.problems],
      closed,
      operators,
    },
    order,
  };
}
