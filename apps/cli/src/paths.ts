import { fileURLToPath } from "node:url";

/** Relative to the bundle, in a checkout and in an installed package alike. */
export const WEB_ROOT = fileURLToPath(new URL("../../web/dist", import.meta.url));
export const AUDIT_SCRIPT = new URL("audit-worker.js", import.meta.url);

export const POLICY_SCHEMA = new URL("../../../schemas/policy.schema.json", import.meta.url);
export const HISTORY_SCRIPT = new URL("history-worker.js", import.meta.url);
