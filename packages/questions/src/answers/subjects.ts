import {
  compareRefs,
  getOrCreate,
  keyOf,
  memoize,
  qualifiedName,
  refOf,
  subjectOfUser,
  type Policy,
  type Subject,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import { filtering, flag, matcher, oneOf, pageOf } from "../params/common.ts";
import { question } from "../question.ts";

/** `builtIn`: only Kubernetes' own bindings name the subject. */
interface SubjectSummary {
  subject: Subject;
  bindingCount: number;
  clusterWide: boolean;
  builtIn: boolean;
}

/** Everyone whom a binding names, and every account. Those who are bound by the user's own bindings come first. */
export const subjectsInOrder = memoize(({ snapshot }: Policy): readonly SubjectSummary[] => {
  const cards = new Map<string, SubjectSummary>();
  for (const { subjects, namespace, builtIn = false } of snapshot.bindings) {
    for (const named of subjects) {
      const subject = named.kind === "User" ? subjectOfUser(named.name) : named;
      const card = getOrCreate(cards, keyOf(subject), () => ({
        subject,
        bindingCount: 0,
        clusterWide: false,
        builtIn,
      }));
      card.bindingCount++;
      card.clusterWide ||= namespace === undefined;
      card.builtIn &&= builtIn;
    }
  }
  for (const account of snapshot.serviceAccounts) {
    const unbound = { subject: refOf(account), bindingCount: 0, clusterWide: false, builtIn: false };
    getOrCreate(cards, keyOf(account), () => unbound);
  }
  const rank = ({ builtIn, bindingCount }: SubjectSummary): number => (builtIn ? 2 : bindingCount === 0 ? 1 : 0);
  return [...cards.values()].sort((a, b) => rank(a) - rank(b) || compareRefs(a.subject, b.subject));
});

export const subjects = question({
  summary: "The users and groups that bindings name, and all service accounts.",
  params: {},
  refinements: { kind: z.optional(oneOf(["User", "Group", "ServiceAccount"])), hideBuiltIn: flag, ...filtering },
  cost: "quick",
  dependsOn: { lists: ["clusterrolebindings", "rolebindings", "serviceaccounts"] },
  warmUp: () => ({ limit: 1 }),
  answer(t) {
    const item = t.object({ subject: t.subject, bindingCount: t.number, clusterWide: t.boolean, builtIn: t.boolean });
    return t.object({ ...t.page(item), builtIn: t.number });
  },
  handler({ policy }, { q, kind, hideBuiltIn, ...page }) {
    const matches = matcher(q);
    const found = subjectsInOrder(policy).filter(
      ({ subject }) => (!kind || subject.kind === kind) && matches(qualifiedName(subject)),
    );
    const own = found.filter(({ builtIn }) => !builtIn);
    return { ...pageOf(hideBuiltIn ? own : found, page), builtIn: found.length - own.length };
  },
});
