/** The permissions that the API server asked for when it served one event's request. */
import { dig, isRecord, textAt } from "@rolegraph/manifests";
import {
  keyOf,
  POD_STREAMS,
  RBAC_GROUP,
  type Request,
  type ResourceRequest,
  signedIn,
  subjectOfUser,
} from "@rolegraph/rbac";
import { IMPERSONATION_GROUP } from "../api-names.ts";
import { type AuditEvent, DECISION } from "./audit-event.ts";

export interface Authorization {
  readonly request: Request;
  /** Why it may be needed, if the log does not show that it was asked for. */
  readonly doubt?: string;
  /** What a further check without an event was about: a signer's name, or the key of a role or binding. */
  readonly about?: string;
}

export const DOUBTS = {
  groups: "The log does not tell whether the client named these groups, or the API server added them.",
  list: "The client starts with a streaming watch, and lists when that fails.",
  create: "A patch may be a server-side apply that creates the object, and this log does not tell.",
};

export function groupsOf(user: unknown): string[] {
  const groups = dig(user, "groups");
  return Array.isArray(groups) ? groups.filter((group) => typeof group === "string") : [];
}

export function isAllowed(event: AuditEvent): boolean {
  const [decision, code] = [textAt(event, "annotations", DECISION), dig(event, "responseStatus", "code")];
  return decision === undefined ? code !== 401 && code !== 403 : decision === "allow";
}

/** Bodies are logged only at the levels Request and RequestResponse. */
function subjectMatterOf(event: AuditEvent, { group, resource, namespace }: ResourceRequest): string | undefined {
  const inBody = (...keys: string[]): string | undefined =>
    textAt(event.responseObject, ...keys) ?? textAt(event.requestObject, ...keys);
  if (group === "certificates.k8s.io") return inBody("spec", "signerName");
  if (group !== RBAC_GROUP) return undefined;
  const [roleKind, roleName] = [inBody("roleRef", "kind"), inBody("roleRef", "name")];
  if (roleKind && roleName)
    return keyOf({ kind: roleKind, name: roleName, namespace: roleKind === "Role" ? namespace : undefined });
  const kind = ["Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"].find(
    (each) => `${each.toLowerCase()}s` === resource,
  );
  const name = textAt(event.objectRef, "name");
  return kind && name && keyOf({ kind, name, namespace });
}

export function authorizationsOf(event: AuditEvent): Authorization[] {
  const [verb = "", object] = [textAt(event, "verb"), event.objectRef];
  const resource = textAt(object, "resource");
  if (resource === undefined) return [{ request: { verb, path: textAt(event, "requestURI")?.split("?")[0] ?? "/" } }];
  const [group = "", subresource] = [textAt(object, "apiGroup"), textAt(object, "subresource")];
  // The log fills in a new object's name from the body, which authorization never saw.
  const name = verb === "create" && subresource === undefined ? undefined : textAt(object, "name");
  const namespace = group === "" && resource === "namespaces" ? undefined : textAt(object, "namespace");
  const request = { verb, group, resource, subresource, name, namespace };
  const own = { request, about: subjectMatterOf(event, request) };
  // A stream over WebSocket is logged as get, and from Kubernetes 1.35 takes create too.
  if (verb === "get" && group === "" && resource === "pods" && POD_STREAMS.includes(subresource ?? ""))
    return [own, { request: { ...request, verb: "create" } }];
  const uri = textAt(event, "requestURI") ?? "";
  if (verb === "watch" && uri.includes("sendInitialEvents=true"))
    return [own, { request: { ...request, verb: "list" }, doubt: DOUBTS.list }];
  if (verb !== "patch" && verb !== "update") return [own];
  const [code, create] = [
    dig(event, "responseStatus", "code"),
    { ...own, request: { ...request, verb: "create", name: undefined } },
  ];
  if (code === 201) return [own, create];
  const mayCreate = code === undefined && verb === "patch" && subresource === undefined;
  return mayCreate ? [own, { request: create.request, doubt: DOUBTS.create }] : [own];
}

/** What the real user needed in order to make `own` as the event's impersonated user. */
export function impersonationsOf(event: AuditEvent, own: readonly Authorization[]): Authorization[] {
  const target = event.impersonatedUser;
  const verb = textAt(event, "authenticationMetadata", "impersonationConstraint") ?? "impersonate";
  const mode = verb.split(":")[1];
  const on = (resource: string, name: string | undefined, more?: Partial<ResourceRequest>): Authorization => ({
    request: { verb, group: mode ? IMPERSONATION_GROUP : "", resource, name, ...more },
  });
  const actions = mode
    ? own.map(({ request }) => ({ request: { ...request, verb: `impersonate-on:${mode}:${request.verb}` } }))
    : [];
  const { kind, name, namespace } = subjectOfUser(textAt(target, "username") ?? "");
  if (mode?.endsWith("-node"))
    return [on("nodes", mode === "arbitrary-node" ? name.replace(/^system:node:/, "") : undefined), ...actions];
  const user = on(kind === "User" ? "users" : "serviceaccounts", name, { namespace });
  if (mode === "serviceaccount") return [user, ...actions];

  // The API server adds these groups by itself, and a proxy passes them on.
  const added = signedIn(textAt(target, "username")).groups;
  const groups = groupsOf(target).map((group) => ({
    ...on("groups", group),
    doubt: added.includes(group) ? DOUBTS.groups : undefined,
  }));
  const [uid, extra] = [textAt(target, "uid"), dig(target, "extra")];
  const extras = Object.entries(isRecord(extra) ? extra : {}).flatMap(([subresource, values]) =>
    [values].flat().map((value) => on("userextras", String(value), { group: IMPERSONATION_GROUP, subresource })),
  );
  return [user, ...groups, ...(uid ? [on("uids", uid, { group: IMPERSONATION_GROUP })] : []), ...extras, ...actions];
}
