import {
  type AccessPolicy,
  accessPolicyOf,
  isOfCloud,
  compareRefs,
  compareText,
  getOrCreate,
  isImplicitGroup,
  isUnlisted,
  keyOf,
  knownGroups,
  knownMembers,
  listedGroupsOf,
  membersOf,
  memoize,
  type Policy,
  qualifiedName,
  refOf,
  type Subject,
  subjectOfUser,
  userNameOf,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import { pageOf } from "../page.ts";
import { filtering, flag, oneOf } from "../params/common.ts";
import { question } from "../question.ts";
import type { Schemas } from "../schemas.ts";
import { matcher } from "../text-filter.ts";

/** `builtIn`: only Kubernetes' own bindings name the subject. */
interface SubjectSummary {
  subject: Subject;
  bindingCount: number;
  clusterWide: boolean;
  builtIn: boolean;
}

/** Everyone whom a binding or a member list names, and every account. Those who are bound by the user's own bindings come first. */
export const subjectsInOrder = memoize((policy: Policy): readonly SubjectSummary[] => {
  const { snapshot } = policy;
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
  const listed = [
    ...Array.from(knownMembers(policy), subjectOfUser),
    ...Array.from(knownGroups(policy), (name): Subject => ({ kind: "Group", name })),
  ];
  for (const subject of listed)
    getOrCreate(cards, keyOf(subject), () => ({ subject, bindingCount: 0, clusterWide: false, builtIn: false }));
  const rank = ({ subject, builtIn, bindingCount }: SubjectSummary): number =>
    builtIn ? 2 : bindingCount === 0 && subject.kind === "ServiceAccount" ? 1 : 0;
  return [...cards.values()].sort((a, b) => rank(a) - rank(b) || compareRefs(a.subject, b.subject));
});

interface Listing {
  groups: string[];
  members?: readonly string[];
  membersUnknown?: boolean;
  unlisted?: boolean;
  accessPolicies?: AccessPolicy[];
}

/** What the member lists say of a subject. */
export function listingOf(policy: Policy, subject: Subject): Listing {
  if (subject.kind === "Group") {
    const members = membersOf(policy, subject.name);
    return { groups: [], members, membersUnknown: (!members && !isImplicitGroup(subject.name)) || undefined };
  }
  const policies = [...(policy.snapshot.memberLists ? (policy.bindingsOf(subject)?.values() ?? []) : [])]
    .flat()
    .flatMap(({ binding }) => (isOfCloud(binding) && binding.pattern === undefined ? accessPolicyOf(binding) : []));
  return {
    groups: listedGroupsOf(policy, userNameOf(subject)).sort(compareText),
    unlisted: isUnlisted(policy, subject) || undefined,
    accessPolicies: policies.length > 0 ? policies : undefined,
  };
}

// oxlint-disable-next-line typescript/explicit-module-boundary-types -- the schema is the type's declaration
export function listingSchemas(t: Schemas) {
  return {
    /** The groups that member lists put a user in, without those that the API server adds. */
    groups: t.texts,
    /** A group has one of these, unless Kubernetes fills it. */
    members: t.maybeTexts,
    membersUnknown: t.flag,
    /** A binding names this user, and no member list does. */
    unlisted: t.flag,
    /** The policies and roles that a cloud gives the user outside RBAC. */
    accessPolicies: t.optional(t.list(t.accessPolicy)),
  };
}

export const subjects = question({
  summary: "The users and groups that bindings and member lists name, and all service accounts.",
  params: {},
  refinements: { kind: z.optional(oneOf(["User", "Group", "ServiceAccount"])), hideBuiltIn: flag, ...filtering },
  meanings: { kind: "Keeps the subjects of this kind." },
  cost: "quick",
  dependsOn: { lists: ["clusterrolebindings", "rolebindings", "serviceaccounts", "members"] },
  warmUp: () => ({ limit: 1 }),
  answer(t) {
    const item = t.object({
      subject: t.subject,
      bindingCount: t.number,
      clusterWide: t.boolean,
      builtIn: t.boolean,
      ...listingSchemas(t),
    });
    return t.object({ ...t.page(item), builtIn: t.number });
  },
  handler({ policy }, { q, kind, hideBuiltIn, ...page }) {
    const matches = matcher(q);
    const found = subjectsInOrder(policy).filter(
      ({ subject }) => (!kind || subject.kind === kind) && matches(qualifiedName(subject)),
    );
    const own = found.filter(({ builtIn }) => !builtIn);
    return {
      ...pageOf(hideBuiltIn ? own : found, page, (each) => ({ ...each, ...listingOf(policy, each.subject) })),
      builtIn: found.length - own.length,
    };
  },
});
