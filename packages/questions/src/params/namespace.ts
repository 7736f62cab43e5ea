import { dnsLabel } from "@rolegraph/manifests";
import { Glob, joinWords, namespacesIn, type Policy, UserError } from "@rolegraph/rbac";

/** A request is in one namespace, so a pattern or a list would be taken as a name that no namespace has. */
export function checkNamespace(policy: Policy, namespace: string): void {
  const fault = dnsLabel(namespace);
  if (!fault) return;
  const stem = namespace
    .toLowerCase()
    .split(/[^a-z0-9-]+/)
    .filter(Boolean);
  const alike = [...namespacesIn(policy)].filter((name) => stem.some((part) => name.includes(part))).sort();
  const advice = alike.length > 0 ? `Ask about one at a time: ${joinWords(alike, 5, "or")}.` : "Name one namespace.";
  const isPattern = /[*?,[{|]/.test(namespace);
  throw new UserError(
    `"${namespace}" is ${isPattern ? "a pattern, and this question is about one namespace" : `no namespace: a name ${fault}`}.`,
    advice,
  );
}

export function globsIn(patterns: string): Glob[] {
  return patterns.split(",").map((text) => {
    const fault = dnsLabel(text.trim().replace(/[*?]/g, "x"));
    if (fault)
      throw new UserError(
        `"${text}" is no pattern for namespaces: a name ${fault}.`,
        "In a pattern, * is any text and ? one character. Put commas between several.",
      );
    return new Glob(text.trim());
  });
}

/** A test for the namespaces that the patterns pick. Undefined without patterns. The cluster scope is never picked. */
export function namespaceFilter(
  patterns: string | undefined,
): ((namespace: string | undefined) => boolean) | undefined {
  const globs = patterns === undefined ? undefined : globsIn(patterns);
  return globs && ((namespace) => namespace !== undefined && globs.some((glob) => glob.matches(namespace)));
}

/** For `dependsOn`, of a question whose `namespace` holds patterns. */
export const namespacePatterns = ({ namespace }: { namespace?: string }): string | undefined => namespace;
