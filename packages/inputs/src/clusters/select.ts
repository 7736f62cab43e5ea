/** The files and gaps that one cluster of a repository gets, or all together. */
import { dig, type FoundGap, isRecord, type ManifestFile, textAt } from "@rolegraph/manifests";
import { groupBy, isSameList } from "@rolegraph/rbac";
import type { FoundInputs } from "@rolegraph/sources";
import type { Bundle, Premise, Repository } from "../repository.ts";
import { type Layout, objectsOf, UNASSIGNED } from "./layout.ts";

const UNDEPLOYED = { name: "something other than Flux or Argo CD, if at all" };

/** Where a repository is one side of a change: the other. */
export interface Pairing {
  readonly other: Repository;
  readonly isAfter: boolean;
}

/**
 * What nothing deploys or takes counts in every cluster. Where the other side does take it, that would hide what taking it
 * gives, and make it a gain for the other clusters to stop.
 */
function isDeployedOpposite({ entry, stray }: Bundle, { other, isAfter }: Pairing): boolean {
  const parts = [...(stray ?? [])];
  const isTaken = ([key, text]: [string, string]): boolean =>
    isAfter ? other.taken.get(key) === text : other.taken.has(key);
  if (parts.length > 0 && parts.every(isTaken)) return true;
  const texts = entry && other.replaced.get(entry.root)?.texts;
  return entry !== undefined && texts !== undefined && (!isAfter || isSameList(texts, entry.texts));
}

function changedPremises(bundles: readonly Bundle[], { other }: Pairing): FoundGap[] {
  const earlier = groupBy(
    other.bundles.flatMap(({ premises = [] }) => premises),
    ({ key }) => key,
  );
  const all = bundles.flatMap(({ premises = [] }) => premises);
  const isChanged = ({ key, content }: Premise): boolean =>
    earlier.get(key)?.every((each) => each.content !== content) === true;
  return [...new Map(all.filter(isChanged).map(({ key, ...gap }) => [key, gap])).values()];
}

/** The roles that the cluster binds, and that only the files of no cluster define. */
function lentRoles(own: readonly Bundle[], unassigned: readonly Bundle[], { parsed }: Repository): ManifestFile[] {
  if (unassigned.length === 0) return [];
  const objects = own.flatMap((bundle) => objectsOf(bundle, parsed));
  const idOf = (kind: unknown, name: unknown, object: unknown): string =>
    JSON.stringify([kind, name, kind === "Role" ? textAt(object, "metadata", "namespace") : undefined]);
  const ownId = (object: unknown): string => idOf(dig(object, "kind"), dig(object, "metadata", "name"), object);
  const lacking = new Set(
    objects.flatMap((each) => (isRecord(each.roleRef) ? idOf(each.roleRef.kind, each.roleRef.name, each) : [])),
  );
  for (const object of objects) lacking.delete(ownId(object));
  return unassigned.flatMap(({ files }) =>
    files.flatMap((file) => {
      const roles = (file.objects ?? parsed.objectsIn(file.text) ?? []).filter(({ value }) =>
        lacking.has(ownId(value)),
      );
      const lineOf = (line: number): number => (file.lines && !file.objects ? (file.lines[line - 1] ?? 1) : line);
      const placed = roles.map((role) => ({ ...role, place: role.place.renumbered(lineOf) }));
      return roles.length > 0 ? { ...file, text: "", objects: placed, isSpare: true } : [];
    }),
  );
}

export function select(
  repository: Repository,
  layout: Layout,
  context: string | undefined,
  pairing?: Pairing,
): FoundInputs {
  const { ignore, operators, folder, parsed } = repository;
  const present = repository.bundles.filter((bundle) => !pairing || !isDeployedOpposite(bundle, pairing));
  const isOwn = (bundle: Bundle): boolean =>
    context === undefined || (layout.contextsOf(bundle)?.includes(context) ?? true);
  // The last definition of an object keeps its name.
  const own = [true, false].flatMap((isSpare) =>
    present.filter((bundle) => (bundle.standing === "spare") === isSpare && isOwn(bundle)),
  );
  const unassigned = present.filter((bundle) => !isOwn(bundle) && layout.contextsOf(bundle)?.[0] === UNASSIGNED);
  const isTogether = context === undefined && layout.contexts.length > 1;
  const filesOf = (bundle: Bundle): readonly ManifestFile[] => {
    const [isSpare, contexts] = [
      bundle.standing === "spare",
      isTogether ? (layout.contextsOf(bundle) ?? layout.contexts) : undefined,
    ];
    if (isSpare) return bundle.files.map((file) => ({ ...file, via: file.via ?? UNDEPLOYED, isSpare, contexts }));
    return contexts ? bundle.files.map((file) => ({ ...file, contexts })) : bundle.files;
  };
  // To start deploying a release touches its gap, even if its file only moved.
  const gapsOf = ({ gaps, standing, isBuild, entry }: Bundle): readonly FoundGap[] =>
    standing === "spare" && isBuild && entry ? gaps.map((gap) => ({ ...gap, content: `spare\n${gap.content}` })) : gaps;
  return {
    files: [...lentRoles(own, unassigned, repository), ...own.flatMap(filesOf)],
    gaps: [
      ...present
        .filter(isOwn)
        .sort((a, b) => Number(a.standing === "spare") - Number(b.standing === "spare"))
        .flatMap(gapsOf),
      ...(pairing?.isAfter ? changedPremises(own, pairing) : []),
    ],
    problems: own.flatMap(({ problems = [] }) => problems),
    built: own.flatMap(({ read = [] }) => read),
    ignored: own.flatMap(({ ignored = [] }) => ignored),
    ...{ ignore, operators, folder, parsed, isOneOfSeveral: context !== undefined || undefined },
  };
}
