/** What `aws eks describe-access-entry` and `list-associated-access-policies` print. They are joined by the principal. */
import { type AccessPolicy, type Member, type SourceLocation, unique } from "@rolegraph/rbac";
import { dig, textAt } from "../text/document.ts";

function textsAt(value: unknown, ...keys: string[]): string[] {
  return [dig(value, ...keys)].flat().filter((each) => typeof each === "string");
}

export class AccessEntries {
  private readonly byPrincipal = new Map<string, Member>();

  /** False for a value that is neither. */
  add(value: unknown, source: SourceLocation): boolean {
    const entry = dig(value, "accessEntry") ?? value;
    const principal = textAt(entry, "principalArn");
    if (principal === undefined) return false;
    const known = this.byPrincipal.get(principal) ?? { name: principal, groups: [], principal, source };
    const associated = [dig(entry, "associatedAccessPolicies") ?? dig(entry, "associatedAccessPolicy") ?? []].flat();
    const policies = associated.map((each): AccessPolicy => ({
      name: textAt(each, "policyArn")?.split("/").at(-1) ?? "without a name",
      namespaces:
        textAt(each, "accessScope", "type") === "namespace" ? textsAt(each, "accessScope", "namespaces") : undefined,
    }));
    const accessPolicies = [...(known.accessPolicies ?? []), ...policies];
    this.byPrincipal.set(principal, {
      ...known,
      name: textAt(entry, "username") ?? known.name,
      groups: unique([...known.groups, ...textsAt(entry, "kubernetesGroups")]),
      accessPolicies: accessPolicies.length > 0 ? accessPolicies : undefined,
    });
    return true;
  }

  members(): Member[] {
    return [...this.byPrincipal.values()];
  }
}
