/** Finds the folders that are alternatives to each other, as `overlays/prod` and `overlays/staging`: a cluster gets one of them. */
import { dig, type Json, listOf, namesEnvironment, textAt, usualSpelling } from "@rolegraph/manifests";
import { getOrCreate, memoize, unique } from "@rolegraph/rbac";
import { SHARED_FOLDER, TRIAL_FOLDER } from "../file-kinds.ts";
import type { Landmarks } from "../repository.ts";

/** A file or build, in its folder. */
export interface Item {
  readonly folder: readonly string[];
  readonly isBuild?: boolean;
  /** Flux or Argo CD starts from it. */
  readonly isDeployed?: boolean;
  /** Of a change. A folder that it moves is no alternative to its earlier self. */
  readonly side?: number;
  objects(): readonly Json[];
}

interface Folder {
  readonly name: string;
  readonly path: string;
  readonly children: Map<string, Folder>;
  /** Also those below it. */
  readonly items: Item[];
}

/** Folders side by side that are alternatives. */
interface Group {
  readonly members: readonly Folder[];
  /** They are clusters by Flux's own convention. */
  readonly isCertain: boolean;
  /** The group of which one member holds this one. */
  readonly above?: Group;
}

const HOLDER = /^(?:overlays|envs|environments)$/;
const PLAIN_ENVIRONMENT = /^(?:(?:pre|non)?prod|stage|dev|test|qa|uat|sandbox|live)$/;
const NOT_DEPLOYED = /^(?:docs?|upstream|vendor|third_party|fixtures|\..+)$/;
/** More than this are tenants or the like, and no clusters. */
const MAX_GUESSED = 200;

const isEnvironment = (name: string): boolean => namesEnvironment([name], 0);
const objectsIn = memoize(({ items }: Folder): Json[] => items.flatMap((item) => item.objects()));
const namespaceOf = (object: Json): string | undefined =>
  textAt(object, "metadata", object.kind === "Namespace" ? "name" : "namespace");
const namespacesIn = memoize((folder: Folder): Set<string | undefined> => new Set(objectsIn(folder).map(namespaceOf)));
const keysIn = memoize(({ items }: Folder): Set<string> => {
  const keys = new Set<string>();
  for (const item of items)
    for (const object of item.objects()) {
      const name = textAt(object, "metadata", "name");
      if (name !== undefined && object.kind !== "Namespace")
        keys.add(`${String(item.side)} ${String(object.kind)} ${namespaceOf(object) ?? ""}/${name}`);
    }
  return keys;
});

