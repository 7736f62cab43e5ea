import { compareText, groupBy, memoize, namespacesIn, Policy } from "@rolegraph/rbac";
import { pageOf } from "../page.ts";
import { filtering } from "../params/common.ts";
import { OBJECT_LISTS, question } from "../question.ts";
import { matcher } from "../text-filter.ts";

const namespacesInOrder = memoize((policy: Policy) => {
  const { namespaces, serviceAccounts, workloads } = policy.snapshot;
  const [accounts, running] = [serviceAccounts, workloads].map((list) =>
    groupBy<string, { namespace: string }>(list, ({ namespace }) => namespace),
  );
  const levels = new Map(namespaces.map(({ name, podSecurity }) => [name, podSecurity]));
  const isSystem = (name: string): number => Number(/^(?:kube|openshift)-/.test(name));
  return [...namespacesIn(policy)]
    .sort((a, b) => isSystem(a) - isSystem(b) || compareText(a, b))
    .map((name) => ({
      name,
      podSecurity: levels.get(name),
      bindingCount: policy.bindingsIn(name).length,
      accountCount: accounts?.get(name)?.length ?? 0,
      workloadCount: running?.get(name)?.length ?? 0,
    }));
});

export const namespaces = question({
  summary: "The namespaces that are defined, or that some object is in.",
  params: {},
  refinements: filtering,
  cost: "quick",
  dependsOn: { lists: OBJECT_LISTS },
  warmUp: () => ({ limit: 1 }),
  answer: (t) =>
    t.object(
      t.page(
        t.object({
          name: t.text,
          podSecurity: t.maybeText,
          bindingCount: t.number,
          accountCount: t.number,
          workloadCount: t.number,
        }),
      ),
    ),
  handler({ policy }, { q, ...page }) {
    const matches = matcher(q);
    return pageOf(
      namespacesInOrder(policy).filter(({ name }) => matches(name)),
      page,
    );
  },
});
