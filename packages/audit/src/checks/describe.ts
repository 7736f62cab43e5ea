/** A violation with its proof: a request that the API server confirms, the grants behind it, and what ends it. */
import {
  allowsSomeName,
  count,
  decide,
  type DenialHint,
  denialHints,
  EVERYTHING,
  formatRef,
  formatRequest,
  type Grant,
  type Identity,
  identityIn,
  isSuperuser,
  joinWords,
  type Match,
  memoize,
  namespaceOf,
  namespacesIn,
  type Origin,
  type Policy,
  realRequest,
  type Request,
  type SubjectAccessReviewSpec,
  subjectAccessReviewSpecOf,
  type Role,
  type Subject,
  unique,
  verdictOf,
} from "@rolegraph/rbac";
import type { Edge } from "../escalations/vertex.ts";
import type { PathStep } from "../escalations/paths.ts";
import { HeldCapability } from "../risks/held-capability.ts";
import { ADMIN, idOf } from "../risks/risk-rule.ts";
import { isNamedRule } from "../risks/scoped-permissions.ts";
import { type CutEdit, smallestCut } from "./cut.ts";
import type { Check } from "./resolve.ts";
import { formatPattern } from "./resource-names.ts";
import { NAMESPACE } from "./subject-patterns.ts";
import { type CheckEvaluation, type RawViolation, refusalsOf } from "./violations.ts";

const NAMESPACES_SHOWN = 20;

export interface Violation {
  readonly check: string;
  readonly subject: Subject;
  /** Follows the subject: "may get secrets in namespace prod". */
  readonly message: string;
  /** Allowed for `only` and `never`, refused for `must`. For an indirect violation it is the subject's first step. */
  readonly request: SubjectAccessReviewSpec;
  readonly grants: readonly Grant[];
  /** The first namespaces in which the check is violated. Absent for cluster-wide. */
  readonly namespaces?: readonly string[];
  /** For an indirect violation: the way, and the check's request at its end. */
  readonly steps?: readonly PathStep[];
  readonly goal?: Request;
  /** Empty for `must`, and for a member of system:masters. */
  readonly cut: readonly CutEdit[];
  /** For `must`: the bindings and rules that nearly allow the request. */
  readonly nearMisses?: readonly DenialHint[];
}

/** The check in one sentence. */
export function sentenceOf({
  kind,
  spec,
  subjects,
  limits,
  requests: { verbs, resources, except = [], urls = [], names, namespaces },
}: Check): string {
  const list = (words: readonly string[]): string => joinWords(words, 4, kind === "must" ? "and" : "or");
  const who = joinWords([spec[kind] ?? []].flat(), 3);
  const what = [
    verbs.includes("*") ? "use any verb on" : list(verbs),
    list([...resources.map((each) => formatPattern(each).replace(/^\*$/, "any resource")), ...urls]),
    except.length > 0 && `but ${joinWords(except.map(formatPattern), 3)}`,
    names && `named ${list(names.map(({ text }) => text))}`,
    namespaces && `in ${list(namespaces.map(({ text }) => text))}`,
  ]
    .filter(Boolean)
    .join(" ");
  const lead =
    kind === "must"
      ? `${who} must be able to`
      : kind === "never"
        ? `${who} may never`
        : who === ""
          ? "Nobody may"
          : `Only ${who} may`;
  const own = subjects.some(({ template }) => template !== undefined)
    ? `, where ${NAMESPACE} is the request's own`
    : "";
  return `${lead} ${what}${spec.indirect ? ", even indirectly" : ""}${limits.size > 0 ? `, ${limits.size === subjects.length ? "each" : "some"} in certain namespaces only` : ""}${own}.`;
}

function wordsFor(policy: Policy, request: Request, { requests }: Check): string {
  const namespace = namespaceOf(request);
  const isFuture =
    namespace !== undefined &&
    !namespacesIn(policy).has(namespace) &&
    requests.namespaces?.every(({ literal }) => literal !== namespace);
  return formatRequest(request) + (isFuture ? ", once that exists" : "");
}

/** The request with which the subject starts on a way. */
function requestOfStep(
  policy: Policy,
  identity: Identity,
  { permissions, confinedTo, matches }: HeldCapability,
  towards: string | undefined,
): Request | undefined {
  for (const { subjectBinding, rules } of matches) {
    const namespace = subjectBinding.binding.namespace ?? confinedTo ?? towards;
    for (const { rule } of rules) {
      for (const wanted of permissions.filter((each) => allowsSomeName(rule, each))) {
        const request = realRequest(policy.catalog, {
          ...wanted,
          name: rule.resourceNames?.[0] || undefined,
          namespace,
        });
        if (verdictOf(policy, identity, request) === "yes") return request;
      }
    }
  }
  return undefined;
}

