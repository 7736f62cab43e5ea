export {
  CURRENT_DEFAULTS,
  DEFAULTS_VERSIONS,
  loadAllDefaults,
  loadDefaults,
  minorVersionIn,
  nearestDefaults,
} from "./versions.ts";
