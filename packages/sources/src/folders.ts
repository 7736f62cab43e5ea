/**
 * The parts of a repository that may be deployed by themselves. Laid together, one folder could hide what a change does
 * to another: if staging already gives what the change gives in prod, nobody seems to gain. So each is compared alone too.
 */
import { contentOf, type Definition, environmentsOf, namesEnvironment, refOfPart, settle } from "@rolegraph/manifests";
import {
  compareText,
  getOrCreate,
  groupBy,
  isRole,
  isSameList,
  joinWords,
  keyOf,
  memoize,
  type ObjectRef,
  roleRefOf,
  type Snapshot,
  unique,
} from "@rolegraph/rbac";
import { surplus } from "./changed-gaps.ts";
import type { Comparison, FolderComparison } from "./comparison.ts";
import type { ReadSource } from "./source.ts";
import { type State, stateOver } from "./state.ts";

interface Side {
  readonly read: ReadSource;
  readonly state: State;
}

const isUnder = (folder: string, root: string): boolean => root === folder || root.startsWith(`${folder}/`);
const rootOf = ({ origin }: Definition): string => origin.root;
const identityOf = memoize(({ origin, part }: Definition): string => `${origin.root}\n${contentOf(part)}`);

/** A path and all folders above it, the innermost first. */
function ancestorsOf(root: string): string[] {
  return root.split("/").map((_, index, parts) => parts.slice(0, parts.length - index).join("/"));
}

/** Tells which files and folders are alternatives to a path: those beside it that define one of its objects, or name another environment. */
function alternativesIn(sides: readonly (readonly Definition[])[]): (path: string) => string[] {
  const roots = unique(sides.flat().map(rootOf));
  const shared = sides.flatMap((side) =>
    [
      ...groupBy(
        side.filter(({ part }) => "rbac" in part || "group" in part || "memberList" in part),
        ({ part }) => keyOf(refOfPart(part)),
      ).values(),
    ]
      .map((same) => unique(same.map(rootOf)))
      .filter(({ length }) => length > 1),
  );
  const known = new Map<string, string[]>();
  return (path) =>
    getOrCreate(known, path, () => {
      const parts = path.split("/");
      const [depth, parent] = [parts.length - 1, parts.slice(0, -1).join("/")];
      const beside = (among: readonly string[]): string[][] =>
        among
          .filter((root) => (depth === 0 || isUnder(parent, root)) && !isUnder(path, root))
          .map((root) => root.split("/"));
      const sharing = beside(shared.filter((same) => same.some((root) => isUnder(path, root))).flat());
      const environments = namesEnvironment(parts, depth)
        ? beside(roots).filter((each) => namesEnvironment(each, depth))
        : [];
      return unique([...sharing, ...environments].flatMap((each) => each[depth] ?? []));
    });
}

/** An object that only moved stays where it is deployed, unless it went to an alternative. Such an object counts at its new place on both sides. */
function withMovesUndone(
  before: readonly Definition[],
  after: readonly Definition[],
  alternativesOf: (path: string) => string[],
): readonly Definition[] {
  const arrivals = groupBy(surplus(after, before, identityOf), ({ part }) => contentOf(part));
  const holdsAny = (side: readonly Definition[], folder: string): boolean =>
    side.some((each) => isUnder(folder, rootOf(each)));
  /** As from staging to stage: the one folder is gone, and the other is new. */
  const isRespelt = (from: string, to: string): boolean => {
    const [old, folder] = [ancestorsOf(from), ancestorsOf(to)];
    const [left = "", reached = ""] = [
      old.findLast((each) => !folder.includes(each)),
      folder.findLast((each) => !old.includes(each)),
    ];
    const isEnvironment = environmentsOf(reached).length > environmentsOf(ancestorsOf(reached)[1] ?? "").length;
    return isEnvironment && !holdsAny(after, left) && !holdsAny(before, reached);
  };
  const known = new Map<string, boolean>();
  const isAlternative = (from: string, to: string): boolean =>
    getOrCreate(known, `${from}\n${to}`, () => {
      if (!isSameList(environmentsOf(from), environmentsOf(to))) return true;
      const isBeside = (path: string): boolean => alternativesOf(path).some((other) => from.split("/").includes(other));
      return ancestorsOf(to).some(isBeside) && !isRespelt(from, to);
    });
  const moved = new Map<Definition, Definition>();
  for (const left of surplus(before, after, identityOf)) {
    const arrived = arrivals.get(contentOf(left.part))?.pop();
    if (arrived && !isAlternative(rootOf(left), rootOf(arrived))) moved.set(left, { ...left, origin: arrived.origin });
  }
  return before.map((each) => moved.get(each) ?? each);
}

