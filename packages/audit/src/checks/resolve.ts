/** Turns a check's words into sets of requests and subjects, and finds the words that can match nothing. */
import { dnsLabel, dnsSubdomain, type FieldPath } from "@rolegraph/manifests";
import {
  adviceOnVerb,
  closest,
  closestOutsideSeries,
  closestPattern,
  EVERYTHING,
  formatRef,
  gapOver,
  getOrCreate,
  Glob,
  groupBy,
  isSpecialVerb,
  joinResource,
  joinWords,
  memoize,
  namespacesIn,
  namesWithLettersOf,
  type Policy,
  type PolicyRule,
  type Problem,
  qualifiedName,
  RBAC_GROUP,
  type RequestPatterns,
  RequestSet,
  type ResourcePattern,
  roleBindingScope,
  type Severity,
  STANDARD_VERBS,
  type Subject,
  unique,
  URL_VERBS,
} from "@rolegraph/rbac";
import { accountExists } from "../accounts.ts";
import { isBroad } from "../default-policy.ts";
import { idOf } from "../risks/risk-rule.ts";
import { subjectMeant } from "../subject-names.ts";
import { CHECK_KINDS, type WrittenCheck } from "./policy-file.ts";
import { formatPattern, resolveResource } from "./resource-names.ts";
import type { CheckSpec } from "./schema.ts";
import {
  literalOf,
  matchesSubject,
  NAMESPACE,
  parseSubjectPattern,
  patternOf,
  type SubjectPattern,
  subjectsIn,
} from "./subject-patterns.ts";

export interface Check {
  readonly name: string;
  readonly kind: (typeof CHECK_KINDS)[number];
  readonly spec: CheckSpec;
  readonly requests: RequestPatterns;
  readonly subjects: readonly SubjectPattern[];
  /** Those of `subjects` that `onlyIn` confines, with their namespaces. */
  readonly limits: ReadonlyMap<SubjectPattern, readonly Glob[]>;
}

/** One entry of a list, and the ways to object to it. */
interface Word {
  readonly text: string;
  /** The word can match nothing, so the check is not decided. */
  error(message: string): void;
  /** The same, unless the file vouches for the word. */
  doubt(message: string): void;
  /** The word matches nothing, and nearly matches something. The check is decided as it is written, and cannot hold. */
  misspelt(message: string): void;
  /** The word matches nothing today, which may be as it should. */
  warn(message: string): void;
}

/** The verbs that are checked on a resource, beyond those that discovery lists. */
const CHECKED_VERBS = new Map(
  Object.entries({
    roles: ["bind", "escalate"],
    clusterroles: ["bind", "escalate"],
    serviceaccounts: ["impersonate"],
    nodes: ["proxy"],
  }),
);

function resolveVerb({ snapshot, catalog }: Policy, word: Word, hasUrls: boolean): string {
  const verb = word.text.toLowerCase();
  const known = [...STANDARD_VERBS, ...(hasUrls ? URL_VERBS : [])];
  if (verb === "*" || known.includes(verb) || isSpecialVerb(verb)) return verb;
  const { advice } = adviceOnVerb(verb, [...known, "bind", "escalate", "impersonate", "approve"]);
  const isCustom = ({ verbs, apiGroups = [] }: PolicyRule): boolean =>
    verbs.includes(word.text) && apiGroups.some((group) => group !== "*" && !catalog.builtInGroups.has(group));
  if (advice !== undefined || !snapshot.roles.some(({ rules }) => rules.some(isCustom)))
    word.doubt(`There is no verb "${word.text}". ${advice ?? `Choose from: ${known.join(", ")}.`}`);
  return word.text;
}

