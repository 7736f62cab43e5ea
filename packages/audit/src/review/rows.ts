/** The access review: one row for each person, namespace and role. */
import {
  allNamed,
  type Binding,
  compareRefs,
  compareSeverities,
  compareText,
  count,
  getOrCreate,
  groupBy,
  isImplicitGroup,
  isUnlisted,
  keyOf,
  MASTERS,
  membersOf,
  memoize,
  type ObjectRef,
  Policy,
  refOf,
  roleRefOf,
  type Severity,
  type Subject,
  type SubjectBinding,
  subjectOfUser,
  unique,
  UserError,
} from "@rolegraph/rbac";
import { canonical } from "../checks/subject-patterns.ts";
import { isDefaultBinding } from "../default-policy.ts";
import { waysTo, wholeGraphOf } from "../escalations/paths.ts";
import { capabilitiesOf } from "../risks/capability-index.ts";
import { ADMIN } from "../risks/risk-rule.ts";
import { clusterAdmin } from "../risks/rules/cluster-admin.ts";
import type { StepTarget } from "../risks/step-target.ts";
import { severityOfCapability } from "../risks/subject-risks.ts";
import { accessInWords } from "../words/access-in-words.ts";

export const REVIEW_ORDERS = ["person", "namespace", "group"] as const;
export type ReviewOrder = (typeof REVIEW_ORDERS)[number];

/** A group of a thousand that is bound in a thousand namespaces makes a million rows, which nobody reviews at once. */
const MAX_ROWS = 2_000_000;

/** A row before it has its words. */
export interface ReviewEntry {
  readonly subject: Subject;
  readonly namespace: string | undefined;
  readonly role: ObjectRef;
  /** Each way in which the subject has the role there. Empty for a member of system:masters. */
  readonly held: readonly SubjectBinding[];
}

export interface ReviewRow {
  /** A person. A group whose members are unknown stands for them. */
  readonly subject: Subject;
  /** Absent for cluster-wide. */
  readonly namespace?: string;
  readonly role: ObjectRef;
  /** The group that gives the role, if any. `groups` has all that do, and `direct` is set if a binding names the person. */
  readonly through?: string;
  readonly groups: readonly string[];
  readonly direct: boolean;
  readonly bindings: readonly ObjectRef[];
  readonly allows: string;
  /** The severity of the worst of `risks`. */
  readonly risk?: Severity;
  readonly risks: readonly string[];
  readonly membersUnknown?: boolean;
  /** A binding names this user, and no member list does. */
  readonly unlisted?: boolean;
  readonly outsideRbac?: boolean;
  /** With an audit log: the time of the last request that the role allows there, or `never` in that log. */
  readonly lastUse?: string;
}

export interface ReviewScope {
  readonly accounts?: boolean;
  readonly builtIn?: boolean;
  /** Cluster-wide access counts in every namespace, so it is always kept. */
  readonly inNamespace?: (namespace: string) => boolean;
  /** Whether a subject that a binding names may give a row, and whether a person's rows are wanted. */
  readonly isNamed?: (subject: Subject) => boolean;
  readonly isPerson?: (subject: Subject) => boolean;
}

export function groupOfEntry({ subject, held }: ReviewEntry): string | undefined {
  return subject.kind === "Group" ? subject.name : held.find((each) => each.subject.kind === "Group")?.subject.name;
}

/** Whoever reviews one group must find all its members there, also those who have the role in another way too. */
function byWay(entry: ReviewEntry): ReviewEntry[] {
  const ways = groupBy(entry.held, ({ subject }) => (subject.kind === "Group" ? subject.name : undefined));
  return Array.from(ways.values(), (held) => ({ ...entry, held }));
}

/** One entry for each namespace and role. The members of a group share its `held`, since there may be millions of entries. */
function joined(subject: Subject, all: readonly Omit<ReviewEntry, "subject">[]): ReviewEntry[] {
  const entries = new Map<string, ReviewEntry>();
  for (const { namespace, role, held } of all) {
    const key = `${namespace ?? ""} ${role.kind} ${role.name}`;
    entries.set(key, { subject, namespace, role, held: entries.get(key)?.held.concat(held) ?? held });
  }
  return [...entries.values()];
}

function superuserEntries(policy: Policy): ReviewEntry[] {
  // system:masters needs no binding, though Kubernetes' defaults have one.
  const superusers = policy.bindingsByScope({ groups: [MASTERS] }).some((scopes) => scopes.has(undefined))
    ? []
    : (membersOf(policy, MASTERS) ?? []);
  return [
    ...superusers.map((user) => ({
      subject: subjectOfUser(user),
      namespace: undefined,
      role: { kind: "Group", name: MASTERS },
      held: [],
    })),
  ];
}

