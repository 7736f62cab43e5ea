/** Decides checks. A violation is found without its proof, which is built only for those that are shown. */
import { policyCovering } from "@rolegraph/clouds";
import {
  allBindingsFor,
  getOrCreate,
  identityIn,
  identityOf,
  isSuperuser,
  MASTERS,
  type Match,
  membersOf,
  memoize,
  plainRulesOf,
  type Policy,
  type Request,
  RequestSet,
  rulesWithin,
  type Subject,
  subjectOfUser,
  unique,
  verdictOf,
  whoCanAny,
} from "@rolegraph/rbac";
import { isComponentGrant, isDefaultName } from "../default-policy.ts";
import { EscalationGraph, reachedFrom } from "../escalations/graph.ts";
import { type Edge, subjectAt, type Vertex } from "../escalations/vertex.ts";
import { chainedGraphOf } from "../escalations/indirect-holders.ts";
import {
  type VertexIndex,
  vertexIndexOf,
  waysToRequests,
  type WaysToRequests,
} from "../escalations/ways-to-requests.ts";
import { chainedCapabilitiesOf } from "../risks/capability-index.ts";
import { HeldCapability } from "../risks/held-capability.ts";
import { idOf } from "../risks/risk-rule.ts";
import { namedBy, type NamedSubjects } from "./named-subjects.ts";
import { type Check, requestSetIn } from "./resolve.ts";
import { canonical, patternsIn, SubjectSet } from "./subject-patterns.ts";

export interface RawViolation {
  readonly check: Check;
  readonly subject: Subject;
  /** The bindings and rules that allow a request of the check. Empty for `must`, and for an indirect violation. */
  readonly matches: readonly Match[];
  /** With `indirect`: the subject's own steps that lead to such a request. */
  readonly firstSteps?: readonly Edge[];
  /** The request to show. Without one, any that `matches` allow will do. */
  readonly request?: Request;
}

export interface CheckEvaluation {
  readonly policy: Policy;
  readonly check: Check;
  readonly set: RequestSet;
  readonly violations: readonly RawViolation[];

  readonly ways?: WaysToRequests;
}

const SUPERUSERS: Subject = { kind: "Group", name: MASTERS };

/** For `must`: the subjects that {namespace} stands for, each with its namespaces among those that exist. */
const ownNamespacesIn = memoize((set: RequestSet) =>
  memoize((named: NamedSubjects) => {
    const found = new Map<string, { subject: Subject; namespaces: string[] }>();
    for (const namespace of named.differsByNamespace ? set.allNamespaces(false) : [])
      for (const subject of named.onlyIn(namespace).known())
        getOrCreate(found, idOf(subject), () => ({ subject, namespaces: [] })).namespaces.push(namespace);
    return found;
  }),
);

/** The requests of a `must` check that the subject is certainly refused, the first of each scope. `all` gives every one. */
export function* refusalsOf(
  { policy, check, set }: Pick<CheckEvaluation, "policy" | "check" | "set">,
  subject: Subject,
  all = false,
): Generator<Request> {
  const identity = identityIn(policy, subject);
  const roles = unique(allBindingsFor(policy, identity).flatMap(({ role }) => role ?? []));
  const rules = roles.flatMap((role) => plainRulesOf(policy, role)).filter((rule) => set.mayMeet(rule));
  const named = namedBy(policy)(check);
  // A subject that is named by its namespace is owed nothing in the others.
  const places =
    !named.differsByNamespace || named.everywhere.has(subject)
      ? check.requests.namespaces
        ? set.namespaces(!check.spec.existingNamespaces)
        : [undefined]
      : (ownNamespacesIn(set)(named).get(idOf(subject))?.namespaces ?? []);
  for (const namespace of places) {
    for (const request of set.representatives(rules, namespace)) {
      if (verdictOf(policy, identity, request) !== "no") continue;
      yield request;
      if (!all) break;
    }
  }
}

/** The matches that count against a subject. What Kubernetes gives a component is exempt, but not for a person who joins its group. */
function counting(policy: Policy, check: Check, subject: Subject, matches: readonly Match[]): readonly Match[] {
  if (check.spec.builtIn) return matches;
  return matches.flatMap((match) => {
    if (match.subjectBinding.subject.kind !== subject.kind || !isDefaultName(policy, match.subjectBinding.binding))
      return match;
    const rules = match.rules.filter(({ rule }) => !isComponentGrant(policy, match.subjectBinding, rule));
    return rules.length > 0 ? { subjectBinding: match.subjectBinding, rules } : [];
  });
}