/** Objects to a resource that no request of the check can be for. */
function checkReach(
  { catalog }: Policy,
  word: Word,
  pattern: ResourcePattern,
  { verbs, namespaces }: Pick<RequestPatterns, "verbs" | "namespaces">,
  kind: Check["kind"],
): void {
  const [name, served] = [
    formatPattern(pattern),
    catalog.builtInGroups.has(pattern.group) ? catalog.find(pattern.group, joinResource(pattern))?.verbs : undefined,
  ];
  const all = served && [...served, ...(CHECKED_VERBS.get(joinResource(pattern)) ?? [])];
  const spare = verbs.filter(
    (verb) =>
      all && (STANDARD_VERBS.includes(verb) || /^(?:bind|escalate|impersonate)$/.test(verb)) && !all.includes(verb),
  );
  const lacks = `${name} has no verb ${joinWords(spare, Infinity, "or")}. It has ${joinWords(all ?? [])}.`;
  if (spare.length > 0 && spare.length === verbs.length) word.doubt(`${lacks} So the check can match nothing there.`);
  else if (spare.length > 0 && kind === "must") word.warn(`${lacks} The check demands it all the same.`);
  const reaches = (verb: string): boolean => roleBindingScope(catalog, { ...pattern, verb }) !== "none";
  if (
    namespaces &&
    !verbs
      .flatMap((verb) => (verb === "*" ? ["get", "bind"] : verb))
      .some((verb) => reaches(verb) && (verb !== "bind" || pattern.group === RBAC_GROUP || reaches("get")))
  )
    word.error(
      `Such requests for ${name} are in no namespace, so namespaces can match none of them. Give them a check without namespaces.`,
    );
}

function resolveNamespace(policy: Policy, word: Word): Glob {
  const [glob, known] = [new Glob(word.text), namespacesIn(policy)];
  const fault = dnsLabel(glob.instance() ?? "");
  if (fault) word.error(`No namespace can be called "${word.text}": a name ${fault}. The wildcards are * and ?.`);
  else if (glob.literal === undefined) {
    if ([...known].some((name) => glob.matches(name))) return glob;
    const [lead, meant] = [`No namespace that was read matches "${word.text}"`, closestPattern(glob, known)];
    if (meant) word.misspelt(`${lead}. Did you mean ${meant}?`);
    else word.warn(`${lead}, so only cluster-wide grants count.`);
  } else if (!known.has(glob.literal) && glob.literal !== "default") {
    const [lead, meant] = [`Nothing that was read is in a namespace ${glob.literal}`, closestPattern(glob, known)];
    if (meant && !gapOver(policy, "rolebindings", glob.literal)) word.misspelt(`${lead}. Did you mean ${meant}?`);
    else word.warn(`${lead}, so only cluster-wide grants count.`);
  }
  return glob;
}

const subjectsByName = memoize((policy: Policy) => {
  const byName = new Map(Array.from(subjectsIn(policy).values(), (each) => [qualifiedName(each), each]));
  const [names, nearest] = [new Set(byName.keys()), new Map<string, string>()];
  // A file names the same few groups in check after check.
  const nearestTo = (name: string): Subject | undefined =>
    byName.get(getOrCreate(nearest, name, () => closestOutsideSeries(name, names) ?? ""));
  return { byName, nearestTo };
});

/** By kind, the subjects of each name. */
const subjectsByKind = memoize((policy: Policy) => {
  const byKind = groupBy(subjectsIn(policy).values(), ({ kind }) => kind);
  return new Map(
    Array.from(byKind, ([kind, subjects]) => {
      const byName = groupBy(subjects, ({ name }) => name);
      return [kind, { byName, names: new Set(byName.keys()) }];
    }),
  );
});

function isMatched(policy: Policy, pattern: SubjectPattern): boolean {
  const known = subjectsByKind(policy).get(pattern.kind);
  return (known ? namesWithLettersOf(pattern.name, known.names) : []).some(
    (name) => pattern.name.matches(name) && known?.byName.get(name)?.some((each) => matchesSubject(pattern, each)),
  );
}

/** For a pattern that matches no known subject: the one that it is likely a typo for. */
function patternMeant(policy: Policy, { kind, namespace, name }: SubjectPattern): string | undefined {
  const place = namespace && closestPattern(namespace, namespacesIn(policy));
  if (place) return `${kind}/${place}/${name.text}`;
  const known = subjectsByKind(policy).get(kind);
  if (!known) return undefined;
  const isInPlace = (each: string): boolean | undefined =>
    known.byName.get(each)?.some((account) => namespace?.matches(account.namespace ?? ""));
  const meant = closestPattern(
    name,
    namespace ? new Set(namesWithLettersOf(name, known.names, 2).filter(isInPlace)) : known.names,
  );
  return meant && [kind, namespace?.text ?? [], meant].flat().join("/");
}

const objectNamesIn = memoize(
  ({ snapshot }: Policy) =>
    new Set(snapshot.roles.flatMap(({ rules }) => rules.flatMap(({ resourceNames = [] }) => resourceNames))),
);

