/** Derives roles and bindings from what the clouds' exports grant, so that every question has them. */
import { keyOfPrincipal } from "@rolegraph/manifests";
import {
  type ApiResource,
  type Binding,
  type CloudGrant,
  gapOf,
  getOrCreate,
  Glob,
  isOfCloud,
  type Member,
  type MemberList,
  memoize,
  namespacesIn,
  Policy,
  type PolicyRule,
  type Role,
  type Snapshot,
  subjectOfUser,
  unique,
} from "@rolegraph/rbac";
import { rulesOfAks } from "./aks-rules.ts";
import { CLOUD_NAMES } from "./commands.ts";
import { CONDITIONAL } from "./gaps.ts";
import { rulesOfGke } from "./gke-rules.ts";
import { servedAmong } from "./requests.ts";
import { EKS_POLICIES } from "./tables/eks.ts";

/** A pattern counts once for each namespace that it matches. */
const MAX_BINDINGS = 1_000_000;
const TOO_MANY = gapOf(
  "access-policy",
  "The clouds' exports give access in more than the limit of 1,000,000 places, and the rest was left out",
  {
    hint: "Give the export of one cluster.",
    resource: "input",
  },
);

/** Namespaces and API groups that a question names, and that the snapshot may lack. */
export interface Asked {
  readonly namespaces?: Iterable<string>;
  readonly groups?: Iterable<string>;
}

const grantsOf = memoize(({ members, grants = [] }: MemberList): readonly CloudGrant[] => [
  ...members.flatMap(({ name, principal = name, source, accessPolicies = [] }) =>
    accessPolicies.map((each): CloudGrant => ({
      ...each,
      cloud: "eks",
      subject: subjectOfUser(name),
      title: principal,
      source,
    })),
  ),
  ...grants,
]);

/** EKS ignores aws-auth in mode API, and otherwise for each principal that has an access entry. */
const listsInForce = memoize((lists: readonly MemberList[]): readonly MemberList[] => {
  const isOff = lists.some(({ authenticationMode }) => authenticationMode === "API");
  const mapped = new Set(
    lists.flatMap(({ members }) =>
      members.filter(({ principal, isAccessEntry }) => principal !== undefined && !isAccessEntry),
    ),
  );
  if (mapped.size === 0) return lists;
  const entries = new Set(
    lists.flatMap(({ members }) =>
      members.flatMap(({ principal = "", isAccessEntry }) => (isAccessEntry ? keyOfPrincipal(principal) : [])),
    ),
  );
  const counts = (each: Member): boolean =>
    !mapped.has(each) ||
    each.accessPolicies !== undefined ||
    !(isOff || entries.has(keyOfPrincipal(each.principal ?? "")));
  return lists.every(({ members }) => members.every(counts))
    ? lists
    : lists.map((list) => ({ ...list, members: list.members.filter(counts) }));
});

export function withoutCloudAccess(snapshot: Snapshot): Snapshot {
  if (!snapshot.memberLists || !snapshot.bindings.some(isOfCloud)) return snapshot;
  return {
    ...snapshot,
    roles: snapshot.roles.filter((each) => !isOfCloud(each)),
    bindings: snapshot.bindings.filter((each) => !isOfCloud(each)),
    gaps: snapshot.gaps.filter((each) => each !== TOO_MANY),
  };
}

function isCustom(group: string): boolean {
  return group.includes(".") && !group.endsWith(".k8s.io");
}

/** Each role is one object for as long as the catalogue stays the same, so that what is worked out from it is kept. */
const rolesOver = memoize(
  (_: readonly MemberList[]) => new Map<string, { resources: readonly ApiResource[]; role: Role | undefined }>(),
);

function rolesIn(
  { memberLists = [], resources, roles, bindings }: Snapshot,
  groups: readonly string[],
): (grant: CloudGrant) => [Binding["roleRef"], Role?] {
  const custom = unique([...resources.map(({ group }) => group).filter(isCustom), ...groups]);
  const definitions = memberLists.flatMap((list) => list.roles ?? []);
  const rulesOf = ({ cloud, name }: CloudGrant): readonly PolicyRule[] | undefined => {
    if (cloud === "eks") return Object.hasOwn(EKS_POLICIES, name) ? EKS_POLICIES[name] : undefined;
    const definition = definitions.find((each) => each.cloud === cloud && each.name === name);
    return definition && (cloud === "gke" ? rulesOfGke : rulesOfAks)(definition, servedAmong(resources, custom));
  };
  const known = new Map<string, [Binding["roleRef"], Role?]>();
  return (grant) =>
    getOrCreate(known, `${grant.cloud} ${String(grant.isConditional)} ${grant.name}`, () => {
      const { cloud: authorizer, isConditional } = grant;
      // A ClusterRole of that name is another thing, and a binding to the name means that one.
      const isTaken =
        roles.some((each) => each.name === grant.name) || bindings.some(({ roleRef }) => roleRef.name === grant.name);
      const name = grant.name + (isConditional ? CONDITIONAL : isTaken ? ` of ${CLOUD_NAMES[authorizer]}` : "");
      const [ref, key] = [{ kind: "ClusterRole", name, authorizer } as const, [authorizer, name, ...groups].join()];
      const earlier = rolesOver(memberLists).get(key);
      if (earlier?.resources === resources) return [ref, earlier.role];
      const rules = isConditional ? undefined : rulesOf(grant);
      const role = rules && { ...ref, rules, derivedFrom: `the roles of ${CLOUD_NAMES[authorizer]}` };
      rolesOver(memberLists).set(key, { resources, role });
      return [ref, role];
    });
}

