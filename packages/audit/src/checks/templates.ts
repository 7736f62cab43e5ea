/** Finds the holders that one entry with {namespace} stands for, so that a policy for many tenants stays short. */
import { getOrCreate, Glob, type Subject } from "@rolegraph/rbac";
import { NAMESPACE, patternOf } from "./subject-patterns.ts";
import type { RawViolation } from "./violations.ts";

/** In fewer namespaces than this, a likeness of names may be chance. */
const MIN_NAMESPACES = 3;

function templateFor(subject: Subject, namespace: string | undefined): string | undefined {
  if (namespace === undefined) return undefined;
  if (subject.namespace === namespace) return `ServiceAccount/${NAMESPACE}/*`;
  const name = Glob.escape(subject.name).replace(
    new RegExp(`(?<![a-z\\d])${namespace.replace(/[^\w-]/g, ".")}(?![a-z\\d])`, "g"),
    NAMESPACE,
  );
  return name.includes(NAMESPACE) ? patternOf({ ...subject, name: "" }) + name : undefined;
}

/** The templates, each with the namespaces in which it has a holder today, and the grants that none of them covers. */
export function byTemplates(
  holders: readonly RawViolation[],
  isWanted: boolean,
): { templates: Map<string, Set<string>>; rest: RawViolation[] } {
  const all = new Map<string, Set<string>>();
  for (const { subject, matches } of isWanted ? holders : [])
    for (const {
      subjectBinding: {
        binding: { namespace },
      },
    } of matches) {
      const template = templateFor(subject, namespace);
      if (template !== undefined && namespace !== undefined)
        getOrCreate(all, template, () => new Set<string>()).add(namespace);
    }
  const templates = new Map([...all].filter(([, { size }]) => size >= MIN_NAMESPACES));
  const rest = holders.flatMap((holder) => {
    const matches = holder.matches.filter(
      ({ subjectBinding }) => !templates.has(templateFor(holder.subject, subjectBinding.binding.namespace) ?? ""),
    );
    return matches.length > 0 || holder.matches.length === 0 ? { ...holder, matches } : [];
  });
  return { templates, rest };
}
