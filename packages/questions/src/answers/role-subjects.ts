import {
  compareRefs,
  getOrCreate,
  keyOf,
  memoize,
  qualifiedName,
  refOf,
  type Binding,
  type BindingKind,
  type ObjectRef,
  type Subject,
} from "@rolegraph/rbac";
import { graphFocus } from "../focus.ts";
import { findRole } from "../lookup.ts";
import { pageOf } from "../page.ts";
import { filtering, roleParams } from "../params/common.ts";
import { question } from "../question.ts";
import { matcher } from "../text-filter.ts";
import { affectsRole } from "../unread.ts";

interface BoundSubject {
  subject: Subject;
  clusterWide: boolean;
  bindingCount: number;
  bindings: ObjectRef<BindingKind>[];
}

/** Those bound cluster-wide first, then the most widely bound. Each comes with its first few bindings. */
export const boundBy = memoize((bindings: readonly Binding[]): readonly BoundSubject[] => {
  const bound = new Map<string, BoundSubject>();
  for (const binding of bindings) {
    for (const subject of binding.subjects) {
      const entry = getOrCreate(bound, keyOf(subject), () => ({
        subject,
        clusterWide: false,
        bindingCount: 0,
        bindings: [],
      }));
      entry.clusterWide ||= binding.namespace === undefined;
      if (entry.bindingCount++ < 3) entry.bindings.push(refOf(binding));
    }
  }
  return [...bound.values()].sort(
    (a, b) =>
      Number(b.clusterWide) - Number(a.clusterWide) ||
      b.bindingCount - a.bindingCount ||
      compareRefs(a.subject, b.subject),
  );
});

export const roleSubjects = question({
  summary: "The subjects that are bound to a role.",
  params: roleParams,
  refinements: filtering,
  cost: "quick",
  dependsOn: { lists: ["clusterrolebindings", "rolebindings"], isAffectedBy: affectsRole, focus: graphFocus },
  answer(t) {
    const counts = { clusterWide: t.boolean, bindingCount: t.number };
    return t.object(t.page(t.object({ subject: t.subject, ...counts, bindings: t.list(t.bindingRef) })));
  },
  handler({ policy }, params) {
    const [matches, bound] = [matcher(params.q), boundBy(policy.bindingsTo(findRole(policy, params)))];
    const found = bound.filter(({ subject }) => matches(qualifiedName(subject)));
    return pageOf(found, params);
  },
});
