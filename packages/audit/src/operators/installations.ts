/** Which operators a policy has, where they run, and with which flags. */
import { OPERATORS, operatorsOfWorkload } from "@rolegraph/manifests";
import {
  closest,
  type Gap,
  gapOf,
  Glob,
  memoize,
  openGaps,
  type OperatorDescription,
  type Policy,
  type RecognisedOperator,
  splitResource,
  type Subject,
  type Workload,
} from "@rolegraph/rbac";
import { accountOf } from "../accounts.ts";

export interface Installation {
  readonly description: OperatorDescription;
  readonly title: string;
  readonly workload?: Workload;
  readonly account?: Subject;
  readonly namespace?: string;
  readonly flags?: RecognisedOperator["flags"];
  /** The manifests show its resources and not its workload, so its stock install is assumed. */
  readonly isAssumed?: boolean;
}

/** From RESOURCE.GROUP or RESOURCE.GROUP/SUBRESOURCE. */
export function targetOf(text: string): { group: string; resource: string; subresource?: string } {
  const { resource: name, subresource } = splitResource(text);
  const [resource = "", ...group] = name.split(".");
  return { group: group.join("."), resource, subresource };
}

export function isCustomGroup({ catalog }: Policy, group: string): boolean {
  return group.includes(".") && !catalog.builtInGroups.has(group);
}

const patternsOf = memoize(({ steps, harmless = [] }: OperatorDescription) =>
  [...steps.flatMap(({ write, alsoWrite = [] }) => [...write, ...alsoWrite]), ...harmless].map(
    (each) => new Glob(each),
  ),
);

/** Whether the description says what writing RESOURCE.GROUP gives, be that nothing. */
export function describes(description: OperatorDescription, name: string): boolean {
  return patternsOf(description).some((each) => each.matches(name));
}

/** Each RESOURCE.GROUP of a custom group that a rule spells out. The resource may be a star. */
export const customResourcesInRules = memoize((policy: Policy): ReadonlySet<string> => {
  const named = new Set<string>();
  for (const { rules } of policy.snapshot.roles)
    for (const { apiGroups = [], resources = [] } of rules)
      for (const group of apiGroups)
        if (isCustomGroup(policy, group)) for (const resource of resources) named.add(`${resource}.${group}`);
  return named;
});

const lacksImages = memoize(({ snapshot }: Policy) => snapshot.workloads.some(({ images }) => !images));

const writtenBy = ({ steps }: OperatorDescription): string[] => steps.flatMap(({ write }) => write);

/** The resources that the operator itself serves, as against those that it only takes from others. */
export function ownResourcesOf({ steps }: OperatorDescription): string[] {
  return steps.flatMap(({ write, existing }) => (existing ? [] : write));
}

function isShown(policy: Policy, description: OperatorDescription): boolean {
  const named = policy.snapshot.fromCluster ? undefined : customResourcesInRules(policy);
  return writtenBy(description).some((name) => {
    const { group, resource } = targetOf(name);
    return (
      isCustomGroup(policy, group) &&
      (policy.catalog.find(group, resource) ?? (named?.has(name) || named?.has(`*.${group}`)))
    );
  });
}

function withoutWorkload(
  policy: Policy,
  description: OperatorDescription,
  seen: readonly Installation[],
): Partial<Installation> | undefined {
  const { name, account, flags = {}, usually } = description;
  if (account !== undefined) {
    const { resource: namespace, subresource = "" } = splitResource(account);
    const unseen = Object.fromEntries(Object.keys(flags).map((flag) => [flag, null]));
    return { account: { kind: "ServiceAccount", name: subresource, namespace }, namespace, flags: unseen };
  }
  if (description.withoutWorkload) return isShown(policy, description) ? {} : undefined;
  const { snapshot } = policy;
  if (snapshot.fromCluster === true || lacksImages(policy) || !isShown(policy, description)) return undefined;
  // Where one part of a project is in the manifests, those that are not there are not installed.
  const hasSibling = seen.some((each) =>
    ownResourcesOf(description).some((written) => describes(each.description, written)),
  );
  const isIgnored = openGaps([gapOf("operator", "", { names: [`operator:${name}`] })], snapshot).length === 0;
  return hasSibling || isIgnored ? undefined : { isAssumed: true, namespace: usually?.namespace };
}