export function reviewEntries(policy: Policy, scope: ReviewScope, order: ReviewOrder): ReviewEntry[] {
  const { accounts, builtIn, inNamespace = () => true, isNamed = () => true, isPerson = () => true } = scope;
  const people = new Map<string, { subject: Subject; lists: (readonly Omit<ReviewEntry, "subject">[])[] }>();
  // The row of a pattern such as dev-* stands for the namespaces that match it.
  const isShown = ({ namespace, pattern }: Binding): boolean =>
    namespace === undefined || (inNamespace(namespace) && !(pattern !== undefined && inNamespace(pattern)));
  const sources = allNamed(policy).flatMap(({ subject: named, subjectBindings }) => {
    const subject = canonical(named);
    if (!isNamed(subject)) return [];
    const members = subject.kind === "Group" ? membersOf(policy, subject.name) : undefined;
    const wanted = (members?.map(subjectOfUser) ?? [subject]).filter(
      (each) => (accounts || each.kind !== "ServiceAccount") && isPerson(each),
    );
    if (wanted.length === 0) return [];
    // A person who joins one of Kubernetes' own groups is not Kubernetes.
    const isOwn = (held: SubjectBinding): boolean =>
      builtIn === true || members !== undefined || !isDefaultBinding(policy, held);
    return { wanted, bindings: subjectBindings.filter((held) => isOwn(held) && isShown(held.binding)) };
  });
  if (sources.reduce((rows, { wanted, bindings }) => rows + wanted.length * bindings.length, 0) > MAX_ROWS)
    throw new UserError(
      `This review has more than the limit of ${count(MAX_ROWS, "row")}.`,
      "Review some namespaces, or one group, at a time.",
    );
  for (const { wanted, bindings } of sources) {
    const entries = bindings.map((held) => ({
      namespace: held.binding.namespace,
      role: roleRefOf(held.binding),
      held: [held],
    }));
    for (const subject of wanted)
      getOrCreate(people, keyOf(subject), () => ({ subject, lists: [] })).lists.push(entries);
  }
  const outside = superuserEntries(policy).filter(({ subject }) => isNamed(subject) && isPerson(subject));
  const byPerson = (a: ReviewEntry, b: ReviewEntry): number =>
    compareText(b.subject.kind, a.subject.kind) || compareRefs(a.subject, b.subject);
  const byNamespace = (a: ReviewEntry, b: ReviewEntry): number => compareText(a.namespace ?? "", b.namespace ?? "");
  const byGroup = (a: ReviewEntry, b: ReviewEntry): number => compareText(groupOfEntry(a) ?? "", groupOfEntry(b) ?? "");
  const first = { person: byPerson, namespace: byNamespace, group: byGroup }[order];
  return [...people.values()]
    .flatMap(({ subject, lists }) => {
      const entries = joined(subject, lists.flat());
      return order === "group" ? entries.flatMap(byWay) : entries;
    })
    .concat(outside)
    .sort((a, b) => first(a, b) || byPerson(a, b) || byNamespace(a, b) || compareRefs(a.role, b.role));
}

/** What a binding's role is a risk of, the worst first. Where its steps lead counts too. */
const risksIn = memoize((policy: Policy) => {
  const { graph } = wholeGraphOf(policy);
  const admin = graph.complete().get(ADMIN);
  return memoize((binding: Binding): Pick<ReviewRow, "risk" | "risks"> => {
    const role = policy.roleOf(binding);
    const held = role ? capabilitiesOf(policy).ofRole(role, binding.namespace) : [];
    const found = held.map((each) => ({ title: each.riskRule.title, severity: severityOfCapability(each, false) }));
    const leadsToAdmin = (target: StepTarget): boolean => {
      const vertex = target.type === "target" ? undefined : graph.find(target);
      return admin !== undefined && vertex !== undefined && waysTo(admin).has(vertex);
    };
    if (held.some(({ to }) => to.some(leadsToAdmin)))
      found.unshift({ title: "Can become cluster-admin", severity: "error" });
    found.sort((a, b) => compareSeverities(a.severity, b.severity));
    return { risk: found[0]?.severity, risks: unique(found.map(({ title }) => title)) };
  });
});

type Words = Pick<ReviewRow, "allows" | "risk" | "risks" | "outsideRbac">;

const SUPERUSER_WORDS: Words = {
  allows: "Everything, whatever the bindings say.",
  risk: "error",
  risks: [clusterAdmin.title],
};

/** Every member of a group has the same. */
const wordsIn = memoize((policy: Policy) =>
  memoize((held: SubjectBinding): Words => {
    const { role, binding } = held;
    const { allows } = accessInWords(policy, [held], binding.namespace !== undefined);
    return role
      ? { allows, ...risksIn(policy)(binding) }
      : { allows, risks: [], outsideRbac: binding.authorizer && true };
  }),
);

export function describeEntry(policy: Policy, entry: ReviewEntry): ReviewRow {
  const { subject, namespace, role, held } = entry;
  const groups =
    subject.kind === "Group"
      ? []
      : unique(held.flatMap((each) => (each.subject.kind === "Group" ? each.subject.name : [])));
  return {
    subject,
    namespace,
    role,
    through: groups[0],
    groups,
    direct: subject.kind === "Group" || held.length === 0 || held.some((each) => each.subject.kind !== "Group"),
    bindings: unique(held.map(({ binding }) => binding)).map(refOf),
    ...(held[0] ? wordsIn(policy)(held[0]) : SUPERUSER_WORDS),
    membersUnknown: (subject.kind === "Group" && !isImplicitGroup(subject.name)) || undefined,
    unlisted: isUnlisted(policy, subject) || undefined,
  };
}
