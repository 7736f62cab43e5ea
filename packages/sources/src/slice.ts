/** The objects that one view needs, so that its link stays short and shows little else. */
import { dropsInput, GIVEN_LIST, type SnapshotFile } from "@rolegraph/manifests";
import {
  type ApiResource,
  type BindingSubject,
  EMPTY_SNAPSHOT,
  entriesOfUser,
  getOrCreate,
  hasMemberLists,
  keyOf,
  type MemberList,
  nearMissesOf,
  type Policy,
  type RbacObject,
  type Role,
  type Subject,
  UserError,
} from "@rolegraph/rbac";
import type { State } from "./state.ts";

const EMPTY_LIST: MemberList = { kind: "MemberList", name: GIVEN_LIST, members: [] };

export interface SliceNeeds {
  /** Each comes with all that feeds it, or nearly does. */
  readonly roles: readonly Role[];
  /** A binding keeps only the subjects that are listed with it. */
  readonly bindings: readonly BindingSubject[];
  /** The service account whose object and workloads are needed. */
  readonly account?: Subject;
  /** The only members that groups keep. */
  readonly users?: readonly string[];
  /** With `ofRules`, the API groups that the roles' rules name. */
  readonly resources?: readonly ApiResource[] | "ofRules";
  readonly namespace?: string;
}

/** The part of a State that an answer rests on. A slice answers only if it covers all of `keys`. */
export interface Focus {
  readonly keys: readonly string[];
  /** Present if a slice can be cut for this answer. */
  readonly slice?: { readonly about: string; needs(): SliceNeeds };
}

/** The roles with their feeders and near misses, and those of the near misses in turn. */
function withFeeders(policy: Policy, seeds: readonly Role[]): Set<Role> {
  const roles = new Set(seeds);
  for (const role of roles) {
    for (const feeder of policy.graph.feedersOf(role)) roles.add(feeder);
    for (const miss of nearMissesOf(policy, role)) roles.add(miss.role);
  }
  return roles;
}

function resourcesFor(
  policy: Policy,
  roles: ReadonlySet<Role>,
  { resources = [] }: SliceNeeds,
): readonly ApiResource[] {
  if (resources !== "ofRules") return resources;
  const groups = new Set(
    [...roles].flatMap((role) => policy.rulesOf(role)).flatMap(({ rule }) => rule.apiGroups ?? []),
  );
  return policy.snapshot.resources.filter(({ group }) => groups.has(group) || groups.has("*"));
}

