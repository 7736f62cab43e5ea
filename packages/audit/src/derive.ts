/** A role without some resources, and what in it still leads to them. */
import {
  allowsSomeName,
  compact,
  fitsPattern,
  formatRef,
  groupBy,
  joinResource,
  joinWords,
  plainRulesOf,
  type Policy,
  type ResourcePattern,
  type Role,
  unique,
  UserError,
  withoutResources,
} from "@rolegraph/rbac";
import { requestSetIn } from "./checks/resolve.ts";
import { formatPattern, resolveResource } from "./checks/resource-names.ts";
import { capabilitiesOf } from "./risks/capability-index.ts";
import type { HeldCapability } from "./risks/held-capability.ts";
import { MOUNT_ANY } from "./risks/mounts.ts";
import { ADMIN, type Allowance } from "./risks/risk-rule.ts";
import { TARGET_STEPS } from "./risks/target-steps.ts";

/** Permissions that a derived role keeps, and by which its holder can still get at what was removed. */
export interface Loophole {
  /** The risk rule. */
  readonly rule: string;
  readonly resources: readonly string[];
  readonly message: string;
}

function patternsFor(policy: Policy, text: string): ResourcePattern[] {
  const { pattern, fault } = resolveResource(policy, text);
  if (fault) throw new UserError(fault, "Spell it as kubectl does: secrets, deployments.apps or pods/exec.");
  const { catalog } = policy;
  // Some of Kubernetes' own resources are, or were, served under a second group.
  const twins =
    catalog.builtInGroups.has(pattern.group) && pattern.resource !== "*"
      ? catalog
          .called(pattern.resource)
          .map(({ group }) => group)
          .filter((group) => catalog.builtInGroups.has(group))
      : [];
  const retired =
    /^(?:apps|networking\.k8s\.io)$/.test(pattern.group) && pattern.resource !== "*" ? ["extensions"] : [];
  return unique([pattern.group, ...twins, ...retired]).map((group) => ({ ...pattern, group }));
}

function loopholesIn(policy: Policy, role: Role, removed: readonly ResourcePattern[], names: string): Loophole[] {
  const set = requestSetIn(policy, { verbs: ["*"], resources: removed });
  const isPods = removed.some((each) => fitsPattern(each, { group: "", resource: "pods" }));
  const allowanceOf = ({ outline }: HeldCapability): Allowance | undefined =>
    outline.allows?.find(({ rule }) => set.isMetBy(rule, undefined));
  const leading = capabilitiesOf(policy)
    .ofRole(role, undefined)
    .filter(
      (each) =>
        allowanceOf(each) ??
        each.to.some((target) => target.type !== "target" || target.name === ADMIN || TARGET_STEPS.has(target.name)),
    );
  const loopholes = [...groupBy(leading, ({ riskRule }) => riskRule)].map(([riskRule, [capability]]) => {
    const rules = capability?.step.needs[0]?.matches.flatMap((match) => match.rules) ?? [];
    const resources = unique(
      (capability?.permissions ?? [])
        .filter(
          (request) =>
            rules.some(({ rule }) => allowsSomeName(rule, request)) &&
            (request.verb !== "create" || joinResource(request) !== "serviceaccounts"),
        )
        .map(formatPattern),
    );
    const allowance = capability && allowanceOf(capability);
    const makesPods = isPods && capability?.outline.allows === MOUNT_ANY;
    const isDirect = allowance !== undefined || makesPods;
    const effect = allowance
      ? `read ${allowance.gives}`
      : makesPods
        ? "have pods made"
        : `act with other permissions, which may include ${names}`;
    return {
      isDirect,
      rule: riskRule.name,
      resources,
      message: `With ${joinWords(resources, 8)}, a holder can still ${capability?.step.action ?? ""}, and so ${effect}.`,
    };
  });
  return loopholes
    .sort((a, b) => Number(b.isDirect) - Number(a.isDirect))
    .map(({ rule, resources, message }) => ({ rule, resources, message }));
}

export function deriveRole(
  policy: Policy,
  original: Role,
  without: readonly string[],
  given?: string,
): { role: Role; loopholes: Loophole[]; notes: string[] } {
  const patterns = without.map((text) => patternsFor(policy, text));
  const names = patterns.flatMap(([first]) => (first ? formatPattern(first) : []));
  const own = plainRulesOf(policy, original);
  const { rules, expanded } = withoutResources(policy.catalog, own, patterns.flat());
  const name =
    given ??
    `${original.name}-without-${names
      .map((each) =>
        each
          .replace(/\.[^/]*/, "")
          .replaceAll("*", "all")
          .replace("/", "-"),
      )
      .join("-")}`;
  const role: Role = { kind: "ClusterRole", name, rules: compact(rules) };
  const idle = names.filter((_, index) =>
    withoutResources(policy.catalog, own, patterns[index] ?? []).rules.every(
      (rule, at, all) => rule === own[at] && all.length === own.length,
    ),
  );
  const notes = [
    ...(idle.length > 0
      ? [`${formatRef(original)} allows nothing on ${joinWords(idle)}, so there was nothing to remove.`]
      : []),
    ...(expanded.length > 0
      ? [
          `A wildcard was spelled out from ${policy.snapshot.fromCluster ? "the cluster's resources" : "Kubernetes' own resources and the definitions that were read"}. It no longer covers others, nor those installed later.`,
        ]
      : []),
    ...(original.selectors
      ? [`This is a copy of what ${original.name} aggregates today. Derive it again when a feeder changes.`]
      : []),
  ];
  return { role, loopholes: loopholesIn(policy, role, patterns.flat(), joinWords(names, Infinity, "or")), notes };
}