/** The snapshot with a role and a binding for each grant. A pattern gets a binding under its own text, and one in each namespace that it matches. */
export function withCloudAccess(given: Snapshot, asked: Asked = {}): Snapshot {
  if (!given.memberLists) return given;
  const memberLists = listsInForce(given.memberLists);
  const snapshot = { ...withoutCloudAccess(given), memberLists };
  const grants = memberLists.flatMap(grantsOf);
  if (grants.length === 0)
    return memberLists === given.memberLists && snapshot.bindings === given.bindings ? given : snapshot;
  let namespaces: string[] | undefined;
  const matching = new Map<string, readonly string[]>();
  const placesOf = (pattern: string): readonly string[] =>
    getOrCreate(matching, pattern, () => {
      const glob = new Glob(pattern);
      if (glob.literal !== undefined) return [pattern];
      const named = grants.flatMap((each) => each.namespaces ?? []).filter((each) => !/[*?]/.test(each));
      namespaces ??= unique([...namespacesIn({ snapshot }), ...named, ...(asked.namespaces ?? [])]);
      return [pattern, ...namespaces.filter((each) => each !== pattern && glob.matches(each))];
    });
  const [roleOf, roles, bindings] = [
    rolesIn(snapshot, [...(asked.groups ?? [])]),
    new Set<Role>(),
    new Map<string, Binding>(),
  ];
  for (const grant of grants) {
    const { cloud: authorizer, subject, title = subject.name, source } = grant;
    const [roleRef, role] = roleOf(grant);
    if (role) roles.add(role);
    if (role?.rules.length === 0 || bindings.size > MAX_BINDINGS) continue;
    const [name, subjects, derivedFrom] = [
      `the grant of ${roleRef.name} to ${title} in ${CLOUD_NAMES[authorizer]}`,
      [subject],
      `the export of ${CLOUD_NAMES[authorizer]}`,
    ];
    for (const pattern of grant.namespaces ?? [undefined])
      for (const namespace of pattern === undefined ? [undefined] : placesOf(pattern)) {
        const key = `${namespace ?? ""}/${name}`;
        const earlier = bindings.get(key);
        const kind = namespace === undefined ? "ClusterRoleBinding" : "RoleBinding";
        if (!earlier)
          bindings.set(key, {
            kind,
            name,
            namespace,
            authorizer,
            roleRef,
            subjects,
            pattern: pattern === namespace ? undefined : pattern,
            derivedFrom,
            source,
          });
        // Two holders that people call the same.
        else if (!earlier.subjects.some((each) => each.name === subject.name))
          bindings.set(key, { ...earlier, subjects: [...earlier.subjects, subject] });
      }
  }
  return {
    ...snapshot,
    roles: [...snapshot.roles, ...roles],
    bindings: snapshot.bindings.concat([...bindings.values()]),
    gaps: bindings.size > MAX_BINDINGS ? [...snapshot.gaps, TOO_MANY] : snapshot.gaps,
  };
}

const patternsIn = memoize(({ snapshot }: Policy): Glob[] =>
  unique((snapshot.memberLists ?? []).flatMap(grantsOf).flatMap(({ namespaces = [] }) => namespaces))
    .map((each) => new Glob(each))
    .filter(({ literal }) => literal === undefined),
);

const lastCovering = memoize((_: Policy): { key?: string; policy?: Policy } => ({}));

/** The policy with what the clouds grant in namespaces, and on custom resources, that only the question names. Namespaces may be patterns. */
export function policyCovering(policy: Policy, asked: Asked): Policy {
  const { snapshot, catalog } = policy;
  if (!snapshot.memberLists) return policy;
  const overlapping = (text: string): string[] =>
    patternsIn(policy).flatMap((each) => each.commonWith(new Glob(text)) ?? []);
  const namespaces = unique([...(asked.namespaces ?? [])].flatMap(overlapping)).filter(
    (each) => !namespacesIn(policy).has(each),
  );
  const hasRoles = snapshot.memberLists.some(({ roles }) => roles?.length);
  const groups = unique([...(asked.groups ?? [])]).filter(
    (each) => hasRoles && each.includes(".") && catalog.inGroup(each).length === 0,
  );
  if (namespaces.length + groups.length === 0) return policy;
  const [last, key] = [lastCovering(policy), JSON.stringify([namespaces, groups])];
  if (last.key !== key)
    Object.assign(last, { key, policy: new Policy(withCloudAccess(snapshot, { namespaces, groups }), policy) });
  return last.policy ?? policy;
}
