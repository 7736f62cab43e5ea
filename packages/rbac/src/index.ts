export { accessPolicyOf, describeAccessPolicy, isOfCloud, unjudgedBindings } from "./outside-rbac.ts";
export type { EffectiveRule, Origin } from "./aggregation.ts";
export { differenceOf } from "./binding-index.ts";
export { Catalog } from "./catalog.ts";
export { applyChange, type WriteOutcome } from "./change/apply.ts";
export { type Cause, causesOf, rulesOfAll } from "./change/causes.ts";
export { diffPolicies, type ExtraPermissions, type SubjectDiff } from "./change/diff.ts";
export { requestOn, writeVerdicts } from "./change/may-write.ts";
export { type Change, PendingWrites, stepsOf } from "./change/pending-writes.ts";
export { type ApplyOptions, METHODS } from "./change/write.ts";
export { append, compareText, getOrCreate, groupBy, isSameList, memoize, shortHash, unique } from "./collections.ts";
export { compact, countPermissions, sharedRules, uncovered } from "./covers.ts";
export { decide, type Decision, type Verdict, verdictOf } from "./decide.ts";
export { type DenialHint, denialHints, HINT_CAUSES } from "./denial-hints.ts";
export {
  capitalized,
  count,
  countRead,
  describeGroups,
  describeRule,
  formatCommand,
  formatGap,
  formatGroup,
  formatPlace,
  formatRef,
  formatRequest,
  formatResource,
  formatRoute,
  GRANT_NOUNS,
  formatRule,
  formatSource,
  formatUnread,
  joinNames,
  joinWords,
  moreSubjectsRead,
  noneRead,
  NOT_PERMITTED,
  partialWarning,
  qualifiedName,
  quoted,
  RULE_STATUS_NOTES,
  uncapitalized,
} from "./format.ts";
export {
  gapOf,
  gapOver,
  gapOverRoleOf,
  hidesIn,
  hidingGaps,
  isInputGap,
  listOfGap,
  openGaps,
  withGapType,
} from "./gaps.ts";
export { generateRoles } from "./generate-roles.ts";
export { Glob } from "./glob.ts";
export { describeOrigin, type Grant, grantsOf, type Route } from "./grant.ts";
export {
  ANONYMOUS,
  AUTHENTICATED,
  canonicalSubject,
  type Identity,
  identityOf,
  isImplicitGroup,
  isPartOf,
  isSuperuser,
  MASTERS,
  SERVICE_ACCOUNTS,
  signedIn,
  subjectOfIdentity,
  subjectOfUser,
  UNAUTHENTICATED,
  userNameOf,
  withoutImplicitGroups,
} from "./identity.ts";
export {
  matchesBehind,
  type MatrixCell,
  matrixOf,
  type MatrixRow,
  type MatrixTarget,
  STANDARD_VERBS,
  URL_VERBS,
} from "./matrix.ts";
export {
  describeMembers,
  entriesOfUser,
  hasMemberLists,
  identityIn,
  isUnlisted,
  knownGroups,
  knownMembers,
  listedGroupsOf,
  type Membership,
  hasUnknownGroups,
  hasUnknownMembers,
  membershipsOf,
  membersInWords,
  mappingsWithPath,
  membersOf,
  signedInTo,
  withMembers,
} from "./members.ts";
export {
  type AccessPolicy,
  AUTHORIZERS,
  type Cloud,
  type CloudGrant,
  type CloudRole,
  CLOUDS,
  type ApiResource,
  type Binding,
  type BindingKind,
  compareSeverities,
  type Declared,
  type Deployer,
  EMPTY_SNAPSHOT,
  type Gap,
  GAP_CHANGES,
  GAP_TYPES,
  type GapType,
  type GroupMembers,
  type Hook,
  type OtherGroup,
  HELD_RULES,
  type Labels,
  type LabelSelector,
  type Member,
  type MemberList,
  type Namespace,
  type ObjectRef,
  type PolicyRule,
  type Problem,
  RBAC_GROUP,
  type RbacMetadata,
  type RbacObject,
  type Requirement,
  type Role,
  type ServiceAccount,
  SEVERITIES,
  type Severity,
  type Snapshot,
  type SourceLocation,
  type Subject,
  type SubjectKind,
  type OperatorObject,
  type Workload,
} from "./model.ts";
export { allNamed, namedBy } from "./named-subjects.ts";
export { type NamespaceGroup, namespaceGroupsOf } from "./namespace-groups.ts";
export { namespacesIn } from "./namespaces.ts";
export { checkRequirement, explainCheck, explainFailures, type NearMiss, nearMissesOf } from "./near-miss.ts";
export { overlay, unfreezeAggregates } from "./overlay.ts";
export { Policy } from "./policy.ts";
export { realRequest, roleBindingScope, withinNamespace } from "./real-request.ts";
export { compareRefs, isRole, isSubject, keyOf, parseRef, refOf, roleRefOf } from "./refs.ts";
export { fitsPattern, type RequestPatterns, RequestSet, type ResourcePattern } from "./request-set.ts";
export { type SubjectAccessReviewSpec, subjectAccessReviewSpecOf } from "./subject-access-review.ts";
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
  type Request,
  requestsOf,
  type ResourceRequest,
  ruleAllows,
  ruleFor,
  ruleKey,
  splitResource,
} from "./rule.ts";
export { formatRequirement, formatSelector, labelValue, needsKey, requirementsOf, satisfies } from "./selector.ts";
export { isWholeAccount, type Joiner, joinersOf, principalOfAccount } from "./change/joiners.ts";
export { closest, closestName, closestOutsideSeries, closestPattern, namesWithLettersOf } from "./spelling.ts";
export type { BindingSubject, SubjectBinding } from "./subject-index.ts";
export { type BindingsByScope } from "./subject-index.ts";
export { SubjectMap } from "./subject-map.ts";
export { withoutResources } from "./subtract.ts";
export {
  allBindingsFor,
  bindingsFor,
  type Match,
  matchesAmong,
  plainRulesOf,
  roleAllows,
  rulesAllowing,
  type RuleTest,
} from "./traversal.ts";
export { formatUnbound, subjectsNamed, unboundAmong } from "./unbound-subjects.ts";
export { describeError, type ErrorKind, UserError } from "./user-error.ts";
export { adviceOnVerb, allowsWriting, isSpecialVerb, POD_STREAMS, WRITE_VERBS } from "./verbs.ts";
export { smallestCover } from "./vertex-cover.ts";
export { rulesWithin, whoCanAny } from "./who-can-any.ts";
export { type AllowedSubject, bindingsCounting, whoCan, whoCanAnywhere, whoCanOnOwnNamespace } from "./who-can.ts";
/** @public The library's declarations name it. */
export type { RoleDiff } from "./change/diff.ts";
export { withVariantsBound } from "./variants.ts";
export * from "./operator-model.ts";
export { templateOf } from "./name-templates.ts";
export { nameInTyped, subjectTyped } from "./typed-subject.ts";
export { severityCalled } from "./severity-words.ts";