/** A custom resource that no description covers, and whose schema holds a pod. */
function podRunnersIn({ catalog }: Policy, all: readonly OperatorDescription[]): Installation[] {
  return catalog.resources.flatMap(({ group, name, runsPods }): Installation | [] => {
    const written = `${name}.${group}`;
    if (!runsPods || all.some((each) => describes(each, written))) return [];
    const condition = "Its schema holds a pod. The operator runs, and watches the namespace.";
    return {
      description: { name: written, steps: [{ write: [written], gives: "pods", condition }] },
      title: `the operator of ${written}`,
    };
  });
}

const installationsOf = memoize((policy: Policy): readonly Installation[] => {
  const { workloads, operators: described = [] } = policy.snapshot;
  const all = [...OPERATORS, ...described];
  const found = new Map<string, Installation>();
  // A pod that only pulls the image has no token and no account of its own.
  for (const workload of workloads.filter(({ noToken, serviceAccount }) => !noToken || serviceAccount !== "default"))
    for (const { name, flags } of operatorsOfWorkload(workload, policy.snapshot.operators)) {
      const [description, account] = [all.find((each) => each.name === name), accountOf(workload)];
      const key = JSON.stringify([name, account, flags]);
      if (description && !found.has(key))
        found.set(key, {
          description,
          title: description.title ?? name,
          workload,
          account,
          namespace: workload.namespace,
          flags,
        });
    }
  const seen = [...found.values()].sort((a, b) => all.indexOf(a.description) - all.indexOf(b.description));
  const others = all.flatMap((description) => {
    const rest = seen.some((each) => each.description === description)
      ? undefined
      : withoutWorkload(policy, description, seen);
    return rest ? { description, title: description.title ?? description.name, ...rest } : [];
  });
  const present = [...seen, ...others];
  return [
    ...present,
    ...podRunnersIn(
      policy,
      present.map(({ description }) => description),
    ),
  ];
});

export function installationsIn(policy: Policy): readonly Installation[] {
  return installationsOf(policy.withoutBindings);
}

/** A step on a misspelt resource never counts, and would pass for a closed one. */
function misspeltResources({ catalog, snapshot }: Policy): Gap[] {
  return (snapshot.operators ?? []).flatMap((description) =>
    description.steps
      .flatMap(({ write, alsoWrite = [] }) => [...write, ...alsoWrite])
      .flatMap((name) => {
        const { group, resource } = targetOf(name);
        const served = catalog.inGroup(group).map((each) => each.name);
        const meant = served.includes(resource) ? undefined : closest(resource, served);
        return meant === undefined
          ? []
          : gapOf("operator", `The description of ${description.name} names ${name}, which is no resource`, {
              hint: `In rolegraph.yaml, did you mean ${meant}.${group}?`,
            });
      }),
  );
}

/** For a description that cannot be right, and for a snapshot of an earlier release that has custom resources. */
export const gapsOverOperators = memoize((policy: Policy): Gap[] => {
  const unbound = policy.withoutBindings;
  const hasCustom = (): boolean =>
    [...policy.catalog.groups()].some((group) => isCustomGroup(policy, group)) ||
    customResourcesInRules(unbound).size > 0;
  const reason = "An earlier release stored this snapshot without its workloads' images, so its operators are unknown";
  return [
    ...misspeltResources(policy),
    ...(lacksImages(unbound) && hasCustom() ? [gapOf("operator", reason, { hint: "Take a new snapshot." })] : []),
  ];
});
