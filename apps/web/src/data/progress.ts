import type { Progress } from "@rolegraph/audit";
import { Store } from "../routing/store.ts";

/** How far the running audit is, in the worker or on the server. */
export const auditProgress = new Store<Progress | undefined>(undefined);