/** Decides the checks of one run, which share the work of following escalation steps. */
export class CheckEvaluator {
  private graph?: EscalationGraph;

  constructor(private readonly policy: Policy) {}

  decide(check: Check): CheckEvaluation {
    const { policy } = this;
    const covering = policyCovering(policy, {
      namespaces: check.requests.namespaces?.map(({ text }) => text),
      groups: check.requests.resources.map(({ group }) => group),
    });
    return covering === policy ? this.decideCovered(check) : new CheckEvaluator(covering).decideCovered(check);
  }

  private decideCovered(check: Check): CheckEvaluation {
    const { policy } = this;
    const [set, subjects] = [requestSetIn(policy, check.requests), new SubjectSet(check.subjects, policy)];
    if (check.kind === "must") {
      const named = namedBy(policy)(check);
      const own = Array.from(ownNamespacesIn(set)(named).values(), ({ subject }) => subject).filter(
        (each) => !named.everywhere.has(each),
      );
      const violations = [...named.everywhere.known(), ...own].flatMap((subject) => {
        const [request] = refusalsOf({ policy, check, set }, subject);
        return request ? { check, subject, matches: [], request } : [];
      });
      return { policy, check, set, violations };
    }
    const suspects =
      check.kind === "never"
        ? [
            ...new Map(
              [...subjects.known(), ...subjects.future(), ...this.unnamedOwners(check, set)].map((each) => [
                idOf(each),
                each,
              ]),
            ).values(),
          ]
        : undefined;

    const direct = suspects ? this.allowedAmong(check, set, suspects) : this.outsiders(check, set);
    const evaluation = { policy, check, set, violations: [...direct.values()] };
    return check.spec.indirect ? this.withIndirect(evaluation, subjects, suspects) : evaluation;
  }

  /** For `never` with {namespace}: those whom it stands for, and whom no binding names. */
  private unnamedOwners({ subjects }: Check, set: RequestSet): Subject[] {
    const templates = subjects.filter(({ template }) => template !== undefined);
    return (templates.length > 0 ? [...set.allNamespaces()] : []).flatMap((namespace) =>
      patternsIn(namespace, templates).map(({ kind, name, namespace: home }): Subject => ({
        kind,
        name: name.instance() ?? "",
        ...(home && { namespace: home.instance() }),
      })),
    );
  }

  /** Where a request of the subject counts against the check. Undefined if that is the same everywhere. */
  private placesAgainst(
    check: Check,
    set: RequestSet,
    subject: Subject,
  ): ((namespace: string | undefined) => boolean) | undefined {
    const named = namedBy(this.policy)(check);
    if (!named.differsByNamespace || named.everywhere.has(subject)) return undefined;
    if (check.kind === "only") return (namespace) => !named.has(subject, namespace);
    let isOwner: boolean | undefined;
    return (namespace) =>
      namespace === undefined
        ? (isOwner ??= [...set.allNamespaces()].some((each) => named.has(subject, each)))
        : named.has(subject, namespace);
  }

  /** For `only`. A group answers for its members, unless the grant is Kubernetes' own: a person who joins that group is not exempt. */
  private outsiders(check: Check, set: RequestSet): Map<string, RawViolation> {
    const [found, named] = [new Map<string, RawViolation>(), namedBy(this.policy)(check)];
    const allowed = named.everywhere;
    const add = (subject: Subject, all: readonly Match[]): void => {
      const matches = all.filter(({ subjectBinding }) => !named.has(subject, subjectBinding.binding.namespace));
      if (matches.length > 0)
        found.set(idOf(subject), {
          check,
          subject,
          matches: [...(found.get(idOf(subject))?.matches ?? []), ...matches],
        });
    };
    for (const holder of whoCanAny(this.policy, set, (subject) => allowed.has(canonical(subject)))) {
      const { kind, name } = holder.subject;
      const matches = counting(this.policy, check, holder.subject, holder.matches);
      add(canonical(holder.subject), matches);
      const members = kind === "Group" ? membersOf(this.policy, name) : undefined;
      const exempt = members ? holder.matches.filter((match) => !matches.includes(match)) : [];
      for (const member of members ?? []) add(subjectOfUser(member), exempt);
    }
    if (check.spec.builtIn && !allowed.has(SUPERUSERS))
      getOrCreate(found, idOf(SUPERUSERS), () => ({ check, subject: SUPERUSERS, matches: [] }));
    return found;
  }

