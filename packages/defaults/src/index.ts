export { CURRENT_DEFAULTS, DEFAULTS_VERSIONS, loadDefaults } from "./versions.ts";