function resolveName(policy: Policy, word: Word): Glob {
  const glob = new Glob(word.text);
  const meant = closestPattern(glob, objectNamesIn(policy.withoutBindings));
  if (meant) word.misspelt(`No rule that was read names an object "${word.text}". Did you mean ${meant}?`);
  return glob;
}

/** An unused entry under `only` lets nobody in, so it costs no search for what was meant unless the list is short. */
const MAX_SPELLCHECKED = 50;

function resolveSubject(policy: Policy, word: Word, kind: Check["kind"], spellcheck: boolean): SubjectPattern[] {
  const pattern = parseSubjectPattern(word.text);
  if (!pattern) {
    word.error(`"${word.text}" names no subject. Write User/NAME, Group/NAME or ServiceAccount/NAMESPACE/NAME.`);
    return [];
  }
  const placeholder = [...word.text.matchAll(/\{(\w+)\}/g)].find(
    ([, name = ""]) => name.toLowerCase() !== "namespace" && (name === "ns" || closest(name, ["namespace"])),
  );
  if (placeholder) {
    word.error(`There is no placeholder ${placeholder[0]}. Did you mean ${NAMESPACE}?`);
    return [];
  }
  const [subject, known] = [literalOf(pattern), subjectsIn(policy)];
  if (
    pattern.namespace &&
    (dnsLabel(pattern.namespace.instance() ?? "") ?? dnsSubdomain(pattern.name.instance() ?? ""))
  ) {
    word.error(`No service account can be called "${word.text}": names have lower-case letters, digits and dashes.`);
  } else if (!subject) {
    if (kind === "only" || isMatched(policy, pattern)) return [pattern];
    if (kind === "must") word.error(`No subject that was read matches "${word.text}", so the check can match nothing.`);
    else {
      const [message, meant] = [
        `No binding that was read names a subject like "${word.text}".`,
        patternMeant(policy, pattern),
      ];
      if (meant) word.misspelt(`${message} Did you mean ${meant}?`);
      else word.warn(message);
    }
  } else if (
    !known.has(idOf(subject)) &&
    !isBroad(subject) &&
    !(subject.kind === "ServiceAccount" && accountExists(policy, subject))
  ) {
    const [name, { byName, nearestTo }] = [qualifiedName(subject), subjectsByName(policy)];
    const near = byName.get(name) ?? subjectMeant(subject) ?? (spellcheck ? nearestTo(name) : undefined);
    const meant = near ? patternOf(near) : kind === "never" ? patternMeant(policy, pattern) : undefined;
    const message = `No binding that was read names ${formatRef(subject)}.${meant ? ` Did you mean ${meant}?` : ""}`;
    // Under only and must, a misspelt subject makes the check fail by itself.
    if (kind === "never" && meant) word.misspelt(message);
    else if (kind === "never" || meant) word.warn(message);
  }
  return [pattern];
}

