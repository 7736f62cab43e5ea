export type { EffectiveRule } from "./aggregation.ts";
export { Catalog } from "./catalog.ts";
export { applyChange, type Outcome } from "./change/apply.ts";
export { diffPolicies, diffRoles, type ExtraPermissions, type SubjectDiff } from "./change/diff.ts";
export { requestOn, writeVerdicts } from "./change/may-write.ts";
export { PendingWrites, stepsOf, type Change } from "./change/pending-writes.ts";
export { METHODS, type ApplyOptions } from "./change/write.ts";
export { append, compareText, getOrCreate, groupBy, memoize, shortHash, unique } from "./collections.ts";
export { compact, countPermissions, uncovered } from "./covers.ts";
export { decide, verdictOf, type Decision, type Verdict } from "./decide.ts";
export { denialHints, HINT_CAUSES, type DenialHint } from "./denial-hints.ts";
export {
  capitalized,
  count,
  countRead,
  describeRule,
  formatCommand,
  formatGap,
  formatGroup,
  formatRef,
  formatRequest,
  formatResource,
  formatRoute,
  formatRule,
  formatSource,
  formatUnread,
  joinNames,
  joinWords,
  noneRead,
  partialWarning,
  qualifiedName,
  quoted,
  RULE_STATUS_NOTES,
} from "./format.ts";
export { gapOver, gapOverRoleOf, hidesIn, hidingGaps, listOfGap, type GapList } from "./gaps.ts";
export { generateRoles } from "./generate-roles.ts";
export { describeOrigin, grantsOf, type Grant, type Route, type RuleOrigin } from "./grant.ts";
export {
  ANONYMOUS,
  AUTHENTICATED,
  identityOf,
  isSuperuser,
  MASTERS,
  SERVICE_ACCOUNTS,
  signedIn,
  subjectOfIdentity,
  subjectOfUser,
  UNAUTHENTICATED,
  userNameOf,
  withoutImplicitGroups,
  type Identity,
} from "./identity.ts";
export {
  matchesBehind,
  matrixOf,
  STANDARD_VERBS,
  URL_VERBS,
  type MatrixCell,
  type MatrixRow,
  type MatrixTarget,
} from "./matrix.ts";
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
  type ServiceAccount,
  type Severity,
  type Snapshot,
  type SourceLocation,
  type Subject,
  type Workload,
} from "./model.ts";
export { namespaceGroupsOf, type NamespaceGroup } from "./namespace-groups.ts";
export { checkRequirement, explainCheck, explainFailures, nearMissesOf, type NearMiss } from "./near-miss.ts";
export { overlay, unfreezeAggregates } from "./overlay.ts";
export { Policy } from "./policy.ts";
export { realRequest, roleBindingScope, withinNamespace } from "./real-request.ts";
export { compareRefs, isRole, isSubject, keyOf, refOf, roleRefOf } from "./refs.ts";
export {
  allowsSomeName,
  EVERYTHING,
  isUrlRequest,
  joinResource,
  matchesGroup,
  matchesName,
  matchesResource,
  matchesUrl,
  matchesVerb,
  namespaceOf,
  requestsOf,
  ruleAllows,
  ruleFor,
  ruleKey,
  splitResource,
  type Request,
  type ResourceRequest,
} from "./rule.ts";
export { formatRequirement, formatSelector, labelValue, needsKey, requirementsOf, satisfies } from "./selector.ts";
export { closest, closestName } from "./spelling.ts";
export type { BindingSubject, SubjectBinding } from "./subject-index.ts";
export {
  allBindingsFor,
  bindingsFor,
  matchesAmong,
  roleAllows,
  rulesAllowing,
  type Match,
  type RuleTest,
} from "./traversal.ts";
export { describeError, UserError } from "./user-error.ts";
export { adviceOnVerb, allowsWriting, isSpecialVerb } from "./verbs.ts";
export { bindingsCounting, whoCan, whoCanAnywhere, whoCanOnOwnNamespace, type AllowedSubject } from "./who-can.ts";