/** The matches whose removal closes a step: those of the permission that the subject's own binding gives. */
function matchesOfStep({ capability }: Edge): readonly Match[] {
  const needs = capability?.step.needs ?? [];
  return (
    (
      needs.find(({ matches }) =>
        matches.some(({ subjectBinding }) => subjectBinding === capability?.subjectBinding),
      ) ?? needs[0]
    )?.matches ?? []
  );
}

/** Tells the rules that serve somebody who does not violate the check. */
const sharedRulesOf = memoize(({ policy, violations }: CheckEvaluation): ((origin: Origin) => boolean) => {
  const violators = new Set(violations.map(({ subject }) => idOf(subject)));
  // A feeder is seldom bound itself, and a rule that reaches everybody through one is the thing to change.
  const isShared = memoize((role: Role) =>
    policy.bindingsTo(role).some(({ subjects }) => subjects.some((each) => !violators.has(idOf(each)))),
  );
  return ({ role }) => isShared(role);
});

function describeRefusal(
  evaluation: CheckEvaluation,
  { subject, request }: RawViolation & { request: Request },
): Violation {
  const { policy, check } = evaluation;
  const identity = identityIn(policy, subject);
  const namespaces = new Set<string>();
  for (const refused of check.requests.namespaces ? refusalsOf(evaluation, subject) : [])
    if (namespaces.add(namespaceOf(refused) ?? "").size >= NAMESPACES_SHOWN) break;
  const words = wordsFor(policy, request, check);
  return {
    check: check.name,
    subject,
    message: `may not ${words}${words === formatRequest(request) ? "" : " (existingNamespaces: true leaves such namespaces out)"}`,
    request: subjectAccessReviewSpecOf(identity, request),
    grants: [],
    namespaces: namespaces.size > 0 ? [...namespaces] : undefined,
    cut: [],
    nearMisses: denialHints(policy, identity, request),
  };
}

export function describeViolation(evaluation: CheckEvaluation, violation: RawViolation): Violation {
  const { policy, check, set, ways } = evaluation;
  const { subject, matches, firstSteps = [] } = violation;
  if (check.kind === "must" && violation.request)
    return describeRefusal(evaluation, { ...violation, request: violation.request });
  const identity = identityIn(policy, subject);
  const [firstStep] = firstSteps;
  const way = matches.length === 0 && firstStep ? ways?.follow(firstStep) : undefined;
  // The strongest proof: cluster-wide before one namespace, and every name before a few.
  const first = matches.find(({ subjectBinding }) => subjectBinding.binding.namespace === undefined) ?? matches[0];
  const rules = first
    ? first.rules.toSorted((a, b) => Number(isNamedRule(a)) - Number(isNamedRule(b))).map(({ rule }) => rule)
    : EVERYTHING;
  const witness = (): Request | undefined => {
    if (way && firstStep?.capability)
      return requestOfStep(policy, identity, firstStep.capability, namespaceOf(way.goal)) ?? way.goal;
    for (const rule of rules)
      for (const request of set.allowedBy(rule, first?.subjectBinding.binding.namespace)) return request;
    return undefined;
  };
  const request = violation.request ?? witness();
  if (!request) throw new Error("A violation has no request.");

  const scopes = unique(
    way ? [namespaceOf(way.goal)] : matches.map(({ subjectBinding }) => subjectBinding.binding.namespace),
  );
  const local = scopes.includes(undefined) ? [] : scopes.filter((each) => each !== undefined);
  const elsewhere = local.length > 1 ? `, and in ${count(local.length - 1, "other namespace")}` : "";
  const route = way?.steps
    .filter(({ rule }, index) => rule !== ADMIN || index === 0)
    .map(({ action, namespace, object }) =>
      [action, namespace && `in ${namespace}`, object && `(${formatRef(object)})`].filter(Boolean).join(" "),
    );
  const wide =
    first && first.subjectBinding.binding.namespace === undefined && check.requests.namespaces
      ? ", by a cluster-wide grant"
      : "";
  return {
    check: check.name,
    subject,
    message: way
      ? `can ${route?.join(", then ") ?? ""}, and so ${wordsFor(policy, way.goal, check)}`
      : `may ${wordsFor(policy, request, check)}${wide}${elsewhere}`,
    request: subjectAccessReviewSpecOf(identity, request),
    grants: decide(policy, identity, request).grants,
    namespaces: local.length > 0 ? local.slice(0, NAMESPACES_SHOWN) : undefined,
    ...way,
    cut: isSuperuser(identity)
      ? []
      : smallestCut(policy, [...matches, ...firstSteps.flatMap(matchesOfStep)], sharedRulesOf(evaluation)),
  };
}