/** The folder's own objects, the Namespaces that they are in, the operators and, if it binds a role that it lacks, the roles of the others. */
function aloneIn(
  all: readonly Definition[],
  folder: string,
  isOther: (root: string) => boolean,
  isDefault: (role: ObjectRef) => boolean,
): Definition[] {
  const own = all.filter((each) => isUnder(folder, rootOf(each)));
  const objects = own.flatMap(({ part }) => ("rbac" in part ? part.rbac : []));
  const defined = new Set(objects.map(keyOf));
  const lacking = new Set(
    objects
      .flatMap((each) => (isRole(each) || isDefault(roleRefOf(each)) ? [] : keyOf(roleRefOf(each))))
      .filter((key) => !defined.has(key)),
  );
  const homes = new Set(objects.map(({ namespace }) => namespace));
  for (const { part } of own) if ("namespace" in part) homes.delete(part.namespace.name);
  // Without its workload, an operator would count as installed with its default flags.
  const isSetting = ({ part, origin }: Definition): boolean =>
    "namespace" in part
      ? homes.has(part.namespace.name)
      : ("operatorObject" in part || ("workload" in part && part.workload.operators !== undefined)) &&
        !isUnder(folder, origin.root);
  const namespaces = all.filter((each) => isSetting(each) && !isOther(each.origin.root));
  if (lacking.size === 0) return [...namespaces, ...own];
  const isLent = ({ part, origin }: Definition): boolean =>
    "rbac" in part &&
    isRole(part.rbac) &&
    !defined.has(keyOf(part.rbac)) &&
    (part.rbac.kind === "ClusterRole" || lacking.has(keyOf(part.rbac))) &&
    !isOther(origin.root);
  return [...namespaces, ...all.filter(isLent), ...own];
}

function withOperators(
  { objects, order }: ReturnType<typeof settle>,
  { operators }: Snapshot,
): ReturnType<typeof settle> {
  return { objects: { ...objects, operators }, order };
}

type Selection = (all: readonly Definition[]) => Definition[];

function comparisonOf(
  first: Side,
  second: Side,
  before: readonly Definition[],
  after: readonly Definition[],
): Comparison {
  const stateWith = ({ read, state }: Side, definitions: readonly Definition[]): State =>
    stateOver(state.policy.defaults, {
      ...read,
      manifests: read.manifests && { ...read.manifests, ...withOperators(settle(definitions), read.manifests.objects) },
    });
  return { before: stateWith(first, before), after: stateWith(second, after), isFolder: true };
}

/** For each changed file or build: every folder above it alone, and everything but that folder's alternatives. The smallest come first. */
function* foldersAmong(
  first: Side,
  second: Side,
  given: readonly Definition[],
  after: readonly Definition[],
): Generator<FolderComparison> {
  if (new Set([...given, ...after].map(rootOf)).size < 2) return;
  const alternativesOf = alternativesIn([given, after]);
  const before = withMovesUndone(given, after, alternativesOf);
  const changed = [...surplus(after, before, identityOf), ...surplus(before, after, identityOf)];
  const paths = unique(
    changed.flatMap(({ origin: { root, isBuild } }) =>
      ancestorsOf(root).slice(isBuild || alternativesOf(root).length > 0 ? 0 : 1),
    ),
  ).sort((a, b) => b.split("/").length - a.split("/").length || compareText(a, b));

  const { roles } = first.state.policy.defaults;
  const defaults = new Set(roles.map(keyOf));
  const seen = new Set([JSON.stringify([before, after].map((side) => unique(side.map(rootOf))))]);
  for (const path of paths) {
    const others = unique(ancestorsOf(path).flatMap(alternativesOf));
    const isOther = (root: string): boolean =>
      !isUnder(path, root) && root.split("/").some((part) => others.includes(part) && !path.split("/").includes(part));
    const shown = [second.read.manifests?.folder ?? [], path].flat().join("/");
    const parts: [string, Selection][] = [
      [`${shown} alone`, (all) => aloneIn(all, path, isOther, (role) => defaults.has(keyOf(role)))],
      [`${shown}, without ${joinWords(others, 3)}`, (all) => all.filter((each) => !isOther(rootOf(each)))],
    ];
    for (const [name, pick] of parts) {
      const [then, now] = [pick(before), pick(after)];
      const key = JSON.stringify([then, now].map((side) => unique(side.map(rootOf))));
      if (seen.has(key)) continue;
      seen.add(key);
      yield { name, comparison: comparisonOf(first, second, then, now) };
    }
  }
}

/** The folders, then each cluster where several are read together, and all that again without what nothing is known to deploy. */
export function* foldersOf(first: Side, second: Side): Generator<FolderComparison> {
  if (!first.read.manifests) return;
  const sides = [first.read.manifests.definitions, second.read.manifests?.definitions ?? []] as const;
  yield* foldersAmong(first, second, ...sides);
  const contexts = unique(sides.flatMap((side) => side.flatMap(({ origin }) => origin.contexts ?? [])));
  const clusters = contexts.map((name): [string, Selection] => [
    `the cluster ${name}`,
    (all) => all.filter(({ origin }) => origin.contexts?.includes(name)),
  ]);
  const hasSpares = sides.some((side) => side.some(({ origin }) => origin.isSpare));
  const deployed = (hasSpares ? [["the files", (all) => [...all]] satisfies [string, Selection], ...clusters] : []).map(
    ([name, pick]): [string, Selection] => [
      `${name} as deployed`,
      (all) => pick(all).filter(({ origin }) => !origin.isSpare),
    ],
  );
  for (const [name, pick] of [...clusters, ...deployed]) {
    const [before, after] = [pick(sides[0]), pick(sides[1])];
    if (isSameList(before.map(identityOf), after.map(identityOf))) continue;
    yield { name, comparison: comparisonOf(first, second, before, after) };
    yield* foldersAmong(first, second, before, after);
  }
}
