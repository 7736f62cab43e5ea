/** The subjects that a check names, and who is among them by name, by membership or by construction. */
import {
  allNamed,
  ANONYMOUS,
  entriesOfUser,
  Glob,
  groupBy,
  hasMemberLists,
  identityIn,
  knownGroups,
  knownMembers,
  memoize,
  namespacesIn,
  type Policy,
  qualifiedName,
  SERVICE_ACCOUNTS,
  splitResource,
  type Subject,
  subjectOfUser,
  templateOf,
  unique,
} from "@rolegraph/rbac";
import { isBroad } from "../default-policy.ts";
import { idOf } from "../risks/risk-rule.ts";

export interface SubjectPattern {
  readonly kind: Subject["kind"];
  readonly name: Glob;
  /** Only for a ServiceAccount. */
  readonly namespace?: Glob;
  /** The text, if it has NAMESPACE in it. In `name` and `namespace` a star stands for that. */
  readonly template?: string;
}

/** In a subject: the namespace of the request. */
export const NAMESPACE = "{namespace}";
const PLACEHOLDER = /\$?\{\{? ?namespace ?\}\}?/gi;

const KINDS: readonly [RegExp, Subject["kind"]][] = [
  [/^users?$/i, "User"],
  [/^groups?$/i, "Group"],
  [/^(?:sa|service ?accounts?)$/i, "ServiceAccount"],
];
const ACCOUNTS_OF = `${SERVICE_ACCOUNTS}:`;

/** Undefined for a text that names no subject. */
export function parseSubjectPattern(text: string): SubjectPattern | undefined {
  const template = text.replace(PLACEHOLDER, NAMESPACE);
  if (template.includes(NAMESPACE)) {
    const pattern = parseSubjectPattern(template.replaceAll(NAMESPACE, "*"));
    return pattern && { ...pattern, template };
  }
  const { resource: word, subresource: rest = "" } = splitResource(
    text.trim().replace(/^(?:users?\/)?system:serviceaccount:([^:]*):/i, "sa/$1/"),
  );
  const kind = KINDS.find(([spelling]) => spelling.test(word))?.[1];
  if (!kind || rest === "") return undefined;
  if (kind !== "ServiceAccount") return { kind, name: new Glob(rest) };
  const [namespace, name, ...more] = rest === "*" ? ["*", "*"] : rest.split("/");
  return namespace && name && more.length === 0
    ? { kind, namespace: new Glob(namespace), name: new Glob(name) }
    : undefined;
}

/** The patterns with NAMESPACE in them, as they are for one namespace. */
export function patternsIn(namespace: string, patterns: readonly SubjectPattern[]): SubjectPattern[] {
  return patterns.flatMap(({ template }) =>
    template === undefined ? [] : (parseSubjectPattern(template.replaceAll(NAMESPACE, namespace)) ?? []),
  );
}

/** The text of a pattern for this subject alone. */
export function patternOf(subject: Subject): string {
  return `${subject.kind}/${Glob.escape(qualifiedName(subject))}`;
}

export function literalOf({ kind, name, namespace }: SubjectPattern): Subject | undefined {
  if (name.literal === undefined || (namespace && namespace.literal === undefined)) return undefined;
  return namespace ? { kind, name: name.literal, namespace: namespace.literal } : { kind, name: name.literal };
}

export function matchesSubject({ kind, name, namespace }: SubjectPattern, subject: Subject): boolean {
  return kind === subject.kind && name.matches(subject.name) && (namespace?.matches(subject.namespace ?? "") ?? true);
}

/** An account and the User of its name are one subject. */
export function canonical(subject: Subject): Subject {
  return subject.kind === "User" && subject.name.startsWith("system:") ? subjectOfUser(subject.name) : subject;
}

/** Everyone whom a binding or a member list names, by `idOf`. */
export const subjectsIn = memoize((policy: Policy): ReadonlyMap<string, Subject> => {
  const names = [...(policy.snapshot.groups ?? []).map(({ name }) => name), ...knownGroups(policy)];
  const groups = names.map((name): Subject => ({ kind: "Group", name }));
  const all = [
    ...allNamed(policy).map(({ subject }) => canonical(subject)),
    ...groups,
    ...Array.from(knownMembers(policy), subjectOfUser),
  ];
  return new Map(all.map((subject) => [idOf(subject), subject]));
});

export class SubjectSet {
  private readonly literals: ReadonlyMap<string, Subject>;
  /** It spares building a key for nearly every subject. */
  private readonly literalNames: ReadonlySet<string>;
  private readonly wild: readonly SubjectPattern[];
  /** Those, by the text before their first wildcard, so that thousands cost a subject little more than one. */
  private readonly byStart: ReadonlyMap<string, readonly SubjectPattern[]>;
  private readonly startLengths: readonly number[];
  /** Whether anyone can be in the set through a group. Most checks spare that question. */
  private readonly hasMembers: boolean;
  private readonly namesPrincipals: boolean;

