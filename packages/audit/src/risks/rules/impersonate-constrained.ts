/** Constrained impersonation: one rule says as whom, others say what may then be done, and the one impersonated must be allowed too. */
import {
  allBindingsFor,
  allNamed,
  bindingsFor,
  formatRef,
  formatRule,
  getOrCreate,
  identityOf,
  keyOf,
  MASTERS,
  plainRulesOf,
  type PolicyRule,
  RBAC_GROUP,
  type Role,
  ruleAllows,
  ruleKey,
  sharedRules,
  type Subject,
  subjectOfUser,
  unique,
  verdictOf,
} from "@rolegraph/rbac";
import { IMPERSONATION_GROUP } from "../../api-names.ts";
import { SYNTHETIC } from "../reachable-accounts.ts";
import type { EscalationStep, RiskRule } from "../risk-rule.ts";
import { permission } from "../permission.ts";
import { coversName, type HeldPermission, ScopedPermissions } from "../scoped-permissions.ts";
import type { StepTarget } from "../step-target.ts";
import { IMPERSONATE_ACCOUNTS } from "./impersonate-accounts.ts";

const IDENTITIES = {
  User: permission("impersonate:user-info", IMPERSONATION_GROUP, "users"),
  Group: permission("impersonate:user-info", IMPERSONATION_GROUP, "groups"),
  ServiceAccount: permission("impersonate:serviceaccount", IMPERSONATION_GROUP, "serviceaccounts"),
};
const CONDITION = "The cluster has constrained impersonation, as from Kubernetes 1.36.";
const CREATE_BINDING = { verb: "create", group: RBAC_GROUP, resource: "clusterrolebindings" };

/** Storage and admission check these for the one impersonated, beyond the constraint's reach. */
const UNCONSTRAINED: PolicyRule = { apiGroups: ["*"], resources: ["*"], verbs: ["bind", "escalate", "approve", "use"] };

/** The requests that the holder may make as someone else, in plain verbs, and the rules that say so. */
function actionsIn(
  { policy, subjectBindings }: ScopedPermissions,
  mode: string,
): { rules: PolicyRule[]; held: HeldPermission } {
  const prefix = `impersonate-on:${mode}:`;
  const plain = ({ verbs }: PolicyRule): string[] =>
    verbs.flatMap((verb) => (verb === "*" ? verb : verb.startsWith(prefix) ? verb.slice(prefix.length) : []));
  const matches = subjectBindings
    .map((subjectBinding) => ({
      subjectBinding,
      rules: (subjectBinding.role ? policy.rulesOf(subjectBinding.role) : []).filter(
        ({ rule }) => plain(rule).length > 0,
      ),
    }))
    .filter(({ rules }) => rules.length > 0);
  const rules = matches.flatMap((match) => match.rules.map(({ rule }) => ({ ...rule, verbs: plain(rule) })));
  return { rules, held: { names: undefined, matches } };
}

/** What acting as each of the subjects gives. Of subjects that give the same, the first stands for all. */
function gainsAs(scope: ScopedPermissions, subjects: readonly Subject[], actions: readonly PolicyRule[]): StepTarget[] {
  const { policy, confinedTo } = scope;
  const gains = new Map<string, StepTarget>();
  for (const subject of subjects) {
    const identity = identityOf(subject);
    // As the subject, the holder binds itself to the subject's own roles.
    if (
      scope.namespace === undefined &&
      actions.some((rule) => ruleAllows(rule, CREATE_BINDING)) &&
      verdictOf(policy, identity, CREATE_BINDING) === "yes"
    ) {
      gains.set(keyOf(subject), { type: "subject", subject });
      continue;
    }
    const own = allBindingsFor(policy, identity).map(({ binding }) => binding.namespace);
    for (const namespace of confinedTo === undefined ? unique(own) : [confinedTo]) {
      const held = bindingsFor(policy, identity, namespace).flatMap(({ role }) =>
        role ? plainRulesOf(policy, role) : [],
      );
      const allowed = sharedRules(actions, held);
      if (allowed.length === 0) continue;
      const rules = [...allowed, ...sharedRules([UNCONSTRAINED], held)];
      const name = `${allowed.map(formatRule).join("; ")} as ${formatRef(subject)}`;
      const role: Role = { kind: "ClusterRole", name, derivedFrom: SYNTHETIC, rules };
      getOrCreate(gains, `${namespace ?? ""} ${rules.map(ruleKey).join()}`, (): StepTarget => ({
        type: "role",
        role,
        namespace: namespace ?? scope.namespace,
      }));
    }
  }
  return [...gains.values()];
}

function stepsAs(scope: ScopedPermissions, kind: Subject["kind"]): EscalationStep[] {
  const who = scope.held(IDENTITIES[kind]);
  if (!who) return [];
  const isAccount = kind === "ServiceAccount";
  // Users and groups are in no namespace, and a group is taken on only beside a user.
  if (!isAccount && who.matches.every(({ subjectBinding }) => subjectBinding.binding.namespace !== undefined))
    return [];
  if (kind === "Group" && !scope.held(IDENTITIES.User)) return [];
  const unconstrained = isAccount ? scope.held(IMPERSONATE_ACCOUNTS) : undefined;
  const { rules, held } = actionsIn(scope, isAccount ? "serviceaccount" : "user-info");
  if (rules.length === 0 || (unconstrained && !unconstrained.names)) return [];
  const isWithinReach = ({ name, namespace }: Subject): boolean =>
    name !== MASTERS &&
    who.matches.some(({ subjectBinding }) => (subjectBinding.binding.namespace ?? namespace) === namespace) &&
    // For four groups or more the API server asks for the name *, and anyone can name four.
    (coversName(who, name) || (kind === "Group" && coversName(who, "*")));
  const subjects = allNamed(scope.policy)
    .map(({ subject }) => (subject.kind === "User" ? subjectOfUser(subject.name) : subject))
    .filter((subject) => subject.kind === kind && isWithinReach(subject));
  const action = `impersonate ${isAccount ? "a service account" : `a ${kind.toLowerCase()}`} for certain requests`;
  return [{ action, needs: [who, held], to: gainsAs(scope, subjects, rules), condition: CONDITION }];
}

const worked = new WeakMap<ScopedPermissions, readonly EscalationStep[]>();

export const impersonateConstrained: RiskRule = {
  name: "impersonate-constrained",
  title: "Can act as others for certain requests",
  why: "The subject can make the allowed requests with the access of whoever it impersonates. If writing bindings is among them, it can give itself the rest.",
  cis: "5.1.8",
  severity: "warning",
  narrower: "Limit the rule with resourceNames to those whom the subject must act as.",
  permissions: [...Object.values(IDENTITIES).flat(), ...IMPERSONATE_ACCOUNTS],
  steps(scope) {
    if (!scope.held(IDENTITIES.User) && !scope.held(IDENTITIES.ServiceAccount)) return [];
    return getOrCreate(worked, scope, () =>
      (["User", "Group", "ServiceAccount"] as const).flatMap((kind) => stepsAs(scope, kind)),
    );
  },
};
