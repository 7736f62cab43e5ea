import { awsAuthRolePath } from "./aws-auth-role-path.ts";
import { tokenNotMounted } from "./token-not-mounted.ts";
import { hookBeforeAccount } from "./hook-before-account.ts";
import type { LintRule } from "../rule.ts";
import { aggregatedRulesEmptyList } from "./aggregated-rules-empty-list.ts";
import { aggregatedRulesOverwritten } from "./aggregated-rules-overwritten.ts";
import { aggregationCycle } from "./aggregation-cycle.ts";
import { aggregationLabelUnused } from "./aggregation-label-unused.ts";
import { aggregationStale } from "./aggregation-stale.ts";
import { clusterScopeUnreachable } from "./cluster-scope-unreachable.ts";
import { duplicateObject } from "./duplicate-object.ts";
import { invalidObject } from "./invalid-object.ts";
import { literalWildcard } from "./literal-wildcard.ts";
import { lookAlikeCharacters } from "./look-alike-characters.ts";
import { missingRole } from "./missing-role.ts";
import { missingServiceAccount } from "./missing-service-account.ts";
import { namesNeverMatch } from "./names-never-match.ts";
import { removedApiVersion } from "./removed-api-version.ts";
import { selectorMatchesEverything } from "./selector-matches-everything.ts";
import { selectorMatchesNothing } from "./selector-matches-nothing.ts";
import { selectorNearMiss } from "./selector-near-miss.ts";
import { subjectWrongKind } from "./subject-wrong-kind.ts";
import { unknownField } from "./unknown-field.ts";
import { unknownResource } from "./unknown-resource.ts";
import { unknownVerb } from "./unknown-verb.ts";
import { unusedRole } from "./unused-role.ts";
import { viewAllowsWriting } from "./view-allows-writing.ts";
import { workloadAccountMissing } from "./workload-account-missing.ts";
import { workloadOmitsAccount } from "./workload-omits-account.ts";
import { wrongApiGroup } from "./wrong-api-group.ts";

/** In the order of the manual. */
export const LINT_RULES: readonly LintRule[] = [
  selectorNearMiss,
  selectorMatchesNothing,
  selectorMatchesEverything,
  aggregatedRulesOverwritten,
  aggregatedRulesEmptyList,
  aggregationCycle,
  aggregationStale,
  aggregationLabelUnused,
  viewAllowsWriting,
  wrongApiGroup,
  unknownResource,
  unknownVerb,
  literalWildcard,
  namesNeverMatch,
  clusterScopeUnreachable,
  missingRole,
  missingServiceAccount,
  workloadAccountMissing,
  workloadOmitsAccount,
  tokenNotMounted,
  hookBeforeAccount,
  subjectWrongKind,
  awsAuthRolePath,
  lookAlikeCharacters,
  unusedRole,
  duplicateObject,
  invalidObject,
  unknownField,
  removedApiVersion,
];