/** The check is absent if one of the problems is an error, other than the `typos`. */
export function resolveCheck(
  policy: Policy,
  { name, spec, known, sourceAt }: WrittenCheck,
): { check?: Check; problems: Problem[]; typos: Problem[] } {
  const [problems, typos]: [Problem[], Problem[]] = [[], []];
  const kind = CHECK_KINDS.find((each) => spec?.[each] !== undefined);
  if (!spec || !kind) return { problems, typos };
  const wordsOf = (given: string | readonly string[] | undefined, ...path: FieldPath): Word[] =>
    [given ?? []].flat().flatMap((entry, index) =>
      // Names of subjects and objects may hold commas and spaces.
      (path.length === 1 || path[1] === "resourceNames" ? [entry] : entry.trim().split(/[\s,;]+(?=[^\s,;])/)).map(
        (text): Word => {
          const report = (severity: Severity, message: string, list = problems): void =>
            void list.push({ code: "policy", severity, message, source: sourceAt(...path, index) });
          const doubt = (message: string, list: Problem[]): void =>
            void (
              known.has(text) || report("error", `${message} If it is right as it stands, list it under known.`, list)
            );
          return {
            text,
            error: (message) => report("error", message),
            doubt: (message) => doubt(message, problems),
            misspelt: (message) => doubt(message, typos),
            warn: (message) => void (known.has(text) || report("warning", message)),
          };
        },
      ),
    );
  const inCan = (key: keyof CheckSpec["can"]): Word[] => wordsOf(spec.can[key], "can", key);
  const isUrl = ({ text }: Word): boolean => text.startsWith("/");
  const patternIn = (word: Word): ResourcePattern => {
    const { pattern, fault } = resolveResource(policy, word.text);
    if (fault) word.doubt(fault);
    return pattern;
  };

  const [urls, others] = [inCan("resources").filter(isUrl), inCan("resources").filter((word) => !isUrl(word))];
  const verbs = unique(inCan("verbs").map((word) => resolveVerb(policy, word, urls.length > 0)));
  const namespaces =
    spec.can.namespaces === undefined ? undefined : inCan("namespaces").map((word) => resolveNamespace(policy, word));
  const names =
    spec.can.resourceNames === undefined ? undefined : inCan("resourceNames").map((word) => resolveName(policy, word));
  const resources = others.map((word) => {
    const pattern = patternIn(word);
    checkReach(policy, word, pattern, { verbs, namespaces }, kind);
    return pattern;
  });
  for (const url of urls) {
    if (namespaces ?? names) url.error("A URL has no namespace and no name. Give it a check of its own.");
    else if (/\*[^*]/.test(url.text)) url.error("In a URL, a * counts only at the end.");
    else if (!verbs.some((verb) => verb === "*" || URL_VERBS.includes(verb)))
      url.error(`A URL has the verbs ${joinWords(URL_VERBS)}, so the check can match nothing there.`);
  }
  const requests = {
    verbs,
    resources,
    except: inCan("exceptResources").map(patternIn),
    urls: urls.map(({ text }) => text),
    names,
    namespaces,
  };
  const named = wordsOf(spec[kind], kind);
  const [onlyIn, limits] = [new Map(Object.entries(spec.onlyIn ?? {})), new Map<SubjectPattern, Glob[]>()];
  const subjects = named.flatMap((word) => {
    const patterns = resolveSubject(policy, word, kind, kind !== "only" || named.length <= MAX_SPELLCHECKED);
    if (
      patterns.some(({ template }) => template !== undefined) &&
      !EVERYTHING.some((rule) => requestSetIn(policy, { ...requests, namespaces: undefined }).isMetBy(rule, "default"))
    )
      word.error(`These requests are in no namespace, so "${word.text}" can stand for nobody.`);
    const globs = wordsOf(onlyIn.get(word.text), "onlyIn", word.text).map(({ text }) => new Glob(text));
    for (const pattern of globs.length > 0 ? patterns : []) limits.set(pattern, globs);
    return patterns;
  });
  // A key that is not under only lets nobody in. A misspelt one would leave its entry without the limit.
  const entries = new Set(named.map(({ text }) => text));
  for (const key of onlyIn.keys()) {
    const meant = entries.has(key)
      ? undefined
      : closest(
          key,
          [...entries].filter((text) => !onlyIn.has(text)),
        );
    const message = `"${key}" is not under only. Did you mean ${meant ?? ""}?`;
    if (meant) typos.push({ code: "policy", severity: "error", message, source: sourceAt("onlyIn", key) });
  }

  const isValid = (): boolean => problems.every(({ severity }) => severity !== "error");
  const set = requestSetIn(policy, requests);
  if (isValid() && !EVERYTHING.some((rule) => set.isMetBy(rule, undefined)))
    others[0]?.error("No real request has these verbs, resources and names, so the check can match nothing.");
  if (spec.existingNamespaces && set.namespaces(false).next().done)
    inCan("namespaces")[0]?.error("With existingNamespaces, the check can match nothing.");
  const takesAll = (wanted: Subject["kind"]): boolean =>
    subjects.some(
      (each) =>
        !limits.has(each) &&
        each.template === undefined &&
        each.kind === wanted &&
        each.name.matchesAll &&
        each.namespace?.matchesAll !== false,
    );
  if (kind === "only" && takesAll("User") && takesAll("Group") && takesAll("ServiceAccount"))
    named[0]?.error("This lets everyone in, so the check can match nothing.");
  return {
    check: isValid() ? { name, kind, spec, requests, subjects, limits } : undefined,
    problems: [...problems, ...typos],
    typos,
  };
}

export function requestSetIn(policy: Policy, requests: RequestPatterns): RequestSet {
  return new RequestSet(requests, policy.catalog, namespacesIn(policy));
}