export function cutSlice(
  { policy, file }: State,
  keys: readonly string[],
  about: string,
  needs: SliceNeeds,
): SnapshotFile {
  const { snapshot } = file;
  // An object that replaces one of the defaults must stay, or the default would come back in its place.
  const under = file.defaults === undefined ? EMPTY_SNAPSHOT : policy.defaults;
  const defaults = new Set([...under.roles, ...under.bindings].map(keyOf));
  const isReplacing = (object: RbacObject): boolean => defaults.has(keyOf(object));

  const bound = needs.bindings.flatMap(({ binding }) => policy.roleOf(binding) ?? []);
  const roles = withFeeders(policy, [...needs.roles, ...bound, ...snapshot.roles.filter(isReplacing)]);
  // A role that feeds some aggregate is no near miss of another, so one such aggregate's selectors stay.
  const selecting = new Set(
    [...roles].flatMap((role) => {
      const aggregates = policy.graph.fedBy(role);
      return aggregates.some((each) => roles.has(each)) ? [] : aggregates.slice(0, 1);
    }),
  );
  const subjects = new Map(snapshot.bindings.filter(isReplacing).map((binding) => [binding, new Set<Subject>()]));
  for (const { binding, subject } of needs.bindings)
    getOrCreate(subjects, binding, () => new Set<Subject>()).add(subject);

  const own = new Set(snapshot.bindings);
  const wholeBindings = [...subjects].flatMap(([binding, kept]) =>
    !own.has(binding) || binding.subjects.every((each) => kept.has(each)) ? binding : [],
  );
  const isOwn = (name: string, namespace: string): boolean =>
    name === needs.account?.name && namespace === needs.account.namespace;
  const users = new Set(needs.users);
  const groups = snapshot.groups?.map((group) => ({ ...group, users: group.users.filter((user) => users.has(user)) }));
  const entries = new Set([...users].flatMap((user) => entriesOfUser(policy, user)));
  const holders = new Set(needs.bindings.flatMap(({ binding, subject }) => (binding.authorizer ? subject.name : [])));
  const memberLists = snapshot.memberLists?.map((list) => ({
    ...list,
    readings: undefined,
    members: list.members.filter((each) => entries.has(each) || holders.has(each.name)),
    grants: list.grants?.filter(({ subject }) => holders.has(subject.name)),
  }));
  const resources = new Set(resourcesFor(policy, roles, needs));
  return {
    ...file,
    slice: about,
    covers: [...keys, ...[...roles, ...wholeBindings].map(keyOf)],
    snapshot: {
      ...snapshot,
      roles: snapshot.roles.flatMap((role): Role | [] => {
        const { kind, name, selectors } = role;
        return roles.has(role)
          ? { ...role, appliedLabels: undefined, manager: undefined }
          : selecting.has(role)
            ? { kind, name, selectors, rules: [] }
            : [];
      }),
      bindings: snapshot.bindings.flatMap((binding) => {
        const kept = subjects.get(binding);
        return kept
          ? {
              ...binding,
              appliedLabels: undefined,
              manager: undefined,
              subjects: binding.subjects.filter((each) => kept.has(each)),
            }
          : [];
      }),
      serviceAccounts: snapshot.serviceAccounts.filter(({ name, namespace }) => isOwn(name, namespace)),
      workloads: snapshot.workloads.filter(({ serviceAccount, namespace }) => isOwn(serviceAccount, namespace)),
      operatorObjects: undefined,
      operators: undefined,
      groups: groups?.filter((group) => group.users.length > 0),
      // An empty list still tells that a user is in none.
      memberLists:
        needs.account?.kind === "User" && hasMemberLists(snapshot)
          ? (memberLists ?? [EMPTY_LIST])
          : memberLists?.filter(({ members, grants, clouds }) => members.length > 0 || grants?.length || clouds),
      gaps: snapshot.gaps.filter(
        ({ type }) =>
          type !== "members" ||
          (needs.users !== undefined && needs.account?.kind !== "ServiceAccount") ||
          needs.account?.kind === "Group",
      ),
      namespaces: snapshot.namespaces.filter(({ name }) => name === needs.namespace),
      // The rules of a cloud's role are spelt out from the catalogue.
      resources: snapshot.resources.filter(
        (each) => resources.has(each) || memberLists?.some(({ grants }) => grants?.length),
      ),
      // The messages are about objects that the slice leaves out. Only the fact that input is missing matters.
      problems: snapshot.problems.filter(dropsInput).map(({ code, severity, field }) => ({
        code,
        severity,
        field,
        message: "Part of the sender's input was left out.",
      })),
    },
  };
}

/** Throws unless the State is whole, or a slice that answers exactly as its source did. */
export function requireCoverage({ file: { slice, covers } }: State, focus: () => Focus | undefined): void {
  if (slice === undefined) return;
  const wanted = focus();
  // The first release's slices name only their view, so their answers stay partial.
  const isCovered = covers
    ? wanted?.keys.every((key) => covers.includes(key))
    : wanted && (wanted.slice?.about ?? slice) === slice;
  if (isCovered) return;
  throw new UserError(
    `This slice holds only ${slice}, so it cannot answer this question.`,
    'Ask the sender for a link with "Everything, frozen".',
    "outside-slice",
  );
}
