export { applyFix } from "./edit/apply-fix.ts";
export { type Edit, editValue, type Fix } from "./edit/fix.ts";
export { kubectlCommandsOf } from "./edit/kubectl.ts";
export type { Operation } from "./edit/operation.ts";
export { patchOf } from "./edit/patch.ts";
export { type ChangedFile, rewrite, type Rewritten } from "./edit/rewrite.ts";
export { formatMebibytes, LIMITS, nestsTooDeeply } from "./limits.ts";
export { GIVEN_LIST, MEMBERS_PROBLEM } from "./members/problem.ts";
export { modelSchemas } from "./model-schemas.ts";
export { isReadKind, readLiveObject } from "./objects/kinds.ts";
export { AGGREGATION_CONTROLLER } from "./objects/metadata.ts";
export { dnsLabel, dnsSubdomain } from "./objects/names.ts";
export { snapshotOf, type SnapshotPart } from "./objects/snapshot-part.ts";
export { dropsInput, hidesInput, readManifests } from "./read.ts";
export {
  parseSnapshotFile,
  SnapshotError,
  type SnapshotFile,
  snapshotFilePieces,
  snapshotFileSchema,
  writeSnapshotFile,
} from "./snapshot-file.ts";
export { decodeText, normalize, streamDecoder } from "./text/decode.ts";
export {
  dig,
  type Document,
  type FieldPath,
  isRecord,
  lineFinder,
  type Place,
  placeAtLines,
  textAt,
} from "./text/document.ts";
export { readSettings } from "./text/settings.ts";
export { manifestOf, objectsToYaml, toYaml } from "./write.ts";
export { readSubjectAccessReview, REVIEW_SHAPE } from "./subject-access-review.ts";
export { INPUT_STATES, type KindCount, type ManifestFile, type Manifests, type Surroundings } from "./manifests.ts";
export { type Config, CONFIG_FILE, type ContextRule, type IgnoreRule, readConfig } from "./config.ts";
export { contentOf, type Definition, refOfPart, settle } from "./collect/definitions.ts";
export { digestOf, environmentsOf, type FoundGap, namesEnvironment, usualSpelling } from "./gaps.ts";
export { asOneApply } from "./collect/assemble.ts";
export { configJsonSchema } from "./config.ts";
export { commandsOf, holdsGrantingManifest, runsGrantingCommand } from "./collect/grant-signs.ts";
export { listOf, withoutScheduling } from "./collect/granting-kinds.ts";
export { comparable, filesNamedIn } from "./collect/referred-content.ts";
export { type Json, textOf } from "./collect/value-location.ts";
export { type PlanSide, TERRAFORM_PLAN } from "./terraform/plan.ts";
export { isKnown, objectOfResource, PLAN_HINT, typedKindOf, UNKNOWN_VALUE } from "./terraform/objects.ts";
export { ParsedTexts } from "./text/parsed-texts.ts";
export { privateMetadataOf } from "./objects/private-metadata.ts";
export { canonicalJson, canonicalYaml, valuesIn } from "./text/canonical.ts";
export { GRANT_TEXT, mentionsAccess, withoutInertValues, withoutKeys } from "./collect/inert-values.ts";
export { operatorKindsOf } from "./operators/objects.ts";
export { namesOperatorFlag, operatorsOfWorkload } from "./operators/recognise.ts";
export { OPERATORS } from "./operators/table.ts";
export { keyOfPrincipal } from "./members/eks.ts";
