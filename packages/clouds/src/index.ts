export { gapsOverClouds, missingExportOf, unjudgedGapOf } from "./gaps.ts";
export { policyCovering, withCloudAccess, withoutCloudAccess } from "./derive.ts";
