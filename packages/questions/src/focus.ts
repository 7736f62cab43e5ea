/** The parts of a State that answers rest on, for cutting slices and for telling what a slice can answer. */
import {
  allBindingsFor,
  formatRef,
  keyOf,
  membersOf,
  type ObjectRef,
  type Policy,
  type Subject,
  subjectOfIdentity,
  subjectsNamed,
  unboundAmong,
} from "@rolegraph/rbac";
import type { Focus, SliceNeeds } from "@rolegraph/sources";
import { identityFrom } from "./params/common.ts";
import { findRole } from "./lookup.ts";

type RoleParams = { role: string; namespace?: string };

function refOfRole({ role: name, namespace }: RoleParams): ObjectRef {
  return { kind: namespace === undefined ? "ClusterRole" : "Role", name, namespace };
}

/** The role with all its feeders. */
export function rulesFocus(_: Policy, params: RoleParams): Focus {
  return { keys: [keyOf(refOfRole(params))] };
}

/** Also the aggregates that the role feeds, and its bindings. */
export function graphFocus(policy: Policy, params: RoleParams): Focus {
  const needs = (): SliceNeeds => {
    const role = findRole(policy, params);
    const bindings = policy
      .bindingsTo(role)
      .flatMap((binding) => binding.subjects.map((subject) => ({ subject, binding })));
    return { roles: [...policy.graph.downstreamOf(role).keys()], bindings };
  };
  const ref = refOfRole(params);
  return { keys: [`graph ${keyOf(ref)}`], slice: { about: `the graph of ${formatRef(ref)}`, needs } };
}

export function identityFocus(policy: Policy, params: { user?: string; group?: readonly string[] }): Focus {
  const identity = identityFrom(policy, params);
  const account = subjectOfIdentity(identity);
  const needs = (): SliceNeeds => {
    // Hints name the subjects that may have been meant, and the bindings of namesakes.
    const meant = new Set(unboundAmong(policy, subjectsNamed(params)).map((each) => each.meant));
    const isHinted = (subject: Subject): boolean =>
      meant.has(subject) || (identity.user !== undefined && subject.name === account.name);
    const hinted = policy.snapshot.bindings.flatMap((binding) =>
      binding.subjects.filter(isHinted).map((subject) => ({ subject, binding })),
    );
    return {
      roles: [],
      bindings: [...allBindingsFor(policy, identity), ...hinted],
      account,
      users: identity.user === undefined ? membersOf(policy, account.name) : [identity.user],
      resources: "ofRules",
    };
  };
  return {
    keys: [`identity ${JSON.stringify(identity)}`],
    slice: { about: `the access of ${formatRef(account)}`, needs },
  };
}
