export { DEFAULTS_VERSIONS, CURRENT_DEFAULTS, defaultsOf, withDefaults } from "./defaults.ts";
export { LIMITS, formatMebibytes } from "./limits.ts";
export { readLiveObject } from "./objects/kinds.ts";
export { IGNORE_ANNOTATION } from "./objects/metadata.ts";
export { dnsLabel } from "./objects/names.ts";
export { type Part, snapshotOf } from "./objects/reading.ts";
export { type ManifestFile, type KindCount, type Manifests, readManifests, overBase, leavesOut } from "./read.ts";
export {
  type SnapshotFile,
  SnapshotError,
  isSnapshotFile,
  writeSnapshotFile,
  parseSnapshotFile,
} from "./snapshot-file.ts";
export { decodeText } from "./text/decode.ts";
export { isRecord, dig } from "./text/document.ts";
export { manifestOf, toYaml, objectsToYaml } from "./write.ts";
export { applyFix } from "./edit/apply-fix.ts";
export { type Edit, type Fix } from "./edit/fix.ts";
