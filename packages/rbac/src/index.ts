export { type EffectiveRule } from "./aggregation.ts";
export { Catalog } from "./catalog.ts";
export { ensure, append, groupBy, unique, compareText, memoize } from "./collections.ts";
export { type Verdict, type Decision, verdictOf, decide } from "./decide.ts";
export { gapOver, gapOverRoleOf, lacksRbac } from "./gaps.ts";
export { type RuleOrigin, type Grant, describeOrigin, grantsOf } from "./grant.ts";
export {
  MASTERS,
  AUTHENTICATED,
  UNAUTHENTICATED,
  ANONYMOUS,
  SERVICE_ACCOUNTS,
  type Identity,
  userNameOf,
  subjectOfUser,
  signedIn,
  identityOf,
  subjectOfIdentity,
  literally,
  isSuperuser,
} from "./identity.ts";
export { STANDARD_VERBS, URL_VERBS, type Target, type Cell, type Row, matrixOf, matchesBehind } from "./matrix.ts";
export {
  RBAC_GROUP,
  type PolicyRule,
  type Labels,
  type Requirement,
  type LabelSelector,
  type Source,
  type ObjectRef,
  type Declared,
  type RbacMetadata,
  type RoleKind,
  type Role,
  type Subject,
  type BindingKind,
  type Binding,
  type RbacObject,
  type ServiceAccount,
  type Namespace,
  type Workload,
  type ApiResource,
  type Gap,
  SEVERITIES,
  type Severity,
  type Problem,
  type Snapshot,
  EMPTY_SNAPSHOT,
} from "./model.ts";
export { type NearMiss, check, explainCheck, nearMissesOf } from "./near-miss.ts";
export { overlay } from "./overlay.ts";
export {
  count,
  listed,
  qualifiedName,
  formatRef,
  formatSource,
  formatGroup,
  formatResource,
  formatRule,
  formatRequest,
  formatGap,
  formatRoute,
  STANDING_NOTES,
} from "./phrases.ts";
export { type Holding, Policy } from "./policy.ts";
export { roleBindingReach, realRequest, withinNamespace } from "./real-request.ts";
export { keyOf, refOf, roleRefOf, isRole, isSubject, compareRefs } from "./refs.ts";
export {
  type ResourceRequest,
  type Request,
  isUrlRequest,
  namespaceOf,
  splitResource,
  joinResource,
  allowsSomeName,
  ruleAllows,
  ruleKey,
  EVERYTHING,
  ruleFor,
  requestsOf,
} from "./rule.ts";
export { type Scope, scopesOf } from "./scopes.ts";
export { labelValue, requirementsOf, satisfies, formatRequirement, formatSelector } from "./selector.ts";
export { closest } from "./spelling.ts";
export { type Match, type RuleTest, rulesAllowing, holdingsOf, allHoldingsOf, matchesAmong } from "./traversal.ts";
export { type Holder, whoCan, whoCanAnywhere } from "./who-can.ts";
export { compact, countPermissions, uncovered } from "./covers.ts";
export { type Almost, almostAllowing } from "./almost.ts";
export { type Outcome, applyChange } from "./change/apply.ts";
export { type RoleDiff, type SubjectDiff, type Surplus, diffPolicies, diffRoles } from "./change/diff.ts";
export { type Change, Ledger, stepsOf } from "./change/ledger.ts";
export { type Clearance, clearances } from "./change/may-write.ts";
export { type Manner, METHODS } from "./change/write.ts";
export { rolesGiving } from "./least.ts";
export { adviceOnVerb, isSpecialVerb } from "./verbs.ts";
