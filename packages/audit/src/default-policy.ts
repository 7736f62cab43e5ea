/** Tells Kubernetes' own grants from everybody else's. Anyone can copy the label that marks them, so it is not enough. */
import {
  ANONYMOUS,
  type Binding,
  groupBy,
  HELD_RULES,
  isImplicitGroup,
  isRole,
  keyOf,
  type Match,
  memoize,
  Policy,
  type PolicyRule,
  type RbacObject,
  type Role,
  ruleKey,
  type Snapshot,
  type Subject,
  type SubjectBinding,
  UNAUTHENTICATED,
  uncovered,
} from "@rolegraph/rbac";

const defaultPolicyOf = memoize((defaults: Snapshot) => new Policy(defaults));

const defaultBindingsOf = memoize(({ bindings }: Snapshot) => groupBy(bindings, ({ name }) => name));

const ruleKeysOf = memoize(({ rules }: Role) => new Set(rules.map(ruleKey)));

/** Whether a default role allows all that the rule does. Mostly it has that very rule, which is quick to tell. */
function isWithin(rule: PolicyRule, role: Role | undefined): boolean {
  return role !== undefined && (ruleKeysOf(role).has(ruleKey(rule)) || uncovered([rule], role.rules).length === 0);
}

export function isAnonymous({ kind, name }: Subject): boolean {
  return name === (kind === "Group" ? UNAUTHENTICATED : ANONYMOUS);
}

/** A subject that people are in without anybody adding them. */
export function isBroad(subject: Subject): boolean {
  return isAnonymous(subject) || (subject.kind === "Group" && isImplicitGroup(subject.name));
}

/** A labelled object under a name of Kubernetes' own. A cluster of another version, or with other features, has more of those. */
export function isDefaultObject({ defaults }: Policy, object: RbacObject): boolean {
  if (!object.builtIn) return false;
  const standard = defaultPolicyOf(defaults);
  const original = isRole(object) ? standard.role(object.name, object.namespace) : standard.binding(object);
  return original !== undefined || (object.source === undefined && object.name.startsWith("system:"));
}

export function isDefaultBinding({ defaults }: Policy, { binding, subject, role }: SubjectBinding): boolean {
  if (!binding.builtIn) return false;
  if (binding.derivedFrom === HELD_RULES) return true;
  const original = defaultPolicyOf(defaults).binding(binding);
  if (original)
    return (
      keyOf(original.roleRef) === keyOf(binding.roleRef) &&
      original.subjects.some((each) => keyOf(each) === keyOf(subject))
    );
  // Other versions of Kubernetes have other controllers. In a manifest, anyone can write such a name.
  return (
    !binding.source &&
    !role?.source &&
    binding.name === binding.roleRef.name &&
    binding.name.startsWith("system:controller:") &&
    subject.namespace === "kube-system"
  );
}

/** Also false for a rule that somebody added to one of Kubernetes' roles. */
export function isDefaultMatch(policy: Policy, { subjectBinding, rules }: Match): boolean {
  if (!isDefaultBinding(policy, subjectBinding)) return false;
  const original =
    subjectBinding.role &&
    defaultPolicyOf(policy.defaults).role(subjectBinding.role.name, subjectBinding.role.namespace);
  return !original || rules.every(({ rule }) => isWithin(rule, original));
}

/** Whether Kubernetes itself wrote this rule into the role. A stand-in's rules and a cloud's count too: nobody can edit those in the cluster. */
export function isDefaultRule({ defaults }: Policy, role: Role, rule: PolicyRule): boolean {
  if (role.derivedFrom === HELD_RULES || role.authorizer) return true;
  const original = role.builtIn ? defaultPolicyOf(defaults).role(role.name, role.namespace) : undefined;
  return original ? isWithin(rule, original) : role.builtIn === true;
}

/** The same for a gate, which takes no label on trust: the binding, its subject and the rule must all be in the defaults. */
export function isComponentGrant(
  { defaults }: Policy,
  { binding, subject }: SubjectBinding,
  rule: PolicyRule,
): boolean {
  const standard = defaultPolicyOf(defaults);
  const original = defaultBindingsOf(defaults)
    .get(binding.name)
    ?.find(({ namespace }) => namespace === binding.namespace);
  if (!original || isBroad(subject) || keyOf(original.roleRef) !== keyOf(binding.roleRef)) return false;
  return original.subjects.some((each) => keyOf(each) === keyOf(subject)) && isWithin(rule, standard.roleOf(original));
}

/** A quick test that is true for every binding that `isComponentGrant` accepts. */
export function isDefaultName({ defaults }: Policy, { name }: Binding): boolean {
  return defaultBindingsOf(defaults).has(name);
}
