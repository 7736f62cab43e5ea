/** A project's IAM policy, with those of its ancestors, and the definitions of custom roles, as gcloud prints them. */
import { dig, textAt } from "@rolegraph/manifests";
import {
  AUTHENTICATED,
  type CloudGrant,
  type CloudRole,
  type SourceLocation,
  type Subject,
  unique,
} from "@rolegraph/rbac";
import { GKE_OTHER_ROLES, GKE_ROLES } from "./tables/gke.ts";
import { GKE_PERMISSIONS } from "./tables/gke-permissions.ts";

const PREFIX = "container.";
/** These are about the cluster as a whole, and allow no request to it. */
const OF_THE_CLUSTER = /^(?:clusters\.(?!impersonate)|operations\.|hostServiceAgent\.)/;

const listAt = (value: unknown, ...keys: string[]): unknown[] => [dig(value, ...keys) ?? []].flat();

/** Undefined for a principal that was deleted. */
function subjectOf(member: string): Subject | undefined {
  const [, type = member, name = ""] = /^(\w+):(?!\/\/)(.*)$/.exec(member) ?? [];
  if (type === "deleted") return undefined;
  if (type === "allUsers" || type === "allAuthenticatedUsers") return { kind: "Group", name: AUTHENTICATED };
  const pool = /^principalSet:(\/\/.*)\/\*$/.exec(member)?.[1];
  if (pool !== undefined) return { kind: "User", name: `principal:${pool}/subject/{{anyone}}` };
  if (type === "domain") return { kind: "User", name: `{{anyone}}@${name}` };
  if (type === "user" || (type === "serviceAccount" && name.includes("@"))) return { kind: "User", name };
  if (type === "group") return { kind: "Group", name };
  return { kind: /^(?:serviceAccount:|principal:)/.test(member) ? "User" : "Group", name: member };
}

/** The permissions of a predefined or basic role, without their prefix. */
export function predefinedGkeRole(name: string): string[] | undefined {
  const id = /^roles\/(.*?)(?:_withcond_\w+)?$/.exec(name)?.[1] ?? " ";
  const bits = Object.hasOwn(GKE_ROLES, id) ? GKE_ROLES[id] : undefined;
  if (bits === undefined) return ` ${GKE_OTHER_ROLES} `.includes(` ${id} `) ? [] : undefined;
  const mask = BigInt(`0x${bits}`);
  return GKE_PERMISSIONS.split(" ").filter((_, index) => (mask >> BigInt(index)) & 1n);
}

export class GkeExport {
  isGiven = false;
  private readonly grants: CloudGrant[] = [];
  private readonly custom = new Map<string, string[]>();

  add(value: unknown, source: SourceLocation): boolean {
    const name = textAt(value, "name");
    if (name !== undefined && /(?:^|\/)roles\//.test(name) && dig(value, "includedPermissions") !== undefined) {
      const isOff = dig(value, "deleted") === true || dig(value, "stage") === "DISABLED";
      const permissions = isOff ? [] : listAt(value, "includedPermissions").map(String);
      this.custom.set(
        name,
        permissions.flatMap((each) => (each.startsWith(PREFIX) ? each.slice(PREFIX.length) : [])),
      );
      return true;
    }
    const policy = dig(value, "policy") ?? value;
    const bindings = listAt(policy, "bindings");
    const isEmpty = bindings.length === 0 && textAt(policy, "etag") !== undefined && name === undefined;
    if (!isEmpty && !bindings.some((each) => textAt(each, "role") !== undefined && dig(each, "members"))) return false;
    for (const binding of bindings) {
      const role = textAt(binding, "role") ?? "";
      // Without version 3, a condition shows only in the role's name.
      const isConditional = Boolean(dig(binding, "condition")) || role.includes("_withcond_") || undefined;
      for (const subject of listAt(binding, "members").flatMap((each) => subjectOf(String(each)) ?? []))
        this.grants.push({ cloud: "gke", name: role, subject, isConditional, source });
    }
    return (this.isGiven = true);
  }

  /** Without the roles that allow no request. */
  finish(): { grants: CloudGrant[]; roles: CloudRole[] } {
    const roles = unique(this.grants.map(({ name }) => name)).flatMap((name): CloudRole | [] => {
      const permissions = (this.custom.get(name) ?? predefinedGkeRole(name))?.filter(
        (each) => !OF_THE_CLUSTER.test(each),
      );
      return permissions ? { cloud: "gke", name, parts: permissions.length > 0 ? [{ permissions }] : [] } : [];
    });
    const idle = new Set(roles.flatMap(({ name, parts }) => (parts.length === 0 ? name : [])));
    return {
      grants: this.grants.filter(({ name }) => !idle.has(name)),
      roles: roles.filter(({ name }) => !idle.has(name)),
    };
  }
}
