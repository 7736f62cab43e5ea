/** Which clusters a repository has, and which bundles each gets. Both sides of a change are laid out together, so that they agree. */
import { isReadKind, type Json, type ParsedTexts, textAt, textOf, usualSpelling } from "@rolegraph/manifests";
import { compareText, getOrCreate, groupBy, memoize, unique } from "@rolegraph/rbac";
import { SHARED_FOLDER, TRIAL_FOLDER } from "../file-kinds.ts";
import type { Bundle, Repository } from "../repository.ts";
import { type Item, labellerOf } from "./alternatives.ts";

/** The context of what no cluster is known to get, where that is not counted in all of them. */
export const UNASSIGNED = "unassigned";
/** Argo CD's name for the cluster that it runs in. */
const IN_CLUSTER = "in-cluster";

export interface Layout {
  /** Empty for a repository of one cluster. */
  readonly contexts: readonly string[];
  /** Undefined for a bundle that all get. */
  contextsOf(bundle: Bundle): readonly string[] | undefined;
}

export const ONE_CLUSTER: Layout = { contexts: [], contextsOf: () => undefined };

export function objectsOf({ files }: Pick<Bundle, "files">, parsed: ParsedTexts): Json[] {
  return files.flatMap(({ objects, text }) =>
    (objects ?? (parsed.isKept(text) ? parsed.objectsIn(text) : undefined) ?? []).flatMap(({ value }) =>
      textAt(value, "kind") ? [value as Json] : [],
    ),
  );
}

interface Context {
  name: string;
  /** The names of the alternatives that it gets, each in its usual spelling. */
  readonly names: Set<string>;
}

/** Each by the shortest end of its path that tells it from the others. */
function named(labels: readonly (readonly string[])[], taken: readonly string[]): Context[] {
  const endOf = (label: readonly string[], length: number): string => label.slice(-length).join("/");
  const counts = groupBy(
    [...taken, ...labels.flatMap((label) => label.map((_, index) => endOf(label, index + 1)))],
    usualSpelling,
  );
  return labels.map((label) => ({
    name:
      label.map((_, index) => endOf(label, index + 1)).find((end) => counts.get(usualSpelling(end))?.length === 1) ??
      label.join("/"),
    names: new Set(label.map(usualSpelling)),
  }));
}

function contextsFor(labels: readonly (readonly string[])[], destinations: readonly string[]): Context[] {
  const sent = destinations.map((name) => ({ name, names: new Set([usualSpelling(name)]) }));
  // The later side's spelling counts.
  const distinct = [...new Map(labels.map((label) => [label.map(usualSpelling).join("/"), label])).values()];
  const others = distinct.filter((label) => {
    const ends = [label.at(-1) ?? "", label.slice(-2).join("-")].map(usualSpelling);
    const own = sent.find(({ name }) => ends.includes(usualSpelling(name)));
    for (const name of label) own?.names.add(usualSpelling(name));
    return !own;
  });
  const sets = new Map(others.map((label) => [label, new Set(label.map(usualSpelling))]));
  const isWithin = (own: ReadonlySet<string>, other: ReadonlySet<string>): boolean =>
    [...own].every((name) => other.has(name));
  const outermost = [...sets].filter(
    ([, own], index, all) =>
      !sent.some(({ names }) => isWithin(own, names)) &&
      !all.some(([, other], at) => (other.size > own.size || at < index) && isWithin(own, other)),
  );
  return [
    ...sent,
    ...named(
      outermost.map(([label]) => label),
      destinations,
    ),
  ];
}

