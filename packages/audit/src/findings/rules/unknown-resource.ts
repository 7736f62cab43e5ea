import { capitalized, describeGroups, memoize, type Policy, type Severity, splitResource } from "@rolegraph/rbac";
import { groupsServing, isForeign, isRetired, resourceMeant, serves } from "../../api-names.ts";
import { roleWith } from "../examples.ts";
import { type LintRule, respell, doubtfulRules } from "../rule.ts";

interface Fault {
  readonly severity: Severity;
  readonly what: string;
  readonly meant?: string;
}

/** kube-rbac-proxy may be set to ask for any subresource. */
const runsProxy = memoize(({ snapshot }: Policy) =>
  snapshot.workloads.some(({ images }) => images?.some((image) => image.endsWith("kube-rbac-proxy"))),
);

function faultOf(policy: Policy, groups: readonly string[], name: string): Fault | undefined {
  const { catalog } = policy;
  // A resource that exists in another group is the business of wrong-api-group.
  if (name.includes("*") || groupsServing(catalog, name).length > 0) return undefined;
  if (groups.some((group) => isRetired(group, name)))
    return { severity: "note", what: `No current cluster serves ${name} in this group` };
  const { resource, subresource } = splitResource(name);
  const open = groups.some((group) => isForeign(catalog, group) || group.includes("*"));
  if (groups.every((group) => isForeign(catalog, group)) && resource === resource.toLowerCase()) return undefined;
  const found = resourceMeant(catalog, groups, name);
  const meant = found === name ? undefined : found;
  if (resource !== resource.toLowerCase())
    return { severity: "warning", what: `Resources are lower-case plurals, and "${name}" is not`, meant };
  const home = groups.find((group) => serves(catalog, group, resource));
  if (home === undefined && open)
    return groups.includes("*") && meant
      ? { severity: "note", what: `No known group serves "${name}"`, meant }
      : undefined;
  if (home === undefined && !groups.some((group) => catalog.inGroup(group).length > 0 || group === "extensions"))
    return undefined;

  const builtIn = (group: string): boolean => catalog.builtInGroups.has(group) || group === "extensions";
  if (home !== undefined) {
    // Controllers check subresources of their own kinds that nothing serves.
    const certain = home === "*" ? groupsServing(catalog, resource).every(builtIn) : builtIn(home);
    if (!meant && (!certain || runsProxy(policy))) return undefined;
    // Code generators add /status to everything.
    const harmless = subresource === "status" || !certain || (open && home !== "*");
    return {
      severity: harmless ? "note" : "warning",
      what: `${resource} has no subresource "${subresource ?? ""}"`,
      meant,
    };
  }
  if (groupsServing(catalog, resource).some(builtIn) && groups.every(builtIn))
    return { severity: "warning", what: `${resource} has no subresource "${subresource ?? ""}"` };
  const certain = groups.every(builtIn) || (meant !== undefined && catalog.called(resource).length > 0);
  return {
    severity: certain ? "warning" : "note",
    what: `${capitalized(describeGroups(groups))} has no known resource "${name}"`,
    meant,
  };
}

export const unknownResource: LintRule = {
  name: "unknown-resource",
  finds:
    "A singular, a kind, a short name, a typo or a subresource that does not exist. Permissions that Kubernetes checks without serving them, such as `nodes/metrics`, `signers` and any `/finalizers`, are not reported.",
  bad: roleWith('apiGroups: [""], resources: [configmap], verbs: [get]'),
  good: roleWith('apiGroups: [""], resources: [configmaps], verbs: [get]'),
  ignoresBindings: true,
  *check(policy) {
    for (const written of doubtfulRules(policy)) {
      const { object, rule, source } = written;
      for (const name of rule.resources ?? []) {
        const fault = faultOf(policy, rule.apiGroups ?? [], name);
        if (!fault) continue;
        const { severity, what, meant } = fault;
        yield {
          object,
          source,
          severity: meant !== undefined && rule.resources?.includes(meant) ? "note" : severity,
          message: `${what}, so the rule gives nothing on that resource.${meant ? ` Did you mean "${meant}"?` : ""}`,
          fix: meant === undefined ? undefined : respell(written, "resources", name, meant),
        };
      }
    }
  },
};
