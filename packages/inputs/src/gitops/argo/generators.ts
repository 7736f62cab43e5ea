/** The sets of parameters that an ApplicationSet's generators give. */
import path from "node:path";
import { canonicalJson, dig, isRecord, type Json, listOf, textAt, textOf, withoutKeys } from "@rolegraph/manifests";
import { count, groupBy, type Requirement, requirementsOf, satisfies, unique } from "@rolegraph/rbac";
import picomatch from "picomatch";
import { settingsIn } from "../../expanders/helm/chart.ts";
import type { Deployment } from "../deployment.ts";
import { NotFollowed, OR_REVIEW, REVIEW_HINT } from "../not-followed.ts";
import { mergedMaps, scalarText } from "../objects.ts";
import { readValuesFile } from "../release.ts";
import { filledIn } from "./templates.ts";

export const MAX_APPLICATIONS = 10_000;

export function requireFew(amount: number): void {
  if (amount > MAX_APPLICATIONS)
    throw new NotFollowed(
      `generates more than the limit of ${count(MAX_APPLICATIONS, "Application")}`,
      `Split it. ${OR_REVIEW}`,
    );
}

const invalid = (what: string): NotFollowed =>
  new NotFollowed(`has ${what}, which Argo CD refuses`, "Mend its generators.", "failed-build");

/** `{a: {b: [c]}}` as `{"a.b.0": "c"}`. */
function flattened(value: unknown, above = ""): [string, string][] {
  if (typeof value !== "object" || value === null) return [[above, String(value)]];
  return Object.entries(value).flatMap(([key, each]) => flattened(each, above === "" ? key : `${above}.${key}`));
}

const normalized = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^-a-z\d.]/g, "-")
    .slice(0, 253)
    .replace(/^[-.]+|[-.]+$/g, "");

/** Go templates get maps, and the older templates flat names. */
function parametersOfPath(isGo: boolean, prefix: string | undefined, folder: string, filename?: string): Json {
  const names = {
    basename: path.posix.basename(folder),
    basenameNormalized: normalized(path.posix.basename(folder)),
    ...(filename !== undefined && { filename, filenameNormalized: normalized(filename) }),
  };
  const segments = folder.split("/");
  if (isGo) {
    const own = { path: { path: folder, ...names, segments } };
    return prefix === undefined ? own : { [prefix]: own };
  }
  const key = prefix === undefined ? "path" : `${prefix}.path`;
  return Object.fromEntries([
    [key, folder],
    ...flattened(names, key),
    ...segments.map((each, index) => [`${key}[${String(index)}]`, each] as const),
  ]);
}

async function fromGit(deployment: Deployment, git: unknown): Promise<Json[]> {
  const { sources } = deployment;
  const [isGo, prefix] = [deployment.spec.goTemplate === true, textAt(git, "pathParamPrefix")];
  const source = await sources.open(textOf(dig(git, "repoURL")), scalarText(dig(git, "revision")));
  const picked = (
    items: readonly unknown[],
    names: readonly string[],
    options: picomatch.PicomatchOptions,
  ): string[] => {
    const [included, excluded] = [false, true]
      .map((isExcluded) =>
        items.flatMap((each) => ((dig(each, "exclude") === true) === isExcluded ? (textAt(each, "path") ?? []) : [])),
      )
      .map((globs) => picomatch(globs, { dot: true, nobrace: true, noext: true, nonegate: true, ...options }));
    const matching = names.filter((name) => included?.(name) && !excluded?.(name)).sort();
    requireFew(matching.length);
    return matching;
  };
  const [directories, listing] = [listOf(dig(git, "directories")), sources.listing(source)];
  const foldersOf = (name: string): string[] =>
    name
      .split("/")
      .slice(0, -1)
      .map((_, index, parts) => parts.slice(0, index + 1).join("/"));
  const sets =
    directories.length > 0
      ? picked(
          directories,
          unique(listing.flatMap(foldersOf)).filter((each) => !/(?:^|\/)\./.test(each)),
          { noglobstar: true },
        ).map((folder) => parametersOfPath(isGo, prefix, folder))
      : // As in git's own patterns, a star crosses folders.
        picked(listOf(dig(git, "files")), listing, { bash: true }).flatMap((name) => {
          const real = sources.find(deployment, source, name);
          const content = (real === undefined ? undefined : settingsIn(readValuesFile(deployment, real).text)) ?? {};
          const place = parametersOfPath(isGo, prefix, path.posix.dirname(name), path.posix.basename(name));
          return listOf(content).map((each) => {
            if (!isRecord(each)) throw invalid(`a file of parameters that is no map, ${name}`);
            return { ...(isGo ? each : Object.fromEntries(flattened(each))), ...place };
          });
        });
  requireFew(sets.length);
  const values = dig(git, "values");
  if (!isRecord(values)) return sets;
  const filled = await filledIn(deployment, values, sets);
  return sets.map((set, index) => ({
    ...set,
    ...(isGo ? { values: filled[index] } : Object.fromEntries(flattened(filled[index], "values"))),
  }));
}

