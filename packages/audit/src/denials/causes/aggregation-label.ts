import {
  allowsWriting,
  bindingsFor,
  countPermissions,
  explainFailures,
  formatRef,
  gapOver,
  joinWords,
  type Labels,
  namespaceOf,
  type NearMiss,
  nearMissesOf,
  needsKey,
  plainRulesOf,
  type Policy,
  requirementsOf,
  type Role,
  roleAllows,
  satisfies,
  unique,
} from "@rolegraph/rbac";
import { editOf, isEditable, isSweeping, placeOf, type RefusedRequest, type Remedy } from "../diagnosis.ts";

/** The labels that would make `aggregate` select the role, as few as any of its selectors needs. */
function labelsFor(aggregate: Role, role: Role): Labels | undefined {
  return (aggregate.selectors ?? [])
    .flatMap((selector): Labels[] => {
      const requirements = requirementsOf(selector);
      const lacking = requirements.filter((each) => !satisfies(role.labels, each) && needsKey(each));
      const labels = Object.fromEntries(lacking.map(({ key, values }) => [key, values?.[0] ?? "true"]));
      return lacking.length > 0 && requirements.every((each) => satisfies({ ...role.labels, ...labels }, each))
        ? [labels]
        : [];
    })
    .sort((a, b) => Object.keys(a).length - Object.keys(b).length)[0];
}

/** An unbound role for custom resources, named for the aggregate or holding the same API groups as its feeders. */
function seemsMeantFor(policy: Policy, role: Role, aggregate: Role): boolean {
  const groupsOf = (each: Role): string[] => plainRulesOf(policy, each).flatMap(({ apiGroups = [] }) => apiGroups);
  if (
    policy.bindingsTo(role).length > 0 ||
    ["clusterrolebindings", "rolebindings"].some((list) => gapOver(policy, list))
  )
    return false;
  const isCustom = groupsOf(role).every((group) => group.includes(".") && !policy.catalog.builtInGroups.has(group));
  const words = role.name.split(/[-:.]/);
  if (aggregate.builtIn) return isCustom && words.some((word) => word.startsWith(aggregate.name));
  const own = aggregate.name.split(/[-:.]/);
  return (
    (words[0] === own[0] && words[0] !== "system") ||
    (isCustom && groupsOf(role).some((group) => groupsOf(aggregate).includes(group)))
  );
}

/** A ClusterRole has the rule, and lacks the label that would feed it to one of the subject's aggregated roles. */
export function aggregationLabel({ policy, identity, request }: RefusedRequest): Remedy | undefined {
  const held = bindingsFor(policy, identity, namespaceOf(request)).flatMap(({ role }) => role ?? []);
  const aggregates = unique(held.flatMap((role) => [...policy.graph.upstreamOf(role).keys()])).filter(
    ({ selectors }) => selectors,
  );
  if (aggregates.length === 0) return undefined;
  const pairs = policy.snapshot.roles
    .filter(
      (role) =>
        role.kind === "ClusterRole" &&
        isEditable(role) &&
        !role.selectors &&
        roleAllows(policy, role, request) &&
        !isSweeping(role.rules),
    )
    .flatMap((role) => aggregates.map((aggregate) => ({ role, aggregate, labels: labelsFor(aggregate, role) })))
    .filter(({ role, aggregate, labels }) => labels && !(aggregate.name === "view" && role.rules.some(allowsWriting)))
    .sort((a, b) => countPermissions(a.role.rules) - countPermissions(b.role.rules));
  const missOf = ({ role, aggregate }: (typeof pairs)[number]): NearMiss | undefined =>
    nearMissesOf(policy, aggregate).find((miss) => miss.role === role);
  const pair = pairs.find(missOf) ?? pairs.find(({ role, aggregate }) => seemsMeantFor(policy, role, aggregate));
  if (!pair) return undefined;
  const { role, aggregate, labels = {} } = pair;
  const miss = missOf(pair);
  const words = joinWords(Object.entries(labels).map(([key, value]) => `${key}=${value}`));
  return {
    cause: "aggregation-label",
    message: `${formatRef(role)} allows the request, but does not feed ${aggregate.name}, which the subject holds: it ${miss ? explainFailures(miss.checks) : `lacks the label ${words}`}.`,
    fix: `Label ${role.name} with ${words}. Everyone who holds ${aggregate.name} then gets its rules.`,
    ...placeOf(role),
    edit: editOf(role, (old) => ({ ...old, labels: { ...old.labels, ...labels } })),
    grantTo: "nobody",
  };
}
