/** The operators that nobody described: accounts that watch a custom resource of which it is not known what writing it gives. */
import { OPERATORS } from "@rolegraph/manifests";
import {
  formatRef,
  type Gap,
  gapOf,
  groupBy,
  joinWords,
  keyOf,
  memoize,
  openGaps,
  type OperatorDescription,
  type Policy,
  qualifiedName,
  type Role,
  type Subject,
  unique,
} from "@rolegraph/rbac";
import { gapOverWorkloads, workloadsOf } from "../accounts.ts";
import { holdersIn, rolesAllowing } from "./custom-roles.ts";
import {
  customResourcesInRules,
  describes,
  installationsIn,
  isCustomGroup,
  ownResourcesOf,
  targetOf,
} from "./installations.ts";

/** As it would be at worst, with the gap that it stands for. */
export interface UndescribedOperator {
  readonly description: OperatorDescription;
  readonly gap: Gap;
}

function customResourcesOf(policy: Policy): string[] {
  const served = policy.catalog.resources.flatMap(({ group, name, verbs }) =>
    isCustomGroup(policy, group) && !name.includes("/") && verbs.includes("watch") ? `${name}.${group}` : [],
  );
  const named = policy.snapshot.fromCluster
    ? []
    : [...customResourcesInRules(policy.withoutBindings)].filter((name) => !name.includes("/"));
  return unique([...served, ...named]);
}

const WATCH = ["watch", "list"];

/** The accounts that hold the role and may be running. Through view, edit and admin everybody watches everything. */
const accountsIn = memoize((policy: Policy) =>
  memoize((role: Role): readonly Subject[] =>
    role.builtIn && role.selectors
      ? []
      : [...holdersIn(policy)(role).values()].filter(
          (subject) =>
            subject.kind === "ServiceAccount" &&
            (workloadsOf(policy, subject).length > 0 ||
              !policy.snapshot.fromCluster ||
              gapOverWorkloads(policy, subject.namespace) !== undefined),
        ),
  ),
);

/** Of the accounts that watch it: those that write its status, or else those whose rule names its group, or else those with a wildcard. */
function controllersOf(policy: Policy, name: string, known: ReadonlySet<string>): Subject[] {
  const holding = (roles: readonly Role[]): Map<string, Subject> =>
    new Map(roles.flatMap(accountsIn(policy)).map((subject) => [keyOf(subject), subject]));
  const watchers = holding(rolesAllowing(policy, WATCH, name, "name"));
  if (watchers.size === 0)
    return [...holding(rolesAllowing(policy, WATCH, name, "wildcard"))].flatMap(([key, subject]) =>
      workloadsOf(policy, subject).length > 0 && !known.has(key) ? subject : [],
    );
  const ofStatus = holding(rolesAllowing(policy, ["update", "patch"], `${name}/status`, "name"));
  const both = [...watchers].flatMap(([key, subject]) => (ofStatus.has(key) ? subject : []));
  return both.length > 0 ? both : [...watchers.values()];
}

/** A known operator's resource is served, and only a sibling of that operator was recognised. It may run under another name. */
function isOrphaned(policy: Policy, name: string): boolean {
  const { group, resource } = targetOf(name);
  const owners = OPERATORS.filter((each) => ownResourcesOf(each).includes(name));
  return (
    owners.length > 0 &&
    policy.catalog.find(group, resource) !== undefined &&
    !installationsIn(policy).some(({ description }) => ownResourcesOf(description).includes(name))
  );
}

export const undescribedOperatorsIn = memoize((policy: Policy): readonly UndescribedOperator[] => {
  const installations = installationsIn(policy);
  const known = new Set(installations.flatMap(({ account }) => (account ? keyOf(account) : [])));
  const watched = customResourcesOf(policy).flatMap((name) => {
    const isDescribed = installations.some(({ description }) => describes(description, name));
    if (isDescribed && !isOrphaned(policy, name)) return [];
    return controllersOf(policy, name, known).flatMap((account) =>
      isDescribed && (known.has(keyOf(account)) || workloadsOf(policy, account).length === 0) ? [] : { name, account },
    );
  });
  const found = [
    ...groupBy(watched, ({ name, account }) => `${targetOf(name).group} ${qualifiedName(account)}`),
  ].flatMap(([key, same]): UndescribedOperator | [] => {
    const [{ name, account } = { name: "" }, write] = [same[0], same.map((each) => each.name)];
    if (!account) return [];
    const { group } = targetOf(name);
    const gap = gapOf(
      "operator",
      `Nobody has described the operator of ${group}, ${formatRef(account)}, which may act for whoever writes ${joinWords(
        write.map((each) => targetOf(each).resource.replace("*", "its resources")),
        3,
        "or",
      )}`,
      {
        group,
        source: workloadsOf(policy, account)[0]?.source,
        hint: `In rolegraph.yaml, describe these resources under operators, as a step or as harmless, or close the gap with operator: ${group}`,
        names: [`operator:${group}`, `operator:${account.name}`],
      },
    );
    return {
      description: {
        name: key,
        title: account.name,
        account: qualifiedName(account),
        steps: [{ write, gives: "own-account" }],
      },
      gap,
    };
  });
  const unseen = installations.flatMap(({ description, isAssumed, title }): UndescribedOperator | [] => {
    const steps = description.steps.filter(({ gives }) => gives === "own-account");
    if (!isAssumed || description.usually?.clusterRole !== undefined || steps.length === 0) return [];
    const gap = gapOf(
      "operator",
      `The workload of ${title} is not in the input, so it is not known as which account it acts`,
      {
        hint: `Add its manifests, or close the gap in rolegraph.yaml with operator: ${description.name}`,
        names: [`operator:${description.name}`],
      },
    );
    return {
      description: {
        ...description,
        name: `${description.name} (supposed)`,
        containers: undefined,
        withoutWorkload: true,
        usually: { clusterRole: "cluster-admin" },
        steps,
      },
      gap,
    };
  });
  return [...found, ...unseen].filter(({ gap }) => openGaps([gap], policy.snapshot).length > 0);
});
