/** EKS access entries, as the CLI, eksctl and Terraform spell them. An entry and its policies are joined by the principal. */
import {
  type AccessPolicy,
  joinWords,
  type Member,
  type MemberList,
  type SourceLocation,
  unique,
} from "@rolegraph/rbac";
import { dig, isRecord, textAt } from "../text/document.ts";

/** The groups that EKS gives the entries of nodes. */
const NODE_GROUPS = ["system:nodes"];

/** The first of the keys that the value has. Letter case and underscores differ from tool to tool. */
function fieldOf(value: unknown, ...keys: readonly string[]): unknown {
  if (!isRecord(value)) return undefined;
  for (const key of keys) if (value[key] !== undefined) return value[key];
  const plain = (key: string): string => key.replaceAll("_", "").toLowerCase();
  const wanted = keys.map(plain);
  return value[Object.keys(value).find((key) => wanted.includes(plain(key))) ?? ""];
}

const listIn = (value: unknown): unknown[] =>
  Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
const textsIn = (value: unknown): string[] => listIn(value).filter((each) => typeof each === "string");
const textIn = (value: unknown): string | undefined => (typeof value === "string" && value !== "" ? value : undefined);

/** A role signs in without its path. */
export function keyOfPrincipal(arn: string): string {
  return arn.replace(/:role\/.*\//, ":role/").toLowerCase();
}

function defaultNameOf(principal: string): string {
  const [, partition, account, role] = /^arn:([^:]*):iam::([^:]*):role\/(?:.*\/)?(.*)$/.exec(principal) ?? [];
  return role === undefined
    ? principal
    : `arn:${partition ?? ""}:sts::${account ?? ""}:assumed-role/${role}/{{SessionName}}`;
}

function policyOf(association: unknown): AccessPolicy {
  const [scope] = listIn(fieldOf(association, "accessScope"));
  const isLocal = textAt(scope, "type")?.toLowerCase() === "namespace";
  return {
    name: textIn(fieldOf(association, "policyArn"))?.split("/").at(-1) ?? "a policy without a name",
    namespaces: isLocal ? textsIn(dig(scope, "namespaces")) : undefined,
  };
}

export class AccessEntries {
  private readonly byPrincipal = new Map<string, Member>();
  private readonly described = new Set<string>();
  private readonly listed = new Set<string>();
  /** For each principal that the CLI described or gave policies of: whether the last page of its policies was seen. */
  private readonly hasPolicies = new Map<string, boolean>();
  readonly clusters = new Set<string>();
  private mode?: string;
  private hasAny = false;

  /** The principals that a list names, and no description. */
  get undescribed(): string[] {
    return [...this.listed].filter((each) => !this.described.has(each));
  }

  /** What the CLI's outputs should hold and do not. */
  get omissions(): string[] {
    const open = [...this.hasPolicies].flatMap(([principal, isWhole]) => (isWhole ? [] : principal));
    if (open.length > 0) return [`the access policies of ${joinWords(open, 2)}`];
    return !this.hasAny && this.mode?.startsWith("API") ? ["the access entries"] : [];
  }

  /** False for a value that is none of the forms. */
  add(value: unknown, source: SourceLocation | undefined): boolean {
    const config = dig(value, "cluster", "accessConfig") ?? dig(value, "accessConfig");
    this.mode = textAt(config, "authenticationMode") ?? this.mode;
    const cluster = textAt(value, "cluster", "name");
    if (cluster !== undefined) this.clusters.add(cluster);
    const entries = dig(config, "accessEntries") ?? dig(value, "accessEntries");
    if (Array.isArray(entries)) {
      for (const each of entries) {
        if (typeof each === "string") this.listed.add(each);
        else this.addEntry(each, source);
      }
      return (this.hasAny = true);
    }
    return this.addEntry(value, source) || textAt(config, "authenticationMode") !== undefined;
  }

  private addEntry(value: unknown, source: SourceLocation | undefined): boolean {
    const entry = dig(value, "accessEntry") ?? value;
    const principal = textIn(fieldOf(entry, "principalArn"));
    if (principal === undefined) return false;
    this.hasAny = true;
    const cluster = textIn(fieldOf(entry, "clusterName"));
    if (cluster !== undefined) this.clusters.add(cluster);
    const associated =
      dig(value, "associatedAccessPolicies") ?? dig(value, "associatedAccessPolicy") ?? dig(value, "accessPolicies");
    const associations = listIn(
      dig(associated, "associatedAccessPolicies") ??
        associated ??
        (dig(value, "policy_arn") === undefined ? [] : value),
    );
    if (
      entry !== value ||
      (dig(value, "associatedAccessPolicies") ?? dig(value, "associatedAccessPolicy") ?? dig(value, "policy_arn")) ===
        undefined
    )
      this.described.add(principal);
    if (dig(value, "associatedAccessPolicies") !== undefined && !this.hasPolicies.get(principal))
      this.hasPolicies.set(principal, (textAt(value, "nextToken") ?? textAt(value, "NextToken")) === undefined);
    else if (
      entry !== value &&
      !this.hasPolicies.has(principal) &&
      (textAt(entry, "type") ?? "STANDARD") === "STANDARD"
    )
      this.hasPolicies.set(principal, false);
    const known = this.byPrincipal.get(principal);
    const isNode = (textAt(entry, "type") ?? "STANDARD") !== "STANDARD";
    const groups = unique([
      ...(known?.groups ?? []),
      ...textsIn(fieldOf(entry, "kubernetesGroups")),
      ...(isNode ? NODE_GROUPS : []),
    ]);
    const policies = [...(known?.accessPolicies ?? []), ...associations.map(policyOf)];
    const name =
      textIn(fieldOf(entry, "username", "kubernetesUsername")) ??
      (isNode ? "system:node:{{EC2PrivateDNSName}}" : undefined);
    this.byPrincipal.set(principal, {
      name: name ?? known?.name ?? defaultNameOf(principal),
      groups,
      principal,
      accessPolicies: policies.length > 0 ? policies : undefined,
      isAccessEntry: true,
      source: known?.source ?? source,
    });
    return true;
  }

  /** Undefined if nothing was added. */
  list(): Pick<MemberList, "members" | "clouds" | "authenticationMode"> | undefined {
    if (!this.hasAny && this.mode === undefined) return undefined;
    const isWhole = this.hasAny || this.mode === "CONFIG_MAP";
    return {
      members: [...this.byPrincipal.values()],
      clouds: isWhole ? ["eks"] : undefined,
      authenticationMode: this.mode,
    };
  }
}
