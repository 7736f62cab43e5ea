/** GKE logs each request as a Cloud Audit Logs entry. Those name no groups. */
import { dig, textAt } from "@rolegraph/manifests";
import { type AuditEvent, DECISION } from "./audit-event.ts";

/** HTTP's statuses for gRPC's PERMISSION_DENIED and UNAUTHENTICATED. */
const REFUSALS = new Map<unknown, number>([
  [7, 403],
  [16, 401],
]);

/** Any other code but 0 is a failure. Success has no status, since the entry does not tell 200 from 201. */
function statusOf(code: unknown): number | undefined {
  return code ? (REFUSALS.get(code) ?? 500) : undefined;
}

/** From `io.k8s.core.v1.pods.exec.create` and `core/v1/namespaces/shop/pods/web/exec/web`. Undefined for a URL. */
function objectRefOf(method: readonly string[], path: string): object | undefined {
  const [group = "", version = "", ...rest] = path.split("/");
  const at = method.lastIndexOf(version);
  const [resource, subresource] = at < 0 ? [] : method.slice(at + 1, -1);
  if (resource === undefined) return undefined;
  const isNamespaced = rest[0] === "namespaces" && rest[2] === resource;
  const [, name] = isNamespaced ? rest.slice(2) : rest;
  return {
    apiGroup: group === "core" ? "" : group,
    resource,
    subresource,
    name,
    namespace: isNamespaced ? rest[1] : undefined,
  };
}

export function fromGkeEntry({
  protoPayload: payload,
  operation,
  labels,
  timestamp,
}: AuditEvent): AuditEvent | undefined {
  const method = textAt(payload, "methodName")?.split(".");
  const username = textAt(payload, "authenticationInfo", "principalEmail");
  if (!method || username === undefined) return undefined;
  const path = textAt(payload, "resourceName") ?? "";
  const impersonated = textAt(payload, "authenticationInfo", "authoritySelector");
  const checks = dig(payload, "authorizationInfo");
  // A `granted` that is false is left out.
  const decision =
    Array.isArray(checks) && checks.length > 0
      ? checks.every((check) => dig(check, "granted"))
        ? "allow"
        : "forbid"
      : undefined;
  return {
    auditID: dig(operation, "id"),
    stage: dig(operation, "first") && !dig(operation, "last") ? "ResponseStarted" : "ResponseComplete",
    verb: method.at(-1),
    user: { username },
    impersonatedUser: impersonated && { username: impersonated },
    objectRef: objectRefOf(method, path),
    requestURI: `/${path.replace(/^\//, "")}`,
    requestObject: dig(payload, "request"),
    responseStatus: { code: statusOf(dig(payload, "status", "code")) },
    annotations: { [DECISION]: textAt(labels, DECISION) ?? decision },
    requestReceivedTimestamp: timestamp,
  };
}
