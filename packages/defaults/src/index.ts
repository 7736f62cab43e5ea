export { CURRENT_DEFAULTS, DEFAULTS_VERSIONS, loadDefaults, minorVersionIn, nearestDefaults } from "./versions.ts";
