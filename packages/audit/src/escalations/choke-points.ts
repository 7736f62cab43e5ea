/** The bindings and rules whose removal takes the most subjects off their way to a target. */
import {
  append,
  describeOrigin,
  describeRule,
  formatRef,
  getOrCreate,
  memoize,
  type ObjectRef,
  type Origin,
  Policy,
  type PolicyRule,
  refOf,
  type Role,
  type SourceLocation,
  type Subject,
  type SubjectBinding,
  unique,
} from "@rolegraph/rbac";
import { isDefaultBinding, isDefaultRule } from "../default-policy.ts";
import { HeldCapability, type StepOutline } from "../risks/held-capability.ts";
import { SYNTHETIC } from "../risks/reachable-accounts.ts";
import { ADMIN, toTarget } from "../risks/risk-rule.ts";
import type { Vertex } from "./vertex.ts";
import { edgesOf, type Path, waysTo } from "./paths.ts";
import { isBinding, reachingWithout, type Removable } from "./removal.ts";

const SHOWN = 8;
const SUBJECTS_NAMED = 5;

/** Each removal is a search of its own. Beyond this many, the ranking says that it may lack an entry. */
const MAX_REMOVALS = 60;

export interface ChokePoint {
  /** The binding, or the role that holds `rule` at `index`. */
  readonly object: ObjectRef & { readonly source?: SourceLocation };
  readonly index?: number;
  readonly rule?: PolicyRule;
  /** The edit, in words. */
  readonly action: string;
  /** How many subjects have no way left. `indirect` of them did not hold the target already. */
  readonly count: number;
  readonly indirect: number;
  /** The first few of them. */
  readonly subjects: readonly Subject[];
}

export interface ChokePoints {
  readonly items: readonly ChokePoint[];
  /** No candidate that was left untried could be among `items`. */
  readonly isComplete: boolean;
}

/** One object stands for each written rule, so that maps can tell them apart. */
const originsOf = memoize((_: Role) => new Map<number, Origin>());

function isOwnBinding(policy: Policy, subjectBinding: SubjectBinding): boolean {
  return subjectBinding.binding.name !== "" && !isDefaultBinding(policy, subjectBinding);
}

/** What this edge cannot do without. Kubernetes' own objects are left out: the API server restores them at every start. */
const requiredBy = memoize(({ step, scope: { policy } }: HeldCapability): readonly Removable[] =>
  step.needs.flatMap(({ matches, names }) => {
    const written = matches.flatMap(({ rules }) =>
      rules.flatMap(({ rule, origins }) => origins.map((origin) => ({ rule, origin }))),
    );
    const bindings = unique(matches.map(({ subjectBinding }) => subjectBinding.binding));
    // Where names limit the step, each grant may be the only one for its name.
    const ownBindings =
      names || bindings.length === 1
        ? matches.filter(({ subjectBinding }) => isOwnBinding(policy, subjectBinding))
        : [];
    const isSole = written.every(
      ({ origin }) => origin.role === written[0]?.origin.role && origin.index === written[0].origin.index,
    );
    const ownRules =
      names || isSole
        ? written.filter(
            ({ rule, origin: { role } }) =>
              !role.selectors && role.derivedFrom !== SYNTHETIC && !isDefaultRule(policy, role, rule),
          )
        : [];
    return [
      ...ownBindings.map(({ subjectBinding }) => subjectBinding.binding),
      ...ownRules.map(({ origin }) => getOrCreate(originsOf(origin.role), origin.index, () => origin)),
    ];
  }),
);

const rulesRequiredBy = memoize((_: StepOutline) => new Map<Role | undefined, readonly Removable[]>());

/** A step that rests on one binding needs the same rules wherever that role is bound, so its proof is built once. */
function requiredFor(capability: HeldCapability): readonly Removable[] {
  const { subjectBinding, isSole, outline, scope } = capability;
  if (!isSole || !subjectBinding) return requiredBy(capability);
  const rules = getOrCreate(rulesRequiredBy(outline), subjectBinding.role, () =>
    requiredBy(capability).filter((each) => !isBinding(each)),
  );
  return isOwnBinding(scope.policy, subjectBinding) ? [subjectBinding.binding, ...rules] : rules;
}

function requiredAlong(way: Pick<Path, "start" | "ways">): Removable[] {
  return unique(edgesOf(way).flatMap(({ capability }) => (capability ? requiredFor(capability) : [])));
}

function describe(policy: Policy, removed: Removable, cut: readonly Path[]): ChokePoint {
  const counts = {
    count: cut.length,
    indirect: cut.filter(({ length }) => length > 0).length,
    subjects: cut.slice(0, SUBJECTS_NAMED).map(({ subject }) => subject),
  };
  if (isBinding(removed))
    return { object: { ...refOf(removed), source: removed.source }, action: `Delete ${formatRef(removed)}`, ...counts };
  const { role, index } = removed;
  const rule = role.rules[index];
  const action = `Remove rule ${index + 1} of ${formatRef(role)}${rule ? ` (${describeRule(rule, 4)})` : ""}`;
  return { object: { ...refOf(role), source: describeOrigin(policy, removed).source }, index, rule, action, ...counts };
}

/**
 * For paths to one target. A removal can cut only those whose shortest path needs it, so candidates are removed in the
 * order of that number, until none is left that could do better than those found.
 */
export function chokePointsOf(paths: readonly Path[]): ChokePoints {
  const [first] = paths;
  const goal = first && edgesOf(first).at(-1)?.to;
  if (!first || !goal) return { items: [], isComplete: true };
  const { graph, ways } = first;
  // Whoever can become an administrator can then reach everything else.
  const admin = graph.find(toTarget(ADMIN));
  const waysToAdmin = admin && admin !== goal ? waysTo(admin) : undefined;
  const needing = new Map<Removable, Path[]>();
  for (const path of paths) {
    const also = waysToAdmin?.has(path.start) ? requiredAlong({ start: path.start, ways: waysToAdmin }) : undefined;
    for (const each of requiredAlong(path)) if (also?.includes(each) ?? true) append(needing, each, path);
  }
  const candidates = [...needing].sort(
    ([a, ofA], [b, ofB]) => ofB.length - ofA.length || Number(isBinding(b)) - Number(isBinding(a)),
  );
  const [goals, items]: [Vertex[], ChokePoint[]] = [unique([goal, admin ?? goal]), []];
  let tried = 0;
  for (const [candidate, exposed] of candidates) {
    if ((items[SHOWN - 1]?.count ?? 0) >= exposed.length) break;
    if (tried++ === MAX_REMOVALS) return { items: items.slice(0, SHOWN), isComplete: false };
    const reaching = reachingWithout(
      graph,
      goals,
      (vertex) => ways.get(vertex) ?? waysToAdmin?.get(vertex),
      candidate,
      (capability) => requiredFor(capability).includes(candidate),
    );
    const cut = exposed.filter(({ start }) => !reaching.has(start));
    if (cut.length > 0) items.push(describe(graph.policy, candidate, cut));
    items.sort((a, b) => b.count - a.count || b.indirect - a.indirect);
  }
  return { items: items.slice(0, SHOWN), isComplete: true };
}
