import {
  allSubjectRisks,
  allPaths,
  cutsOf,
  describePath,
  describeRisk,
  risksOfIdentity,
  fingerprintOf,
  fingerprintOfPath,
  groupRisks,
  hasSameRisks,
  isDefaultRisk,
  pathsOf,
  RISK_RULES,
  TARGETS,
} from "@rolegraph/audit";
import type { Escalation, SubjectRisk, Path, Risk } from "@rolegraph/audit";
import {
  getOrCreate,
  formatRef,
  groupBy,
  keyOf,
  memoize,
  SEVERITIES,
  type Identity,
  type ObjectRef,
  type Policy,
  type Severity,
  type Subject,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import {
  flag,
  identityFrom,
  identityParams,
  matcher,
  optional,
  pageOf,
  paging,
  repeated,
  type Page,
} from "../params/common.ts";
import { question } from "../question.ts";
import { beforeOf } from "./diff.ts";
import { checkRuleNames, countsOf, severityParam } from "./lint.ts";

const common = { ...identityParams, q: optional, builtIn: flag, accepted: repeated, fingerprints: flag, ...paging };

interface Audit<Item> extends Page<Item> {
  /** How many results Kubernetes' own bindings give. They are among `items` only with `builtIn`. */
  readonly builtIn: number;
  /** How many of the fingerprints given as `accepted` were found, and left out. */
  readonly accepted: number;
  /** With `fingerprints`: those of all results, accepted or not. */
  readonly fingerprints?: readonly string[];
}

function identityIn(params: { user?: string; group?: readonly string[] }): Identity | undefined {
  return params.user !== undefined || params.group?.length ? identityFrom(params) : undefined;
}

function without<Item>(
  items: readonly Item[],
  accepted: Iterable<string>,
  fingerprint: (item: Item) => string,
): readonly Item[] {
  const known = new Set(accepted);
  return known.size === 0 ? items : items.filter((item) => !known.has(fingerprint(item)));
}

const split = memoize((subjectRisks: readonly SubjectRisk[]) => ({
  own: subjectRisks.filter((each) => !isDefaultRisk(each)),
  fromDefaults: subjectRisks.filter(isDefaultRisk),
}));
const folded = memoize(groupRisks);
const ownPaths = memoize((paths: readonly Path[]) => paths.filter(({ fromDefaults }) => !fromDefaults));
const byTarget = memoize((paths: readonly Path[]) => groupBy(paths, ({ target }) => target));
const cuts = memoize(cutsOf);

export const risks = question({
  summary: "Dangerous access, the furthest-reaching first. With a user or group, that subject's alone.",
  params: z.object({ ...common, severity: severityParam, ignore: repeated }),
  answer({ policy }, params): Audit<Risk> & { counts: Record<Severity, number> } {
    const { severity, ignore = [], accepted = [], q } = params;
    checkRuleNames(ignore, RISK_RULES);
    const identity = identityIn(params);
    const all = identity ? risksOfIdentity(policy, identity) : allSubjectRisks(policy);
    const { own, fromDefaults } = split(all);
    const wanted = params.builtIn ? all : own;
    const fresh = without(wanted, accepted, fingerprintOf);
    const matches = matcher(q);
    const isShown = ({ rule, subject, namespace = "" }: SubjectRisk): boolean =>
      !ignore.includes(rule.name) && matches(`${rule.name} ${rule.title} ${formatRef(subject)} ${namespace}`);
    const results = folded(q !== undefined || ignore.length > 0 ? fresh.filter(isShown) : fresh);
    return {
      ...pageOf(severity ? results.filter(([first]) => first?.severity === severity) : results, params, (members) =>
        describeRisk(policy, members),
      ),
      counts: countsOf(results.flatMap(([first]) => first ?? [])),
      builtIn: fromDefaults.length,
      accepted: wanted.length - fresh.length,
      fingerprints: params.fingerprints ? wanted.map(fingerprintOf) : undefined,
    };
  },
});

export interface Escalations extends Audit<Escalation> {
  /** How many subjects reach each target, before `target` narrows them. */
  readonly targets: readonly { readonly name: string; readonly title: string; readonly count: number }[];
  /** The bindings whose removal leaves the most subjects without a path to cluster-admin. */
  readonly cuts: readonly { readonly binding: ObjectRef; readonly paths: number }[];
}

export const escalations = question({
  summary:
    "The shortest chain from each subject to cluster-admin and to each other target. With a user or group, that subject's alone.",
  params: z.object({ ...common, target: optional }),
  answer({ policy }, params): Escalations {
    const { target, accepted = [], q } = params;
    checkRuleNames(
      target === undefined ? [] : [target],
      Object.keys(TARGETS).map((name) => ({ name })),
      "target",
    );
    const identity = identityIn(params);
    const all = identity ? pathsOf(policy, identity) : allPaths(policy);
    const wanted = params.builtIn ? all : ownPaths(all);
    const fresh = without(wanted, accepted, fingerprintOfPath);
    const matches = matcher(q);
    const found = q === undefined ? fresh : fresh.filter(({ subject }) => matches(formatRef(subject)));
    const targets = Object.entries(TARGETS).map(([name, { title }]) => ({
      name,
      title,
      count: byTarget(found).get(name)?.length ?? 0,
    }));
    return {
      ...pageOf(target === undefined ? found : (byTarget(found).get(target) ?? []), params, (path) =>
        describePath(policy, path),
      ),
      targets: targets.filter(({ count }) => count > 0),
      cuts: cuts(wanted),
      builtIn: all.length - ownPaths(all).length,
      accepted: wanted.length - fresh.length,
      fingerprints: params.fingerprints ? wanted.map(fingerprintOfPath) : undefined,
    };
  },
});

export interface Powerful {
  readonly subject: Subject;
  readonly severity: Severity;
  /** The titles of its risks, the most severe first. */
  readonly powers: readonly string[];
}

export const powerful = question({
  summary: "The subjects with the most dangerous access, apart from Kubernetes' own.",
  params: z.object(paging),
  answer({ policy }, page): Page<Powerful> {
    const weightOf = ({ rule, severity }: SubjectRisk): number =>
      rule.name === "cluster-admin" ? 1e7 : ([1e4, 1, 0.01][SEVERITIES.indexOf(severity)] ?? 0);
    const subjects = new Map<Subject, { weight: number; subjectRisks: SubjectRisk[] }>();
    for (const subjectRisk of split(allSubjectRisks(policy)).own) {
      const entry = getOrCreate(subjects, subjectRisk.subject, () => ({
        weight: 0,
        subjectRisks: [] as SubjectRisk[],
      }));
      entry.weight += weightOf(subjectRisk);
      entry.subjectRisks.push(subjectRisk);
    }
    return pageOf(
      [...subjects].sort(([, a], [, b]) => b.weight - a.weight),
      page,
      ([subject, { subjectRisks }]) => {
        const ordered = subjectRisks.toSorted((a, b) => weightOf(b) - weightOf(a));
        return {
          subject,
          severity: ordered[0]?.severity ?? "note",
          powers: [...new Set(ordered.map(({ rule }) => rule.title))],
        };
      },
    );
  },
});

export interface RiskChanges {
  readonly risks: Page<Risk>;
  readonly paths: Page<Escalation>;
}

/** The results of `own` that `isKnown` does not find among the same subject's in `other`. */
function unmatched<Item extends { readonly subject: Subject }>(
  own: readonly Item[],
  other: readonly Item[],
  isKnown: (item: Item, theirs: readonly Item[], index: number) => boolean,
): Item[] {
  const theirs = new Map(
    [...groupBy(other, ({ subject }) => subject)].map(([subject, items]) => [keyOf(subject), items]),
  );
  return [...groupBy(own, ({ subject }) => subject)].flatMap(([subject, items]) => {
    const known = theirs.get(keyOf(subject)) ?? [];
    return items.filter((item, index) => !isKnown(item, known, index));
  });
}

const byScope = memoize((subjectRisks: readonly SubjectRisk[]) => groupBy(subjectRisks, ({ namespace }) => namespace));

/** What is held cluster-wide is held in each namespace, and an administrator holds everything. */
function isExposed(
  { rule, namespace, capability }: SubjectRisk,
  theirs: readonly SubjectRisk[],
  index: number,
): boolean {
  if (theirs[index]?.rule === rule && theirs[index].namespace === namespace) return true;
  const scopes = byScope(theirs);
  const covers = (each: SubjectRisk): boolean => each.rule === rule || each.rule.name === "cluster-admin";
  return Boolean(
    scopes.get(namespace)?.some((each) => each.rule === rule) || (capability && scopes.get(undefined)?.some(covers)),
  );
}

function beyond(policy: Policy, other: Policy, page: { limit?: number }): RiskChanges {
  const subjectRisks = unmatched(allSubjectRisks(policy), allSubjectRisks(other), isExposed).filter(
    (each) => !isDefaultRisk(each),
  );
  const paths = unmatched(ownPaths(allPaths(policy)), allPaths(other), (path, theirs) =>
    theirs.some(({ target }) => target === path.target || target === "cluster-admin"),
  );
  return {
    risks: pageOf(groupRisks(subjectRisks), page, (members) => describeRisk(policy, members)),
    paths: pageOf(paths, page, (path) => describePath(policy, path)),
  };
}

export const diffRisks = question({
  summary: "The risks and escalation paths that the proposed change opens and closes.",
  params: z.object({ limit: paging.limit }),
  answer(state, page): { opened: RiskChanges; closed: RiskChanges } {
    const { policy } = beforeOf(state);
    const none = { items: [], total: 0, offset: 0 };
    if (hasSameRisks(policy, state.policy))
      return { opened: { risks: none, paths: none }, closed: { risks: none, paths: none } };
    return { opened: beyond(state.policy, policy, page), closed: beyond(policy, state.policy, page) };
  },
});
