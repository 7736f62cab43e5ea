/** What an Azure role's definition allows in a cluster. */
import { type CloudRole, Glob } from "@rolegraph/rbac";

const PREFIX = "microsoft.containerservice/managedclusters/";
/** Fetches the kubeconfig of the cluster's local administrator. */
const ADMIN_CREDENTIAL = `${PREFIX}listclusteradmincredential/action`;
/** Without Entra ID, the user kubeconfig is an administrator's too. */
const USER_CREDENTIAL = `${PREFIX}listclusterusercredential/action`;

export interface AzureRole {
  readonly name: string;
  readonly parts: CloudRole["parts"];
  readonly getsAdminCredential?: boolean;
  readonly getsUserCredential?: boolean;
}

/** Azure spells its keys with a capital letter in some places. */
function listAt(value: unknown, key: string): string[] {
  const found = Object.entries(value ?? {}).find(([each]) => each.toLowerCase() === key.toLowerCase())?.[1] as unknown;
  return Array.isArray(found) ? found.map((each) => String(each).toLowerCase()) : [];
}

/** The patterns for what follows the prefix. A star before its end covers the prefix, and goes on. */
function belowCluster(patterns: readonly string[]): string[] {
  return patterns.flatMap((pattern) => {
    if (pattern.startsWith(PREFIX)) return pattern.slice(PREFIX.length);
    const star = pattern.indexOf("*");
    return star >= 0 && PREFIX.startsWith(pattern.slice(0, star))
      ? pattern.slice(star).replace("*/managedclusters/", "")
      : [];
  });
}

export function azureRoleOf(name: string, permissions: readonly unknown[]): AzureRole {
  const has = (block: unknown, key: string, action: string): boolean =>
    listAt(block, key).some((each) => new Glob(each).matches(action));
  const allows = (action: string): true | undefined =>
    permissions.some((block) => has(block, "actions", action) && !has(block, "notActions", action)) || undefined;
  const parts = permissions
    .map((block) => ({
      permissions: belowCluster(listAt(block, "dataActions")),
      excluded: belowCluster(listAt(block, "notDataActions")),
    }))
    .filter((part) => part.permissions.length > 0);
  return {
    name,
    parts,
    getsAdminCredential: allows(ADMIN_CREDENTIAL),
    getsUserCredential: allows(USER_CREDENTIAL),
  };
}
