import type * as z from "zod/mini";
import { flag, identityParams, optional } from "./common.ts";

/** `namespace` has patterns. `subject` is a key such as `Group//sre`, and keeps what the bindings of that very subject give. */
export const auditParams = {
  ...identityParams,
  namespace: optional,
  subject: optional,
  builtIn: flag,
  baseline: optional,
  entries: flag,
};

export type AuditParams = Partial<z.output<z.ZodMiniObject<typeof auditParams>>>;
