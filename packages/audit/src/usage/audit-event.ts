/** An `audit.k8s.io` Event, of which any field may be missing or of another type. */
export type AuditEvent = Readonly<Record<string, unknown>>;

/** The annotation that says whether the request was allowed. */
export const DECISION = "authorization.k8s.io/decision";
