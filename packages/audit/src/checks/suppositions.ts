/** The policy as it may turn out, where the manifests leave something open. What violates a check only there is a doubt. */
import {
  type Binding,
  EVERYTHING,
  formatRef,
  type Gap,
  gapOf,
  memoize,
  openGaps,
  Policy,
  qualifiedName,
  type Role,
} from "@rolegraph/rbac";
import { undescribedOperatorsIn } from "../operators/undescribed.ts";
import { unknownBindingsOf } from "../undefined-roles.ts";
import type { CheckEvaluation } from "./violations.ts";

export interface Supposition {
  readonly policy: Policy;
  /** The bindings that are supposed, each with the gap that it stands for. */
  readonly gaps: ReadonlyMap<Binding, Gap>;
  /** The same for operators, by name. */
  readonly operators?: ReadonlyMap<string, Gap>;
}

/** No real name has a slash in it. */
const supposed = (name: string): string => `supposed/${name}`;

const ANY_ROLE: Role = { kind: "ClusterRole", name: supposed(""), rules: EVERYTHING };

function suppose(policy: Policy, roles: readonly Role[], gaps: ReadonlyMap<Binding, Gap>): Supposition | undefined {
  if (gaps.size === 0) return undefined;
  const { snapshot } = policy;
  const whole = { ...snapshot, roles: [...snapshot.roles, ...roles], bindings: [...snapshot.bindings, ...gaps.keys()] };
  return { policy: new Policy(whole, policy), gaps };
}

function copyOf({ kind, name, namespace, subjects, authorizer }: Binding, role: Role): Binding {
  return { kind, name: supposed(name), namespace, subjects, authorizer, roleRef: { kind: role.kind, name: role.name } };
}

/** A role that is not defined allows everything, and a default role that is narrowed has its rules back. */
export const withUnknownRoles = memoize((policy: Policy): Supposition | undefined => {
  const restored = memoize((role: Role): Role => {
    const original = policy.defaults.roles.find((each) => each.name === role.name && each.namespace === role.namespace);
    return { ...(original ?? ANY_ROLE), name: supposed(role.name), labels: undefined, builtIn: undefined };
  });
  const [roles, gaps] = [new Set<Role>(), new Map<Binding, Gap>()];
  for (const { binding, gap } of unknownBindingsOf(policy)) {
    if (openGaps([gap], policy.snapshot).length === 0) continue;
    const narrowed = policy.roleOf(binding);
    const role = narrowed ? restored(narrowed) : ANY_ROLE;
    roles.add(role);
    gaps.set(copyOf(binding, role), gap);
  }
  return suppose(policy, [...roles], gaps);
});

/** Each operator that nobody described does, with its own account, whatever the writers of its resources want. */
export const withUndescribedOperators = memoize((policy: Policy): Supposition | undefined => {
  const [undescribed, { snapshot }] = [undescribedOperatorsIn(policy), policy];
  if (undescribed.length === 0) return undefined;
  return {
    policy: new Policy(
      { ...snapshot, operators: [...(snapshot.operators ?? []), ...undescribed.map(({ description }) => description)] },
      policy,
    ),
    gaps: new Map(),
    operators: new Map(undescribed.map(({ description, gap }) => [description.name, gap])),
  };
});

function gapOfUnplaced(binding: Binding): Gap {
  const { kind, name, source } = binding;
  return gapOf(
    "unplaced-binding",
    `${formatRef({ kind, name })} names no namespace, so it may be applied to one that a check is about`,
    {
      source,
      hint: "Give the binding a namespace, or say where it goes with --default-namespace.",
      names: [`object:${kind}/${name}`, `object:${kind}/${qualifiedName(binding)}`],
    },
  );
}

/** Each RoleBinding without a namespace is applied to the namespaces of the check. */
export function withUnplacedBindings(policy: Policy, { check, set }: CheckEvaluation): Supposition | undefined {
  const unplaced = check.requests.namespaces ? policy.bindingsIn("default").filter((each) => each.unplaced) : [];
  const namespaces = unplaced.length > 0 ? [...new Set(set.namespaces())] : [];
  const ends = new Set([...namespaces.slice(0, 1), ...namespaces.slice(-1)]);
  const [roles, gaps] = [new Set<Role>(), new Map<Binding, Gap>()];
  // A Role without a namespace goes where its binding does, and is then like a ClusterRole.
  const moved = memoize(({ name, rules }: Role): Role => ({ kind: "ClusterRole", name: supposed(name), rules }));
  for (const binding of unplaced) {
    const [gap, own] = [gapOfUnplaced(binding), policy.roleOf(binding)];
    if (openGaps([gap], policy.snapshot).length === 0) continue;
    const isUnknown =
      !own && openGaps([{ ...gap, names: [`role:${binding.roleRef.name}`] }], policy.snapshot).length > 0;
    const carried = own?.unplaced ? moved(own) : isUnknown ? ANY_ROLE : undefined;
    if (carried) roles.add(carried);
    const isAlikeEverywhere =
      binding.roleRef.kind === "ClusterRole" && !binding.unplacedAccounts && !check.spec.indirect;
    for (const namespace of isAlikeEverywhere && check.limits.size === 0 ? ends : namespaces) {
      const there = own?.unplaced ? undefined : policy.roleOf({ ...binding, namespace });
      const role = there ?? carried;
      const subjects = binding.subjects.map((each) =>
        each.namespace === "default" && binding.unplacedAccounts?.includes(each.name) ? { ...each, namespace } : each,
      );
      if (role) gaps.set(copyOf({ ...binding, name: supposed(binding.name), namespace, subjects }, role), gap);
    }
  }
  return suppose(policy, [...roles], gaps);
}
