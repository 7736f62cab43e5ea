export { type EffectiveRule } from "./aggregation.ts";
export { almostAllowing, type Almost } from "./almost.ts";
export { Catalog } from "./catalog.ts";
export { applyChange, type Outcome } from "./change/apply.ts";
export { diffPolicies, diffRoles, type RoleDiff, type SubjectDiff, type Surplus } from "./change/diff.ts";
export { Ledger, stepsOf, type Change } from "./change/ledger.ts";
export { clearances, type Clearance } from "./change/may-write.ts";
export { METHODS, type Manner } from "./change/write.ts";
export { append, compareText, ensure, groupBy, memoize, unique } from "./collections.ts";
export { compact, countPermissions, uncovered } from "./covers.ts";
export { decide, verdictOf, type Decision, type Verdict } from "./decide.ts";
export { gapOver, gapOverRoleOf, lacksRbac } from "./gaps.ts";
export { describeOrigin, grantsOf, type Grant, type RuleOrigin } from "./grant.ts";
export {
  ANONYMOUS,
  AUTHENTICATED,
  identityOf,
  isSuperuser,
  literally,
  MASTERS,
  SERVICE_ACCOUNTS,
  signedIn,
  subjectOfIdentity,
  subjectOfUser,
  UNAUTHENTICATED,
  userNameOf,
  type Identity,
} from "./identity.ts";
export { rolesGiving } from "./least.ts";
export { matchesBehind, matrixOf, STANDARD_VERBS, URL_VERBS, type Cell, type Row, type Target } from "./matrix.ts";
export {
  EMPTY_SNAPSHOT,
  RBAC_GROUP,
  SEVERITIES,
  type ApiResource,
  type Binding,
  type BindingKind,
  type Declared,
  type Gap,
  type Labels,
  type LabelSelector,
  type Namespace,
  type ObjectRef,
  type PolicyRule,
  type Problem,
  type RbacMetadata,
  type RbacObject,
  type Requirement,
  type Role,
  type RoleKind,
  type ServiceAccount,
  type Severity,
  type Snapshot,
  type Source,
  type Subject,
  type Workload,
} from "./model.ts";
export { check, explainCheck, nearMissesOf, type NearMiss } from "./near-miss.ts";
export { overlay } from "./overlay.ts";
export {
  count,
  formatGap,
  formatGroup,
  formatRef,
  formatRequest,
  formatResource,
  formatRoute,
  formatRule,
  formatSource,
  listed,
  qualifiedName,
  STANDING_NOTES,
} from "./phrases.ts";
export { Policy } from "./policy.ts";
export { realRequest, roleBindingReach, withinNamespace } from "./real-request.ts";
export { compareRefs, isRole, isSubject, keyOf, refOf, roleRefOf } from "./refs.ts";
export {
  allowsSomeName,
  EVERYTHING,
  isUrlRequest,
  joinResource,
  namespaceOf,
  requestsOf,
  ruleAllows,
  ruleFor,
  ruleKey,
  splitResource,
  type Request,
  type ResourceRequest,
} from "./rule.ts";
export { scopesOf, type Scope } from "./scopes.ts";
export { formatRequirement, formatSelector, labelValue, requirementsOf, satisfies } from "./selector.ts";
export { closest } from "./spelling.ts";
export { type Holding } from "./subject-index.ts";
export { allHoldingsOf, holdingsOf, matchesAmong, rulesAllowing, type Match, type RuleTest } from "./traversal.ts";
export { adviceOnVerb, isSpecialVerb } from "./verbs.ts";
export { whoCan, whoCanAnywhere, type Holder } from "./who-can.ts";
