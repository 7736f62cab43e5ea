/** Where a change makes the rules that judge it less strict. Otherwise it could pass by editing them, now or in a second step. */
import type { ManifestFile } from "@rolegraph/manifests";
import { Glob, groupBy, type SourceLocation } from "@rolegraph/rbac";
import { type Acceptance, type Baseline, type BaselineEntry, entriesFor, isWorse } from "./baseline.ts";
import { readPolicyFiles } from "./checks/policy-file.ts";
import type { CheckSpec } from "./checks/schema.ts";

export interface Loosening {
  readonly message: string;
  readonly source?: SourceLocation;
  /** The check that is loosened. */
  readonly check?: string;
}

type Words = string | readonly string[] | undefined;

/** Whether `wide` matches all that `narrow` does. A `?` would match a `*`, and stand for less. */
function coversAll(wide: Words, narrow: Words): boolean {
  const globs = [wide ?? []].flat().map((text) => new Glob(text));
  return [narrow ?? []]
    .flat()
    .every((each) =>
      globs.some(
        (glob) => glob.text === each || (!(glob.text.includes("?") && each.includes("*")) && glob.matches(each)),
      ),
    );
}

/** Resources are not patterns of text: `*.apps` is a group, and `*` holds no URL. */
function holdsAll(wide: Words, narrow: Words): boolean {
  const words = [wide ?? []].flat();
  return [narrow ?? []].flat().every((each) => words.includes(each) || (words.includes("*") && !each.startsWith("/")));
}

/** Whether each entry under `only`, with its namespaces, is within an earlier one. */
function allowsNoMore(now: CheckSpec, then: CheckSpec): boolean {
  const [limits, earlier] = [now, then].map(({ onlyIn = {} }) => new Map(Object.entries(onlyIn)));
  const entries = new Set([then.only ?? []].flat());
  return [now.only ?? []].flat().every((entry) => {
    const own = limits?.get(entry);
    const isWithin = (each: string): boolean =>
      coversAll(each, entry) && (!earlier?.has(each) || (own !== undefined && coversAll(earlier.get(each), own)));
    return (entries.has(entry) && isWithin(entry)) || [...entries].some(isWithin);
  });
}

function isAsStrict(now: CheckSpec, then: CheckSpec): boolean {
  const isAsWide = (key: "namespaces" | "resourceNames"): boolean =>
    now.can[key] === undefined || (then.can[key] !== undefined && coversAll(now.can[key], then.can[key]));
  const subjects =
    then.only === undefined
      ? coversAll(now.never, then.never) && coversAll(now.must, then.must)
      : now.only !== undefined && allowsNoMore(now, then);
  return (
    subjects &&
    holdsAll(now.can.verbs, then.can.verbs) &&
    holdsAll(now.can.resources, then.can.resources) &&
    holdsAll(then.can.exceptResources, now.can.exceptResources) &&
    isAsWide("namespaces") &&
    isAsWide("resourceNames") &&
    (now.indirect === true || !then.indirect) &&
    (now.builtIn === true || !then.builtIn) &&
    (then.existingNamespaces === true || !now.existingNamespaces)
  );
}

/** The earlier checks for which no check is at least as strict now, under whatever name. */
export function loosenedChecks(earlier: readonly ManifestFile[], files: readonly ManifestFile[]): Loosening[] {
  const { checks } = readPolicyFiles(files);
  return readPolicyFiles(earlier).checks.flatMap(({ name, spec, sourceAt }): Loosening | [] => {
    if (!spec || checks.some((each) => each.spec && isAsStrict(each.spec, spec))) return [];
    const same = checks.find((each) => each.name === name);
    return {
      check: name,
      message: `The check ${name} is ${same ? "less strict" : "removed"}.`,
      source: (same?.sourceAt ?? sourceAt)(),
    };
  });
}

/** The entries that accept something new, something worse, or the same for longer. */
export function loosenedBaseline(earlier: Baseline, now: Baseline): Loosening[] {
  const lastsLonger = ({ expires }: Acceptance, then: Acceptance): boolean =>
    then.expires !== undefined && (expires === undefined || expires > then.expires);
  return (["risks", "escalations"] as const).flatMap((section) => {
    const known = groupBy(earlier[section], ({ id }) => id);
    const earlierFor = (id: string): BaselineEntry[] =>
      section === "risks" ? entriesFor(known, id) : (known.get(id) ?? []);
    return now[section]
      .filter((entry) => !earlierFor(entry.id).some((then) => !isWorse(entry, then) && !lastsLonger(entry, then)))
      .map(({ id }) => ({ message: `The baseline accepts ${known.has(id) ? "more, or for longer, of " : ""}${id}.` }));
  });
}
