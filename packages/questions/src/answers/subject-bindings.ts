import { allBindingsFor, gapOverRoleOf, refOf, roleRefOf } from "@rolegraph/rbac";
import { identityFrom, identityParams, pageOf, paging } from "../params/common.ts";
import { identityFocus } from "../params/focus.ts";
import { question, RBAC_LISTS } from "../question.ts";

export const subjectBindings = question({
  summary: "The bindings that name a subject or one of its groups.",
  params: identityParams,
  refinements: paging,
  cost: "quick",
  dependsOn: { lists: RBAC_LISTS, focus: identityFocus },
  answer(t) {
    const roleState = t.oneOf(["present", "missing", "unread"]);
    return t.object(t.page(t.object({ subject: t.subject, binding: t.bindingRef, role: t.roleRef, roleState })));
  },
  handler: ({ policy }, params) =>
    pageOf(allBindingsFor(policy, identityFrom(params)), params, ({ subject, binding, role }) => {
      const absence = gapOverRoleOf(policy, binding) ? "unread" : "missing";
      return {
        subject,
        binding: refOf(binding),
        role: roleRefOf(binding),
        roleState: role ? "present" : absence,
      } as const;
    }),
});