  constructor(
    patterns: readonly SubjectPattern[],
    private readonly policy: Policy,
  ) {
    this.literals = new Map(
      patterns.flatMap((each) => literalOf(each) ?? []).map((subject) => [idOf(subject), subject]),
    );
    this.literalNames = new Set(Array.from(this.literals.values(), ({ name }) => name));
    this.wild = patterns.filter((each) => !literalOf(each));
    this.byStart = groupBy(this.wild, ({ name }) => name.text.replace(/[*?\\].*/s, ""));
    this.startLengths = unique(Array.from(this.byStart.keys(), ({ length }) => length));
    this.namesPrincipals = patterns.some(({ name }) => name.text.startsWith("arn:"));
    this.hasMembers = patterns.some(
      ({ kind, name }) => kind === "Group" && (hasMemberLists(policy.snapshot) || name.text.startsWith("system:")),
    );
  }

  /** Whether the subject is in the set. A group is, only if all who can ever be in the group are. */
  has(subject: Subject): boolean {
    return (
      this.isListed(subject) ||
      (subject.kind === "Group" && this.wild.some((pattern) => takesInAccountsOf(pattern, subject.name)))
    );
  }

  /** The set's subjects that are spelled out or known. A group stands for those members who have nothing but its access. */
  known(): Subject[] {
    const others =
      this.wild.length > 0 || this.hasMembers || this.namesPrincipals
        ? [...subjectsIn(this.policy)].filter(([id, subject]) => !this.literals.has(id) && this.isListed(subject))
        : [];
    return [...this.literals.values(), ...others.map(([, subject]) => subject)];
  }

  /** For each wildcard, subjects that nothing names yet. One stands for each way to be in a bound group by construction. */
  future(): Subject[] {
    if (this.wild.length === 0) return [];
    const taken = subjectsIn(this.policy);
    const withGroups = [...taken.values()].flatMap(({ kind, name }) =>
      kind === "Group" && name.startsWith(ACCOUNTS_OF) ? name.slice(ACCOUNTS_OF.length) : [],
    );
    const unnamed = this.wild.flatMap(({ kind, name, namespace }) => {
      const within = namespace
        ? [
            ...withGroups.filter((each) => namespace.matches(each)),
            namespace.literal ??
              namespace.instance((each) => namespacesIn(this.policy).has(each)) ??
              namespace.instance(),
          ]
        : [undefined];
      return within.flatMap((place) => {
        const subject = (each: string): Subject =>
          place === undefined ? { kind, name: each } : { kind, name: each, namespace: place };
        const free = name.instance((each) => taken.has(idOf(subject(each))));
        return free === undefined ? [] : subject(free);
      });
    });
    const anonymous: Subject = { kind: "User", name: ANONYMOUS };
    return [
      ...unnamed,
      ...this.sessionsOfTemplates(),
      ...(this.wild.some((pattern) => matchesSubject(pattern, anonymous)) ? [anonymous] : []),
    ];
  }

  /** Whoever assumes a cloud's role picks a part of the user name, and so may make it match a pattern. */
  private sessionsOfTemplates(): Subject[] {
    const patterns = this.policy.snapshot.memberLists ? this.wild.filter(({ kind }) => kind === "User") : [];
    return (patterns.length > 0 ? [...subjectsIn(this.policy).values()] : []).flatMap((subject) => {
      const template = subject.kind === "User" && !this.isNamed(subject) ? templateOf(subject.name) : undefined;
      const names =
        template && !template.matchesAll ? patterns.flatMap(({ name }) => name.commonWith(template) ?? []) : [];
      return names.slice(0, 1).map(subjectOfUser);
    });
  }

  private isListed(subject: Subject): boolean {
    return (
      this.isNamed(subject) ||
      (this.namesPrincipals && this.hasAllPrincipalsOf(subject)) ||
      (this.hasMembers && identityIn(this.policy, subject).groups.some((name) => this.hasMembersOf(name)))
    );
  }

  /** A user that cloud principals sign in as goes by their ARNs too. */
  private hasAllPrincipalsOf({ kind, name }: Subject): boolean {
    const principals =
      kind === "User" ? entriesOfUser(this.policy, name).flatMap(({ principal }) => principal ?? []) : [];
    return principals.length > 0 && principals.every((each) => this.isNamed({ kind, name: each }));
  }

  private isNamed(subject: Subject): boolean {
    for (const length of this.startLengths)
      if (this.byStart.get(subject.name.slice(0, length))?.some((pattern) => matchesSubject(pattern, subject)))
        return true;
    return this.literalNames.has(subject.name) && this.literals.has(idOf(subject));
  }

  /** `Group/*` would take in everyone, since everyone is in system:authenticated. So a wildcard counts only accounts' groups that it spells out. */
  private hasMembersOf(name: string): boolean {
    const group: Subject = { kind: "Group", name };
    if (!isBroad(group)) return this.isNamed(group);
    return (
      this.literals.has(idOf(group)) ||
      this.wild.some((pattern) => pattern.name.text.startsWith(SERVICE_ACCOUNTS) && matchesSubject(pattern, group))
    );
  }
}

function takesInAccountsOf({ name, namespace }: SubjectPattern, group: string): boolean {
  if (!namespace || !name.matchesAll) return false;
  return group === SERVICE_ACCOUNTS
    ? namespace.matchesAll
    : group.startsWith(ACCOUNTS_OF) && namespace.matches(group.slice(ACCOUNTS_OF.length));
}
