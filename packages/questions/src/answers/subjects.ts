import {
  allBindingsFor,
  compareRefs,
  getOrCreate,
  gapOver,
  gapOverRoleOf,
  isSuperuser,
  keyOf,
  memoize,
  qualifiedName,
  refOf,
  roleRefOf,
  namespaceGroupsOf,
  subjectOfUser,
  type BindingKind,
  type Identity,
  type ObjectRef,
  type Policy,
  type RoleKind,
  type NamespaceGroup,
  type Subject,
  type Workload,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import { flag, identityFrom, identityParams, matcher, optional, pageOf, paging, type Page } from "../params/common.ts";
import { subjectsNamed, unboundAmong, type UnboundSubject } from "../params/unbound.ts";
import { question } from "../question.ts";

export interface SubjectCard {
  readonly subject: Subject;
  readonly bindingCount: number;
  readonly clusterWide: boolean;
  /** Only Kubernetes' own bindings name it. */
  readonly builtIn: boolean;
}

/** Everyone whom a binding names, and every account. Those who are bound by the user's own bindings come first. */
export const subjectsInOrder = memoize(({ snapshot }: Policy): readonly SubjectCard[] => {
  const cards = new Map<string, { -readonly [Key in keyof SubjectCard]: SubjectCard[Key] }>();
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
    getOrCreate(cards, keyOf(account), () => ({
      subject: refOf(account),
      bindingCount: 0,
      clusterWide: false,
      builtIn: false,
    }));
  }
  const rank = ({ builtIn, bindingCount }: SubjectCard): number => (builtIn ? 2 : bindingCount === 0 ? 1 : 0);
  return [...cards.values()].sort((a, b) => rank(a) - rank(b) || compareRefs(a.subject, b.subject));
});

export const subjects = question({
  summary: "The users and groups that bindings name, and all service accounts.",
  params: z.object({
    q: optional,
    kind: z.optional(z.enum(["User", "Group", "ServiceAccount"])),
    hideBuiltIn: flag,
    ...paging,
  }),
  answer({ policy }, { q, kind, hideBuiltIn, ...page }): Page<SubjectCard> & { builtIn: number } {
    const matches = matcher(q);
    const found = subjectsInOrder(policy).filter(
      ({ subject }) => (!kind || subject.kind === kind) && matches(qualifiedName(subject)),
    );
    const own = found.filter(({ builtIn }) => !builtIn);
    return { ...pageOf(hideBuiltIn ? own : found, page, (card) => card), builtIn: found.length - own.length };
  },
});

export interface SubjectDetail {
  /** With the groups that the API server adds. */
  readonly identity: Identity;
  readonly superuser: boolean;
  /** For a service account: whether it was among the objects. Absent if accounts could not be read. */
  readonly exists?: boolean;
  readonly scopes: readonly NamespaceGroup[];
  readonly bindingCount: number;
  readonly workloads: readonly Workload[];
  /** The given names that no binding has, where that may be a slip. */
  readonly unbound: readonly UnboundSubject[];
}

export const subject = question({
  summary: "A subject's groups, the namespaces that it is bound in, folded by equal access, and what runs as it.",
  params: z.object(identityParams),
  answer({ policy }, params): SubjectDetail {
    const identity = identityFrom(params);
    const { name, namespace } = subjectOfUser(identity.user ?? "");
    const { serviceAccounts, workloads } = policy.snapshot;
    const knowable = namespace !== undefined && !gapOver(policy, "serviceaccounts", namespace);
    return {
      identity,
      superuser: isSuperuser(identity),
      exists: knowable
        ? name === "default" || serviceAccounts.some((each) => each.name === name && each.namespace === namespace)
        : undefined,
      scopes: namespaceGroupsOf(policy, identity),
      bindingCount: allBindingsFor(policy, identity).length,
      workloads: workloads.filter((each) => each.serviceAccount === name && each.namespace === namespace),
      unbound: unboundAmong(policy, subjectsNamed(params)),
    };
  },
});

export interface BindingItem {
  readonly subject: Subject;
  readonly binding: ObjectRef<BindingKind>;
  readonly role: ObjectRef<RoleKind>;
  readonly roleState: "present" | "missing" | "unread";
}

export const subjectBindings = question({
  summary: "The bindings that name a subject or one of its groups.",
  params: z.object({ ...identityParams, ...paging }),
  answer({ policy }, params): Page<BindingItem> {
    return pageOf(allBindingsFor(policy, identityFrom(params)), params, (holding) => ({
      subject: holding.subject,
      binding: refOf(holding.binding),
      role: roleRefOf(holding.binding),
      roleState: holding.role ? "present" : gapOverRoleOf(policy, holding.binding) ? "unread" : "missing",
    }));
  },
});
