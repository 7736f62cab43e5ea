export { type Origin, type EffectiveRule, type Standing, standingOf, ownRules, aggregate } from "./aggregation.ts";
export { Catalog } from "./catalog.ts";
export { ensure, append, groupBy, unique, compareText, memoize } from "./collections.ts";
export { type Verdict, type Decision, verdictOf, decide } from "./decide.ts";
export { gapOver, gapOverRoleOf, gapsAffecting, lacksRbac } from "./gaps.ts";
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
export {
  STANDARD_VERBS,
  URL_VERBS,
  type Target,
  type Cell,
  type Row,
  type Matrix,
  matrixOf,
  matchesBehind,
} from "./matrix.ts";
export {
  RBAC_GROUP,
  type PolicyRule,
  type Labels,
  type Operator,
  type Requirement,
  type LabelSelector,
  type Source,
  type ObjectRef,
  type Declared,
  type RbacMetadata,
  type RoleKind,
  type Role,
  type SubjectKind,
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
export { type Check, type NearMiss, check, explainCheck, nearMissesOf } from "./near-miss.ts";
export { overlay, thaw } from "./overlay.ts";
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
export { type Holding, type HoldingsByScope, Policy } from "./policy.ts";
export { roleBindingReach, realRequest, withinNamespace } from "./real-request.ts";
export { keyOf, refOf, roleRefOf, isRole, isSubject, compareRefs } from "./refs.ts";
export {
  type ResourceRequest,
  type UrlRequest,
  type Request,
  isUrlRequest,
  namespaceOf,
  splitResource,
  joinResource,
  matchesVerb,
  matchesGroup,
  matchesResource,
  matchesName,
  matchesUrl,
  allowsSomeName,
  ruleAllows,
  ruleKey,
  EVERYTHING,
  ruleFor,
  requestsOf,
} from "./rule.ts";
export { type Scope, scopesOf } from "./scopes.ts";
export { labelValue, requirementsOf, satisfies, needsKey, formatRequirement, formatSelector } from "./selector.ts";
export { editDistance, closest } from "./spelling.ts";
export {
  type Match,
  type RuleTest,
  candidateRules,
  rulesAllowing,
  roleAllows,
  holdingsOf,
  allHoldingsOf,
  matchesAmong,
  onlyOtherNames,
} from "./traversal.ts";
export { type Holder, type Holders, whoCan, whoCanAnywhere } from "./who-can.ts";
export { compact, countPermissions, uncovered } from "./covers.ts";
export { type Almost, almostAllowing } from "./almost.ts";
export { type Outcome, applyChange } from "./change/apply.ts";
export { type RoleDiff, type SubjectDiff, type Surplus, diffPolicies, diffRoles } from "./change/diff.ts";
export { type Change, Ledger, stepsOf } from "./change/ledger.ts";
export { type Clearance, clearances } from "./change/may-write.ts";
export { type Manner, METHODS } from "./change/write.ts";
export { rolesGiving } from "./least.ts";
