import { allBindingsFor, gapOverRoleOf, refOf, roleRefOf, type Gap, type SubjectBinding } from "@rolegraph/rbac";
import { identityFocus } from "../focus.ts";
import { pageOf } from "../page.ts";
import { identityFrom, identityParams, paging } from "../params/common.ts";
import { question, RBAC_LISTS, type Call } from "../question.ts";

function affectsBindings(gap: Gap, { policy, params }: Call<{ user?: string; group?: string[] }>): boolean {
  const hidesRole = ({ binding, role }: SubjectBinding): boolean => !role && gapOverRoleOf(policy, binding) === gap;
  return gap.resource.endsWith("bindings") || allBindingsFor(policy, identityFrom(policy, params)).some(hidesRole);
}

export const subjectBindings = question({
  summary: "The bindings that name a subject or one of its groups.",
  params: identityParams,
  refinements: paging,
  cost: "quick",
  dependsOn: { lists: RBAC_LISTS, isAffectedBy: affectsBindings, focus: identityFocus },
  answer(t) {
    const roleState = t.oneOf(["present", "missing", "unread"]);
    return t.object(t.page(t.object({ subject: t.subject, binding: t.bindingRef, role: t.roleRef, roleState })));
  },
  handler: ({ policy }, params) =>
    pageOf(allBindingsFor(policy, identityFrom(policy, params)), params, ({ subject, binding, role }) => {
      const absence = gapOverRoleOf(policy, binding) ? "unread" : "missing";
      return {
        subject,
        binding: refOf(binding),
        role: roleRefOf(binding),
        roleState: role ? "present" : absence,
      } as const;
    }),
});
