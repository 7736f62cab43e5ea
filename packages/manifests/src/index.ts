export { applyFix } from "./edit/apply-fix.ts";
export type { Edit, Fix } from "./edit/fix.ts";
export { formatMebibytes, LIMITS, nestsTooDeeply } from "./limits.ts";
export { GIVEN_LIST, MEMBERS_PROBLEM } from "./members/problem.ts";
export { modelSchemas } from "./model-schemas.ts";
export { readLiveObject } from "./objects/kinds.ts";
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
export { dig, type FieldPath, isRecord, lineFinder, textAt } from "./text/document.ts";
export { readSettings } from "./text/settings.ts";
export { manifestOf, objectsToYaml, toYaml } from "./write.ts";
export { readSubjectAccessReview, REVIEW_SHAPE } from "./subject-access-review.ts";
export { INPUT_STATES, type KindCount, type ManifestFile, type Manifests, type Surroundings } from "./manifests.ts";
export { CONFIG_FILE, type IgnoreRule, readConfig } from "./config.ts";
export { contentOf, type Definition, refOfPart, settle } from "./collect/definitions.ts";
export { digestOf, environmentsOf, type FoundGap, namesEnvironment } from "./gaps.ts";
export { asOneApply } from "./collect/assemble.ts";
export { configJsonSchema } from "./config.ts";
export { commandsOf, holdsGrantingManifest, runsGrantingCommand } from "./collect/grant-signs.ts";
export { hasGrantingResource } from "./collect/tool-files.ts";
export { privateMetadataOf } from "./objects/private-metadata.ts";
export { canonicalJson, canonicalYaml, valuesIn } from "./text/canonical.ts";
export { GRANT_TEXT, mentionsAccess, withoutInertValues, withoutKeys } from "./collect/inert-values.ts";