function guessedLayout(sides: readonly Repository[], contentOf: (bundle: Bundle) => Json[]): Layout {
  const holds = (bundle: Bundle): boolean => bundle.gaps.length > 0 || contentOf(bundle).length > 0;
  const bySide = sides.map((side) => side.bundles.filter(holds));
  const bundles = bySide.flat();
  const items: Item[] = [
    ...bySide.flatMap((own, side) =>
      own.map((bundle) => ({
        side,
        folder: bundle.folder,
        isBuild: bundle.isBuild,
        isDeployed: bundle.standing === "deployed" && bundle.destination === undefined,
        objects: () => contentOf(bundle),
      })),
    ),
    ...sides.flatMap(({ replaced }) => Array.from(replaced.values(), ({ folder }) => ({ folder, objects: () => [] }))),
  ];
  const { top = "", given = [] } = sides[0]?.landmarks ?? {};
  const labeller = labellerOf(items, { top, given, flux: unique(sides.flatMap(({ landmarks }) => landmarks.flux)) });
  const labels = new Map<string, readonly string[]>();
  const labelOf = ({ folder }: Bundle): readonly string[] =>
    getOrCreate(labels, folder.join("/"), () => labeller(folder));

  const home = bundles.filter(({ destination }) => destination === undefined);
  const grants = (bundle: Bundle): boolean =>
    bundle.gaps.length > 0 || contentOf(bundle).some(({ kind }) => isReadKind(textOf(kind)));
  // An Application that only sends things elsewhere does not make its folder a cluster.
  const sendsOnly = (bundle: Bundle): boolean =>
    !grants(bundle) && contentOf(bundle).some(({ apiVersion }) => textOf(apiVersion).startsWith("argoproj.io/"));
  const deployed = home.filter((bundle) => bundle.standing === "deployed" && !sendsOnly(bundle));
  const isHub = deployed.length > 0 && deployed.every((bundle) => labelOf(bundle).length === 0);
  const destinations = unique([
    ...bundles.flatMap(({ destination }) => destination ?? []),
    ...(isHub && deployed.some(grants) ? [IN_CLUSTER] : []),
  ]);
  const contexts = contextsFor(
    home.flatMap((bundle) => (labelOf(bundle).length > 0 && !sendsOnly(bundle) ? [labelOf(bundle)] : [])),
    destinations,
  );
  if (contexts.length < 2) return ONE_CLUSTER;

  const having = (label: readonly string[]): string[] =>
    contexts.flatMap(({ name, names }) => (label.every((each) => names.has(usualSpelling(each))) ? name : []));
  const ownNames = new Map(contexts.map(({ name }) => [usualSpelling(name), name]));
  const contextsOf = memoize((bundle: Bundle): { names?: readonly string[] } => {
    const { destination, standing, folder, isBuild } = bundle;
    if (destination !== undefined) return { names: destinations.includes(destination) ? [destination] : undefined };
    const label = labelOf(bundle);
    if (label.length > 0) return { names: having(label).length > 0 ? having(label) : undefined };
    if (standing === "deployed") return { names: destinations.includes(IN_CLUSTER) ? [IN_CLUSTER] : undefined };
    const isNamespace = (part: string): boolean =>
      contentOf(bundle).some(
        (each) => textAt(each, "metadata", each.kind === "Namespace" ? "name" : "namespace") === part,
      );
    const own = folder.find(
      (part) => ownNames.has(usualSpelling(part)) && !TRIAL_FOLDER.test(part) && !isNamespace(part),
    );
    if (own !== undefined) return { names: [ownNames.get(usualSpelling(own)) ?? own] };
    const isAside = folder.some((part) => SHARED_FOLDER.test(part) || TRIAL_FOLDER.test(part) || /^docs?$/.test(part));
    const isUnused = isBuild
      ? !folder.some((part) => /bootstrap|install|^init|setup/.test(part))
      : isAside && bundle.files.length > 0;
    return { names: standing === "spare" && isUnused && holds(bundle) ? [UNASSIGNED] : undefined };
  });
  // With one cluster on each side, its folder was renamed. The gate tells whether that moves it to another environment.
  const isSeveral = (own: readonly Bundle[]): boolean =>
    new Set(own.flatMap((bundle) => contextsOf(bundle).names ?? []).filter((name) => name !== UNASSIGNED)).size > 1;
  if (bundles.every(({ destination }) => destination === undefined) && !bySide.some(isSeveral)) return ONE_CLUSTER;
  const hasUnassigned = bundles.some((bundle) => contextsOf(bundle).names?.[0] === UNASSIGNED);
  return {
    contexts: unique([...contexts.map(({ name }) => name).sort(compareText), ...(hasUnassigned ? [UNASSIGNED] : [])]),
    contextsOf: (bundle) => contextsOf(bundle).names,
  };
}

export function layoutOf(sides: readonly Repository[]): Layout {
  const [first] = sides;
  if (!first) return ONE_CLUSTER;
  const contentOf = memoize((bundle: Bundle): Json[] => [
    ...objectsOf(bundle, first.parsed),
    ...(bundle.followed ?? []),
  ]);
  if (sides.every(({ contexts }) => !contexts)) {
    const folders = new Set(
      sides.flatMap(({ bundles }) =>
        bundles.map(({ folder, destination }) => `${folder.join("/")} ${destination ?? ""}`),
      ),
    );
    return folders.size < 2 || sides.some(({ awaitsRender }) => awaitsRender)
      ? ONE_CLUSTER
      : guessedLayout(sides, contentOf);
  }
  const isUnassigned = (bundle: Bundle): boolean =>
    !bundle.contexts && (bundle.gaps.length > 0 || contentOf(bundle).length > 0);
  const hasUnassigned = sides.some(({ bundles }) => bundles.some(isUnassigned));
  const contexts = unique([...sides.flatMap((side) => side.contexts ?? []), ...(hasUnassigned ? [UNASSIGNED] : [])]);
  return { contexts, contextsOf: (bundle) => bundle.contexts ?? (isUnassigned(bundle) ? [UNASSIGNED] : undefined) };
}
