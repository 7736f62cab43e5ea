/** What a dropped file is, by its name and its start. */

export type FileKind = "manifests" | "members" | "audit-log" | "baseline" | "policy" | "denials";

export const HEAD_BYTES = 65_536;

const SIGNS: readonly (readonly [FileKind, RegExp])[] = [
  ["baseline", /"format"\s*:\s*"rolegraph-baseline"/],
  ["manifests", /"format"\s*:\s*"rolegraph-snapshot"/],
  ["policy", /^\W*format\W+rolegraph-policy|^checks:/m],
  ["audit-log", /auditID\\*"|"protoPayload"|requestReceivedTimestamp|"AuditId"/],
  ["manifests", /^[\s-]*"?apiVersion"?\s*:|[{,]\s*"?apiVersion"?\s*:/m],
  [
    "members",
    /urn:ietf:params:scim|userPrincipalName|"(?:username|login)"\s*:|principalArn|\betag\b|roleDefinition(?:Name|Id)|^dn:/m,
  ],
  ["denials", /[Ff]orbidden|cannot \w+ (?:resource|path)/],
];

/** `fallback` is what the screen that took the drop mostly gets. */
export function kindOfFile(name: string, head: string, fallback: FileKind): FileKind {
  if (/\.gz$/i.test(name)) return "audit-log";
  if (/\.(?:csv|tsv|ldif)$/i.test(name) && !/auditID/i.test(head)) return "members";
  const kind = SIGNS.find(([, sign]) => sign.test(head))?.[0] ?? fallback;
  // These manifests are member lists too.
  const listsMembers = /\baws-auth\b|user\.openshift\.io|eksctl\.io/.test(head);
  return kind === "manifests" && fallback === "members" && listsMembers ? fallback : kind;
}
