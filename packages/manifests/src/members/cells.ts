/** What one cell of a member list says. */
import type { OtherGroup } from "@rolegraph/rbac";

const YES = /^(?:true|yes|y|1|x|wahr)$/i;
const NO = /^(?:false|no|n|0|falsch)$/i;
/** Someone who is locked out or invited gets in without anyone's decision. */
const ACTIVE =
  /^(?:|active|enabled|ok|member|current|provisioned|recovery|password.expired|locked(?:.out)?|pending.*|invited|staged)$/i;
const INACTIVE =
  /^(?:inactive|not active|de(?:activated|provisioned|leted)|disabled|suspended|archived|blocked|terminated|offboarded|left|removed)\b/i;

/** Undefined for a word that is not known. In an `isNegated` column, such as Suspended, yes means not active. */
export function isActiveBy(cell: string, isNegated = false): boolean | undefined {
  if (YES.test(cell) || NO.test(cell)) return YES.test(cell) !== isNegated;
  return INACTIVE.test(cell) ? false : ACTIVE.test(cell) || undefined;
}

/** What PowerShell and JavaScript write for a list that nobody joined. */
export function isTypeName(cell: string): boolean {
  return /^(?:(?:System|Microsoft)\.[\w.]*(?:\[\]|Collection|List(?:`.*)?)|\[object Object\].*)$/.test(cell);
}

/** The commas of an LDAP name separate nothing. Spaces separate addresses, or as many names as `size` says. */
export function listIn(cell: string, size?: number): string[] {
  const bare = cell.replace(/^\[(.*)\]$|^\{([^{]*)\}$/s, "$1$2");
  const names = bare
    .split(cell.includes("=") ? /[;|\n]/ : /[;|\n,]/)
    .map((name) => (bare === cell ? name.trim() : name.trim().replace(/^["']|["']$/g, "")))
    .filter(Boolean);
  const words = names.flatMap((name) => name.split(/ +/));
  return (names.length !== size && words.length === size) || words.every((word) => word.includes("@")) ? words : names;
}

/** A cell that looks like a list is one, unless a binding names the whole of it. */
export function groupsIn(cell: string, size?: number): { groups: string[]; others: OtherGroup[] } {
  const groups = listIn(cell, size);
  const commonNames = groups.flatMap((name) => /^cn=([^,\\]+),/i.exec(name)?.[1] ?? []).map((name) => ({ name }));
  const isSplit = groups.length > 0 && groups[0] !== cell && !cell.includes("\n");
  return { groups, others: [...(isSplit ? [{ name: cell, replaces: groups }] : []), ...commonNames] };
}
