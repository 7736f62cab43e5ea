/** Role assignments, the definitions of custom roles and the cluster itself, as az prints them. */
import { dig, textAt } from "@rolegraph/manifests";
import { type CloudGrant, type CloudRole, joinWords, type SourceLocation, unique, UserError } from "@rolegraph/rbac";
import { type AzureRole, azureRoleOf } from "./azure-roles.ts";
import { exportHint } from "./commands.ts";
import { AKS_OTHER_ROLES, AKS_ROLES } from "./tables/aks.ts";

const CLUSTER =
  /^(.*\/providers\/microsoft\.containerservice\/managedclusters\/[^/]+)(?:\/(?:managed)?namespaces\/([^/]+))?$/;
const ABOVE =
  /^(?:|\/providers\/microsoft\.management\/managementgroups\/[^/]+|\/subscriptions\/[^/]+(?:\/resourcegroups\/[^/]+)?)$/;

interface Assignment {
  readonly value: unknown;
  readonly scope: string;
  readonly source: SourceLocation;
}

interface Cluster {
  readonly id: string;
  readonly usesEntra: boolean;
  readonly usesAzureRbac: boolean;
  readonly hasLocalAccounts: boolean;
  readonly adminGroups: readonly string[];
  readonly source: SourceLocation;
}

const ADMIN_GROUP: CloudRole = { cloud: "aks", name: "the cluster's admin group", parts: [{ permissions: ["*"] }] };

const idOf = (text = ""): string => text.toLowerCase().split("/").at(-1) ?? "";

export class AksExport {
  isGiven = false;
  private readonly assignments: Assignment[] = [];
  /** By ID and by name. */
  private readonly custom = new Map<string, AzureRole>();
  private cluster?: Cluster;

  get lacksAssignments(): boolean {
    return this.cluster !== undefined && !this.isGiven;
  }

  add(given: unknown, source: SourceLocation): boolean {
    const page = dig(given, "value");
    if (Array.isArray(page)) return page.map((each) => this.add(each, source)).includes(true);
    // The REST API has under `properties` what az prints at the top.
    const value = dig(given, "properties") ?? given;
    const [id, scope] = [textAt(given, "id")?.toLowerCase() ?? "", textAt(value, "scope")];
    if (scope !== undefined && textAt(value, "principalId") !== undefined) {
      this.assignments.push({ value, scope: scope.toLowerCase().replace(/\/$/, ""), source });
      return (this.isGiven = true);
    }
    const name = textAt(value, "roleName") ?? (dig(value, "AssignableScopes") ? textAt(value, "Name") : undefined);
    if (name !== undefined) {
      const role = azureRoleOf(name, [dig(value, "permissions") ?? value].flat());
      for (const key of [name, idOf(id), idOf(textAt(given, "name") ?? textAt(given, "Id"))])
        if (key !== "") this.custom.set(key, role);
      return true;
    }
    const profile = dig(value, "aadProfile");
    if (
      !CLUSTER.test(id) ||
      [profile, dig(value, "kubernetesVersion"), dig(value, "disableLocalAccounts")].every((each) => each === undefined)
    )
      return false;
    // A query may have left the profile out. Then whatever may count does.
    const isUnseen = profile === undefined && dig(value, "kubernetesVersion") === undefined;
    this.cluster = {
      id,
      usesEntra: Boolean(profile),
      usesAzureRbac: isUnseen || ["enableAzureRbac", "enableAzureRBAC"].some((key) => dig(profile, key) === true),
      hasLocalAccounts: dig(value, "disableLocalAccounts") !== true,
      adminGroups: ["adminGroupObjectIDs", "adminGroupObjectIds"].flatMap((key) => dig(profile, key) ?? []).map(String),
      source,
    };
    return true;
  }

  private roleOf({ value }: Assignment): AzureRole | { readonly name: string; readonly parts?: undefined } {
    const [id, name] = [idOf(textAt(value, "roleDefinitionId")), textAt(value, "roleDefinitionName")];
    const builtIn = Object.hasOwn(AKS_ROLES, id)
      ? AKS_ROLES[id]
      : id === ""
        ? Object.values(AKS_ROLES).find((each) => each.name === name)
        : undefined;
    const isIdle = id.length === 36 && AKS_OTHER_ROLES.includes(id.slice(0, 13));
    return (
      builtIn ??
      this.custom.get(id) ??
      this.custom.get(name ?? "") ??
      (isIdle ? { name: name ?? id, parts: [] } : { name: name ?? id })
    );
  }

  private clusterId(): string | undefined {
    const ids = this.cluster
      ? [this.cluster.id]
      : unique(this.assignments.flatMap(({ scope }) => CLUSTER.exec(scope)?.[1] ?? []));
    if (ids.length > 1)
      throw new UserError(
        `The role assignments are those of several clusters, ${joinWords(ids.map(idOf), 3)}, and nothing says which is meant.`,
        exportHint("aks"),
      );
    return ids[0];
  }

  /** Without the assignments that are about something else. */
  finish(): { grants: CloudGrant[]; roles: CloudRole[] } {
    const [id, roles] = [this.clusterId(), new Map<string, CloudRole>()];
    const { usesEntra = true, usesAzureRbac = true, hasLocalAccounts = true, adminGroups = [] } = this.cluster ?? {};
    const grants = this.assignments.flatMap((assignment): CloudGrant[] => {
      const { value, scope, source } = assignment;
      const [, cluster, namespace] = CLUSTER.exec(scope) ?? [];
      const isAbove =
        ABOVE.test(scope) && (id === undefined || !scope.startsWith("/subscriptions/") || id.startsWith(`${scope}/`));
      if (cluster === undefined ? !isAbove : cluster !== id) return [];
      const [role, principal = "", title] = [
        this.roleOf(assignment),
        textAt(value, "principalId"),
        textAt(value, "principalName"),
      ];
      // People sign in under their names, and groups and applications under their IDs.
      const type = textAt(value, "principalType") ?? "User";
      const subject = {
        kind: type.endsWith("Group") ? "Group" : "User",
        name: type === "User" ? (title ?? principal) : principal,
      } as const;
      const common = {
        cloud: "aks",
        subject,
        title,
        isConditional: Boolean(dig(value, "condition")) || undefined,
        source,
      } as const;
      const own = { ...common, name: role.name, namespaces: namespace === undefined ? undefined : [namespace] };
      if (!role.parts) return [own];
      const admin = `${role.name}, by the ${role.getsAdminCredential ? "admin" : "user"} kubeconfig`;
      const [hasData, isAdmin] = [
        usesAzureRbac && role.parts.length > 0,
        (role.getsAdminCredential === true || (role.getsUserCredential === true && !usesEntra)) &&
          hasLocalAccounts &&
          namespace === undefined,
      ];
      if (hasData) roles.set(role.name, { cloud: "aks", name: role.name, parts: role.parts });
      if (isAdmin) roles.set(admin, { cloud: "aks", name: admin, parts: [{ permissions: ["*"] }] });
      return [...(hasData ? [own] : []), ...(isAdmin ? [{ ...common, name: admin }] : [])];
    });
    for (const name of adminGroups) {
      roles.set(ADMIN_GROUP.name, ADMIN_GROUP);
      grants.push({
        cloud: "aks",
        name: ADMIN_GROUP.name,
        subject: { kind: "Group", name },
        source: this.cluster?.source,
      });
    }
    return { grants, roles: [...roles.values()] };
  }
}