  /** For `never`: each subject with all its groups. */
  private allowedAmong(check: Check, set: RequestSet, suspects: readonly Subject[]): RawViolation[] {
    const { policy } = this;
    const within = rulesWithin(policy, set);
    return suspects.flatMap((subject) => {
      const [identity, counts] = [identityIn(policy, subject), this.placesAgainst(check, set, subject)];
      const held = allBindingsFor(policy, identity).map((subjectBinding) => ({
        subjectBinding,
        rules: subjectBinding.role ? within(subjectBinding.role, subjectBinding.binding.namespace) : [],
      }));
      const matches = counting(
        policy,
        check,
        subject,
        held.filter(
          ({ rules, subjectBinding }) => rules.length > 0 && (counts?.(subjectBinding.binding.namespace) ?? true),
        ),
      );
      const isAbove = isSuperuser(identity) && (subject.kind !== "Group" || check.spec.builtIn === true);
      return matches.length > 0 || isAbove ? { check, subject, matches } : [];
    });
  }

  private withIndirect(
    evaluation: CheckEvaluation,
    subjects: SubjectSet,
    suspects: readonly Subject[] | undefined,
  ): CheckEvaluation {
    const { policy, check, set } = evaluation;
    const { starts, vertexIndex, among } = suspects
      ? this.searchFrom(suspects)
      : { ...chainedGraphOf(policy), among: undefined };
    const ways = waysToRequests(policy, set, vertexIndex, among);

    const found = new Map(evaluation.violations.map((each) => [idOf(each.subject), each]));
    const consider = (subject: Subject, start: Vertex): void => {
      const isOwn = ({ capability }: Edge): boolean =>
        capability?.subjectBinding !== undefined &&
        (check.spec.builtIn === true || !this.isExempt(check, subject, capability));
      // Under `only`, a way that starts from an implicit group is that group's violation.
      const counts = suspects || subjects.has(subject) ? this.placesAgainst(check, set, subject) : undefined;
      const stepsFrom = (vertex: Vertex): Edge[] =>
        counts ? ways.firstStepsTo(vertex, counts) : ways.firstSteps(vertex);
      const firstSteps = stepsFrom(start).flatMap((edge) =>
        isOwn(edge) ? edge : suspects && !edge.capability ? stepsFrom(edge.to).filter(isOwn) : [],
      );
      if (firstSteps.length > 0)
        found.set(idOf(subject), { check, subject, matches: [], ...found.get(idOf(subject)), firstSteps });
    };
    if (suspects) for (const [subject, start] of starts) consider(subject, start);
    else
      for (const vertex of ways.reached) {
        const subject = vertex.capabilities?.length ? subjectAt(vertex) : undefined;
        if (subject && !namedBy(policy)(check).everywhere.has(subject)) consider(subject, vertex);
      }
    return { ...evaluation, ways, violations: [...found.values()] };
  }

  /** Follows only the steps that these subjects lead to. */
  private searchFrom(suspects: readonly Subject[]): {
    starts: (readonly [Subject, Vertex])[];
    vertexIndex: VertexIndex;
    among: Set<Vertex>;
  } {
    const { policy } = this;
    const graph = (this.graph ??= new EscalationGraph(policy, chainedCapabilitiesOf(policy)));
    const starts = suspects.map((subject) => {
      const identity = identityIn(policy, subject);
      // A member's steps may need permissions of several groups together.
      return [
        subject,
        identity.groups.length > identityOf(subject).groups.length
          ? graph.start(identity)
          : graph.vertex({ type: "subject", subject }),
      ] as const;
    });
    graph.complete();
    const among = reachedFrom(starts.map(([, start]) => start));
    return { starts, vertexIndex: vertexIndexOf(graph.capabilities, among), among };
  }

  private isExempt(check: Check, subject: Subject, capability: HeldCapability): boolean {
    const { subjectBinding } = capability;
    if (!subjectBinding || !isDefaultName(this.policy, subjectBinding.binding)) return false;
    return counting(this.policy, check, subject, capability.matches).length === 0;
  }
}