function fromList({ spec }: Deployment, list: unknown): Json[] {
  const written = textAt(list, "elementsYaml");
  const elements = [...listOf(dig(list, "elements")), ...listOf(written === undefined ? [] : settingsIn(written))];
  if (!elements.every(isRecord)) throw invalid("an element of a list that is no map");
  return spec.goTemplate === true ? elements : elements.map((each) => Object.fromEntries(flattened(each)));
}

async function fromMatrix(deployment: Deployment, matrix: unknown, depth: number): Promise<Json[]> {
  const [first, second, ...more] = listOf(dig(matrix, "generators"));
  if (second === undefined || more.length > 0) throw invalid("a matrix of more or fewer than two generators");
  const rows = await parametersOf(deployment, first, depth);
  // The second may use the parameters of the first. Its own `values` are filled in later.
  const values = dig(second, "git", "values");
  const bare = values === undefined ? second : mergedMaps(second, { git: { values: null } });
  const generators = await filledIn(deployment, bare, rows);
  const known = new Map<string, Json[]>();
  const sets: Json[] = [];
  for (const [index, row] of rows.entries()) {
    const key = JSON.stringify(generators[index]);
    const columns = known.get(key) ?? (await parametersOf(deployment, generators[index], depth));
    known.set(key, columns);
    requireFew(sets.length + columns.length);
    const both = columns.map((column) => mergedMaps(column, row) as Json);
    const filled = values === undefined ? [] : await filledIn(deployment, values, both);
    const valuesAt = (at: number): Json =>
      deployment.spec.goTemplate === true
        ? { values: filled[at] }
        : Object.fromEntries(flattened(filled[at], "values"));
    for (const [at, set] of both.entries())
      sets.push(values === undefined ? set : (mergedMaps(valuesAt(at), set) as Json));
  }
  return sets;
}

async function fromMerge(deployment: Deployment, merge: unknown, depth: number): Promise<Json[]> {
  const keys = listOf(dig(merge, "mergeKeys")).map(textOf);
  const keyOf = (set: Json): string => canonicalJson(keys.map((key) => set[key]));
  const all: Json[][] = [];
  for (const generator of listOf(dig(merge, "generators"))) all.push(await parametersOf(deployment, generator, depth));
  const [base = [], ...overrides] = all;
  const byKey = all.map((sets) => groupBy(sets, keyOf));
  if (keys.length === 0 || overrides.length === 0) throw invalid("a merge without keys, or of one generator");
  if (byKey.some(({ size }, index) => size !== all[index]?.length)) throw invalid("a merge whose keys are not unique");
  return base.map((set) => byKey.flatMap((each) => each.get(keyOf(set)) ?? []).reduce<unknown>(mergedMaps, {}) as Json);
}

/** What generators read of the clusters that the repository registers with Argo CD. */
function registeredClusters({ neighbours }: Deployment): string[] {
  return neighbours
    .all("Secret")
    .filter(({ value }) => /"argocd\.argoproj\.io\/secret-type":"cluster"/.test(JSON.stringify(value)))
    .map(({ value }) => canonicalJson(withoutKeys(value, (key) => /^(?:config|sops)$/.test(key))))
    .sort();
}

export async function parametersOf(deployment: Deployment, generator: unknown, depth = 0): Promise<Json[]> {
  if (depth > 2) throw invalid("generators that nest more than two deep");
  const { selector, ...rest } = isRecord(generator) ? generator : ({} as Json);
  const all: Json[] = [];
  for (const [type, settings] of Object.entries(rest)) {
    const sets =
      type === "list"
        ? fromList(deployment, settings)
        : type === "git"
          ? await fromGit(deployment, settings)
          : type === "matrix"
            ? await fromMatrix(deployment, settings, depth + 1)
            : type === "merge"
              ? await fromMerge(deployment, settings, depth + 1)
              : undefined;
    if (!sets) {
      deployment.restsOn.push(...registeredClusters(deployment));
      throw new NotFollowed(`has a ${type.slice(0, 40)} generator, whose results only Argo CD knows`, REVIEW_HINT);
    }
    requireFew(all.length + sets.length);
    all.push(...sets);
  }
  if (!isRecord(selector)) return all;
  const labels = dig(selector, "matchLabels");
  const requirements = requirementsOf({
    matchLabels: Object.fromEntries(flattened(isRecord(labels) ? labels : {})),
    matchExpressions: listOf(selector.matchExpressions)
      .filter(isRecord)
      .map((each) => ({
        key: textOf(each.key),
        operator: each.operator as Requirement["operator"],
        values: listOf(each.values).map(String),
      })),
  });
  return all.filter((set) => requirements.every((each) => satisfies(Object.fromEntries(flattened(set)), each)));
}