/** For each folder, the share of its objects that another defines too. */
function sharesOf(folders: readonly Folder[]): number[] {
  const counts = new Map<string, number>();
  for (const folder of folders) for (const key of keysIn(folder)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return folders.map(
    (folder) => [...keysIn(folder)].filter((key) => counts.get(key) !== 1).length / (keysIn(folder).size || 1),
  );
}

/** Whether one binds an account in a namespace that only another has, as the parts of one cluster do. */
function referToEachOther(folders: readonly Folder[]): boolean {
  const bound = (folder: Folder): (string | undefined)[] =>
    objectsIn(folder).flatMap(({ subjects }) =>
      listOf(subjects).flatMap((each) =>
        dig(each, "kind") === "ServiceAccount" ? (textAt(each, "namespace") ?? []) : [],
      ),
    );
  const refers = (folder: Folder): boolean =>
    bound(folder).some(
      (name) => !namespacesIn(folder).has(name) && folders.some((other) => namespacesIn(other).has(name)),
    );
  return folders.some(refers) && sharesOf(folders).every((share) => share === 0);
}

function environmentsAmong(folders: readonly Folder[]): Folder[] {
  const named = folders.filter(({ name }) => isEnvironment(name));
  if (named.length < 2 || named.some((folder) => namespacesIn(folder).has(folder.name))) return [];
  // A name such as shop-prod may as well be one of many applications in a cluster.
  const isPlain = named.every(({ name }) => PLAIN_ENVIRONMENT.test(usualSpelling(name)));
  const isAlike = (): boolean =>
    2 * named.length > folders.length &&
    (sharesOf(named).some((share) => share > 0) ||
      named.every(({ name }) => PLAIN_ENVIRONMENT.test(usualSpelling(name).split(/[-_.\d]/)[0] ?? "")));
  return isPlain || isAlike() ? named : named.filter(({ name }) => PLAIN_ENVIRONMENT.test(usualSpelling(name)));
}

function copiesAmong(folders: readonly Folder[]): Folder[] {
  const filled =
    folders.length > 1 ? folders.filter((folder) => !TRIAL_FOLDER.test(folder.name) && keysIn(folder).size > 0) : [];
  const shares = sharesOf(filled);
  const copies = filled.filter((_, index) => (shares[index] ?? 0) > 0.5);
  return 2 * copies.length > filled.length ? copies : [];
}

function groupsIn(top: Folder, { flux, given }: Landmarks, looksForCopies: boolean): Group[] {
  const groups: Group[] = [];
  const leadsTo = (folder: string, inner: string): boolean => folder === "" || `${inner}/`.startsWith(`${folder}/`);
  const membersOf = (
    folder: Folder,
    above: Group | undefined,
    isMember: boolean,
  ): Pick<Group, "members" | "isCertain"> => {
    const candidates = [...folder.children.values()].filter(
      ({ name }) => !SHARED_FOLDER.test(name) && !name.startsWith("."),
    );
    const bootstrapped = candidates.filter((each) => flux.some((inner) => leadsTo(each.path, inner)));
    if (folder.name === "clusters" && !above) return { members: candidates, isCertain: true };
    if (bootstrapped.length > 1) return { members: bootstrapped, isCertain: true };
    if (HOLDER.test(folder.name) && !above?.isCertain)
      return { members: referToEachOther(candidates) ? [] : candidates, isCertain: false };
    const environments = above && !isMember ? [] : environmentsAmong(candidates);
    const guessed =
      environments.length > 1 ? environments : isMember || (!above && looksForCopies) ? copiesAmong(candidates) : [];
    return { members: referToEachOther(guessed) ? [] : guessed, isCertain: false };
  };
  const visit = (folder: Folder, above: Group | undefined, isMember: boolean): void => {
    const isAside = !isMember && folder !== top && (TRIAL_FOLDER.test(folder.name) || NOT_DEPLOYED.test(folder.name));
    if (isAside || folder.children.size === 0 || flux.includes(folder.path)) return;
    const found = given.some((each) => leadsTo(each, folder.path)) ? membersOf(folder, above, isMember) : undefined;
    const group =
      found && found.members.length > 0 && (found.isCertain || found.members.length <= MAX_GUESSED)
        ? { ...found, above }
        : undefined;
    if (group) groups.push(group);
    const members = new Set(group?.members);
    for (const child of folder.children.values()) visit(child, members.has(child) ? group : above, members.has(child));
  };
  visit(top, undefined, false);
  return groups;
}

/** Groups that share a name, or lie in one another, are about the same clusters. */
function familiesOf(groups: readonly Group[]): Group[][] {
  const familyOf = new Map<Group | string, Group[]>();
  for (const group of groups) {
    const links = [
      group,
      ...(group.above ? [group.above] : []),
      ...group.members.map(({ name }) => usualSpelling(name)),
    ];
    const [family = [], ...others] = unique(
      links.flatMap((link) => (familyOf.has(link) ? [familyOf.get(link) as Group[]] : [])),
    );
    family.push(group, ...others.flat());
    if (others.length > 0) for (const [key, each] of familyOf) if (others.includes(each)) familyOf.set(key, family);
    for (const link of links) familyOf.set(link, family);
  }
  return unique([...familyOf.values()]);
}

/** How surely the family's folders are clusters. Overlays of other names may be options of one application among many. */
function rankOf(family: readonly Group[], all: readonly Item[]): number {
  const members = family.flatMap((group) => group.members);
  const [names, items] = [
    unique(members.map(({ name }) => usualSpelling(name))),
    unique(members.flatMap((each) => each.items)),
  ];
  if (names.length < 2) return 0;
  const isBuilt = items.some(({ isBuild }) => isBuild);
  const counted = (among: readonly Item[]): number =>
    among.filter(
      ({ isBuild, folder }) => (isBuild ?? false) === isBuilt && !folder.some((part) => SHARED_FOLDER.test(part)),
    ).length;
  const kind = family.some(({ isCertain }) => isCertain)
    ? 3
    : names.filter(isEnvironment).length > 1
      ? 2
      : 2 * counted(items) >= counted(all)
        ? 1
        : 0;
  return kind && (items.some(({ isDeployed }) => isDeployed) ? 4 : 0) + kind + items.length / (2 * all.length);
}

/** Gives the names of the alternatives that a folder lies in, the outermost first. None if it is for all clusters. */
export function labellerOf(
  items: readonly Item[],
  landmarks: Landmarks,
): (folder: readonly string[]) => readonly string[] {
  const top: Folder = { name: landmarks.top, path: "", children: new Map(), items: [] };
  for (const item of items) {
    let folder = top;
    for (const name of item.folder) {
      const above = folder;
      folder = getOrCreate(above.children, name, () => ({
        name,
        path: above === top ? name : `${above.path}/${name}`,
        children: new Map(),
        items: [],
      }));
      folder.items.push(item);
    }
  }
  const bestFamily = (looksForCopies: boolean): Group[] | undefined =>
    familiesOf(groupsIn(top, landmarks, looksForCopies))
      .map((family) => ({ family, rank: rankOf(family, items) }))
      .filter(({ rank }) => rank > 0)
      .sort((a, b) => b.rank - a.rank)[0]?.family;
  const family = bestFamily(false) ?? bestFamily(true) ?? [];
  const members = new Set(family.flatMap((group) => group.members));
  const namesOf = (folders: readonly Folder[]): Set<string> => new Set(folders.map(({ name }) => usualSpelling(name)));
  const nested = family.filter(({ above }) => above);
  const inner = namesOf(nested.flatMap((group) => group.members));
  const regions = namesOf(
    [...members].filter(({ children }) =>
      nested.some(({ members: [first] }) => first && children.get(first.name) === first),
    ),
  );
  return (parts) => {
    const label: string[] = [];
    let [folder, above]: [Folder | undefined, string | undefined] = [top, undefined];
    for (const name of family.length > 0 ? parts : []) {
      folder = folder?.children.get(name);
      // A folder without one beside it, as overlays/eu/prod where another application has overlays/eu/dev too.
      const isInner: boolean =
        above !== undefined &&
        !SHARED_FOLDER.test(name) &&
        (inner.has(usualSpelling(name)) || regions.has(usualSpelling(above)));
      above = isInner || (folder && members.has(folder)) ? name : undefined;
      if (above !== undefined) label.push(name);
    }
    return label;
  };
}
