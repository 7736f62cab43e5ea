/** The one describer of access. It tells all that is dangerous first, and then a little of the rest. */
import {
  allowsSomeName,
  capitalized,
  count,
  describeRule,
  gapOverRoleOf,
  getOrCreate,
  joinWords,
  keyOf,
  memoize,
  plainRulesOf,
  type Policy,
  type PolicyRule,
  type ResourceRequest,
  type Role,
  roleBindingScope,
  splitResource,
  type SubjectBinding,
  unique,
  withinNamespace,
} from "@rolegraph/rbac";
import { capabilitiesOf } from "../risks/capability-index.ts";
import { GRANT_ROLES, powersOfSteps, powersOf, WRITE_ROLES } from "./powers.ts";
import { EVERYTHING_TOPIC, topicsOf } from "./topics.ts";

export const ACCESS_LEVELS = ["administer", "change", "read"] as const;
export type AccessLevel = (typeof ACCESS_LEVELS)[number];

export interface AccessInWords {
  /** `administer` decides who else gets access. Undefined where nothing is allowed, or where an unknown role may allow more. */
  readonly level: AccessLevel | undefined;
  /** The dangerous part, each in words that follow "can". */
  readonly powers: readonly string[];
  readonly allows: string;
  /** The rules of some role are unknown. */
  readonly isUnknown: boolean;
}

type Held = Pick<SubjectBinding, "binding" | "role">;

const TOPICS_TOLD = 2;
const READS = ["get", "list", "watch", "*"];
const CHANGES = ["create", "update", "patch", "delete", "deletecollection", "*"];
const ALL = "do everything";

export const SUPERUSER_IN_WORDS: AccessInWords = {
  level: "administer",
  powers: [ALL],
  allows: "Can do everything.",
  isUnknown: false,
};

function isEverything({ verbs, apiGroups, resources, resourceNames }: PolicyRule): boolean {
  return !resourceNames?.length && [verbs, apiGroups, resources].every((words) => words?.includes("*"));
}

function clause(verb: string, topics: readonly string[]): string[] {
  const rest = topics.length - TOPICS_TOLD;
  const told = rest > 1 ? [...topics.slice(0, TOPICS_TOLD), count(rest, "other kind")] : topics;
  return told.length > 0 ? [`${verb} ${joinWords(told)}`] : [];
}

/** `further` are powers that the rules alone do not tell. `counts` is false for a request beyond the binding's reach. */
export function rulesInWords(
  rules: readonly PolicyRule[],
  further: readonly string[] = [],
  counts: (request: ResourceRequest) => boolean = () => true,
): AccessInWords {
  if (rules.some(isEverything)) return SUPERUSER_IN_WORDS;
  const powers = [...powersOf(rules, counts), ...further];
  const topicsFor = (verbs: readonly string[]): string[] =>
    topicsOf(rules.filter((rule) => rule.verbs.some((verb) => verbs.includes(verb))));
  const [changed, read] = [topicsFor(CHANGES), topicsFor(READS)];
  const isTold = (topic: string, verb: string): boolean =>
    /^(?:certain )?secrets$/.test(topic) && powers.some((each) => each.startsWith(verb) && each.endsWith("Secrets"));
  const onlyRead = read.filter((topic) => topic === EVERYTHING_TOPIC || !changed.includes(topic));
  const clauses = [
    ...(powers.length > 0 ? [`can ${joinWords(powers)}`] : []),
    ...clause(
      "changes",
      changed.filter((topic) => !isTold(topic, "write")),
    ),
    ...clause(
      "reads",
      onlyRead.filter((topic) => !isTold(topic, "read")),
    ),
  ];
  const others = clauses.length === 0 ? rules.slice(0, 2).map((rule) => describeRule(rule, 3)) : [];
  const administers = rules.some((rule) =>
    [...GRANT_ROLES, ...WRITE_ROLES].some((each) => allowsSomeName(rule, each) && counts(each)),
  );
  const acts = changed.length > 0 || powers.some((each) => !each.startsWith("read "));
  return {
    level: administers ? "administer" : acts ? "change" : read.length > 0 ? "read" : undefined,
    powers,
    allows: [...clauses, ...others].map((each) => `${capitalized(each)}.`).join(" ") || "Nothing.",
    isUnknown: false,
  };
}

/** Undefined if the role is known not to exist. */
function whyUnknown(policy: Policy, { binding }: Held): string | undefined {
  if (binding.authorizer) return "it is outside RBAC, and its rules or its condition cannot be judged";
  if (gapOverRoleOf(policy, binding)) return `the role ${binding.roleRef.name} was not read`;
  return policy.snapshot.fromCluster ? undefined : `the manifests do not define the role ${binding.roleRef.name}`;
}

/** Whether a resource lies in namespaces is known only with its API group. */
function withKnownGroups({ catalog }: Policy, rule: PolicyRule): PolicyRule[] {
  if (!rule.apiGroups?.includes("*") || rule.resources?.includes("*")) return [rule];
  return (rule.resources ?? []).map((name) => {
    const groups = catalog.called(splitResource(name).resource).map(({ group }) => group);
    return { ...rule, resources: [name], apiGroups: groups.length > 0 ? groups : ["*"] };
  });
}

const cacheOf = memoize((policy: Policy) => ({
  words: new Map<string, AccessInWords>(),
  local: memoize((role: Role) =>
    plainRulesOf(policy, role)
      .flatMap((rule) => withKnownGroups(policy, rule))
      .flatMap((rule) => withinNamespace(policy.catalog, rule)),
  ),
}));

/** What these bindings give together. With `local`, only what counts inside a namespace. */
export function accessInWords(policy: Policy, held: readonly Held[], local: boolean): AccessInWords {
  const roles = unique(held.flatMap(({ role }) => role ?? []));
  const steps = held.flatMap(({ role, binding }) =>
    role ? capabilitiesOf(policy).ofRole(role, binding.namespace) : [],
  );
  const further = powersOfSteps(steps);
  const cache = cacheOf(policy.withoutBindings);
  const known = getOrCreate(cache.words, JSON.stringify([local, roles.map(keyOf), further]), () =>
    rulesInWords(
      roles.flatMap((role) => (local ? cache.local(role) : plainRulesOf(policy, role))),
      further,
      (request) => !local || roleBindingScope(policy.catalog, request) !== "none",
    ),
  );
  const [cause] = held.flatMap((each) => (each.role ? [] : (whyUnknown(policy, each) ?? [])));
  if (cause === undefined || known === SUPERUSER_IN_WORDS)
    return roles.length === 0 ? { ...known, allows: "Nothing today: the role does not exist." } : known;
  return {
    ...known,
    level: known.level === "administer" ? known.level : undefined,
    allows: known.level ? `${known.allows} There may be more: ${cause}.` : `Unknown: ${cause}.`,
    isUnknown: true,
  };
}
