/** How SCIM and the identity providers' own APIs write users and groups. */
import { dig, isRecord, textAt } from "../text/document.ts";
import { isActiveBy } from "./cells.ts";

export interface DirectoryEntry {
  readonly kind: "user" | "group";
  readonly id?: string;
  /** The likeliest to be in a token comes first. An empty one keeps the place of a name that this entry lacks. */
  readonly names: readonly string[];
  readonly isActive?: boolean;
  /** Entries or references. */
  readonly members?: readonly unknown[];
  readonly memberOf?: readonly unknown[];
}

export interface Provider {
  readonly name: string;
  /** Undefined for a value that is not of this provider. */
  read(value: unknown): DirectoryEntry | undefined;
  /** How to export who is in which group. */
  readonly hint: string;
}

/** SCIM's attribute names have no letter case, and PowerShell gives Entra's a capital. */
export function attribute(value: unknown, name: string): unknown {
  return isRecord(value)
    ? (value[name] ?? Object.entries(value).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1])
    : undefined;
}

export function textOf(value: unknown, name: string): string | undefined {
  const found = attribute(value, name);
  return typeof found === "number" ? String(found) : typeof found === "string" && found !== "" ? found : undefined;
}

export function listOf(value: unknown, ...names: readonly string[]): readonly unknown[] {
  return names.flatMap((name) => attribute(value, name) ?? []);
}

const namesOf = (value: unknown, ...names: readonly string[]): string[] =>
  names.map((name) => textOf(value, name) ?? "");
const isNotFalse = (value: unknown): boolean => String(value).toLowerCase() !== "false";

const entra: Provider = {
  name: "Entra ID",
  hint: 'Give each group as {"id": …, "displayName": …, "members": […]}, with the output of az ad group member list as its members.',
  read(value) {
    const [id, type] = [textOf(value, "id") ?? textOf(value, "objectId"), textAt(value, "@odata.type")];
    const memberOf = listOf(value, "memberOf", "transitiveMemberOf");
    const members = listOf(value, "members", "transitiveMembers");
    const isActive = isNotFalse(attribute(value, "accountEnabled"));
    if (textOf(value, "userPrincipalName") !== undefined)
      return {
        kind: "user",
        id,
        names: [...namesOf(value, "userPrincipalName", "mail"), id ?? ""],
        isActive,
        memberOf,
      };
    // An application signs in under its object's ID.
    if (type?.endsWith(".servicePrincipal") && id) return { kind: "user", id, names: [id], isActive, memberOf };
    const isGroup =
      type?.endsWith(".group") ??
      (attribute(value, "securityEnabled") !== undefined ||
        members.some((each) => textOf(each, "userPrincipalName") ?? textAt(each, "@odata.type")));
    const names = [textOf(value, "displayName"), id].filter((name) => name !== undefined);
    return isGroup && names.length > 0 ? { kind: "group", id, names, members, memberOf } : undefined;
  },
};

const okta: Provider = {
  name: "Okta",
  hint: 'Add to each group of /api/v1/groups the answer of its /users, under the key "users".',
  read(value) {
    const [id, profile] = [textAt(value, "id"), dig(value, "profile")];
    if (textAt(profile, "login") !== undefined) {
      const isActive = isActiveBy(textAt(value, "status") ?? "") !== false;
      return {
        kind: "user",
        id,
        names: namesOf(profile, "login", "email"),
        isActive,
        memberOf: listOf(value, "groups"),
      };
    }
    const members = [...listOf(value, "users", "members"), ...listOf(dig(value, "_embedded"), "users")];
    return textAt(profile, "name") === undefined
      ? undefined
      : { kind: "group", id, names: namesOf(profile, "name"), members };
  },
};

const keycloak: Provider = {
  name: "Keycloak",
  hint: "Export the realm with its users: kc.sh export --users realm_file.",
  read(value) {
    const [id, path] = [textAt(value, "id"), textAt(value, "path")];
    if (textAt(value, "username") !== undefined && typeof dig(value, "enabled") === "boolean") {
      const names = [...namesOf(value, "username", "email"), id ?? ""];
      return { kind: "user", id, names, isActive: dig(value, "enabled") === true, memberOf: listOf(value, "groups") };
    }
    return path?.startsWith("/") && textAt(value, "name") !== undefined
      ? { kind: "group", names: [path, ...namesOf(value, "name")], members: listOf(value, "members") }
      : undefined;
  },
};

const scim: Provider = {
  name: "SCIM",
  hint: "Some providers leave the members out of a list. Ask for each group by its ID, or with attributes=members.",
  read(value) {
    const id = textOf(value, "id");
    if (textOf(value, "userName") !== undefined) {
      const names = [textOf(value, "userName") ?? "", textOf(listOf(value, "emails")[0], "value") ?? ""];
      return {
        kind: "user",
        id,
        names,
        isActive: isNotFalse(attribute(value, "active")),
        memberOf: listOf(value, "groups"),
      };
    }
    // Any directory's user has a display name too.
    const isPerson = ["mail", "email", "emails", "givenName"].some((name) => attribute(value, name) !== undefined);
    return textOf(value, "displayName") === undefined || (isPerson && attribute(value, "members") === undefined)
      ? undefined
      : { kind: "group", id, names: namesOf(value, "displayName"), members: listOf(value, "members") };
  },
};

/** SCIM's signs are the weakest, so it comes last. */
export const PROVIDERS: readonly Provider[] = [entra, okta, keycloak, scim];
