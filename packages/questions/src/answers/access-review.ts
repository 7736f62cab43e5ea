import {
  describeEntry,
  GAP_OVER_READS,
  gapOverGroups,
  gapsOfLog,
  groupsOfUnknownMembers,
  logSummaryOf,
  mayBeInAnyGroup,
  REVIEW_ORDERS,
  reviewEntries,
  type ReviewEntry,
  type ReviewOrder,
  unknownBindingsOf,
  withLastUse,
} from "@rolegraph/audit";
import { gapsOverClouds } from "@rolegraph/clouds";
import {
  type Gap,
  hasMemberLists,
  isImplicitGroup,
  isUnlisted,
  keyOf,
  openGaps,
  Policy,
  qualifiedName,
  signedInTo,
  subjectOfUser,
  unique,
} from "@rolegraph/rbac";
import { notesOnMembers } from "@rolegraph/sources";
import * as z from "zod/mini";
import { AUDIT_DEPENDS_ON } from "../audit-results.ts";
import { pageOf, remembering } from "../page.ts";
import { filtering, flag, identityParams, oneOf, optional } from "../params/common.ts";
import { namespaceFilter } from "../params/namespace.ts";
import { AUDIT_LISTS, question } from "../question.ts";
import { matcher } from "../text-filter.ts";

interface Scope {
  readonly by?: ReviewOrder;
  readonly user?: string;
  readonly group?: readonly string[];
  readonly namespace?: string;
  readonly accounts?: boolean;
  readonly builtIn?: boolean;
}

function gapsOverRoles(policy: Policy, entries: readonly ReviewEntry[]): Gap[] {
  const unknown = unknownBindingsOf(policy);
  const shown = new Set(unknown.length > 0 ? entries.flatMap(({ held }) => held.map(({ binding }) => binding)) : []);
  return openGaps(
    unknown.flatMap(({ binding, gap }) => (shown.has(binding) ? gap : [])),
    policy.snapshot,
  );
}

/** A person's review lacks the rows of the groups that the person may be in. */
function gapsOverPerson(policy: Policy, { user, group = [], namespace }: Scope): Gap[] {
  if (user === undefined || group.length > 0 || !mayBeInAnyGroup(policy, subjectOfUser(user))) return [];
  const isPicked = namespaceFilter(namespace);
  const held = groupsOfUnknownMembers(policy)
    .flatMap((each) => [...(policy.bindingsOf(each)?.values() ?? [])].flat())
    .filter(({ binding }) => binding.namespace === undefined || (isPicked?.(binding.namespace) ?? true));
  const groups = [...new Map(held.map(({ subject }) => [subject.name, subject])).values()];
  return groups.length > 0 ? [gapOverGroups([user], groups, "access", held[0]?.binding.source)] : [];
}

const entriesOf = remembering(
  (policy: Policy, { by = "person", user, group = [], namespace, accounts, builtIn }: Scope) => {
    const person = user === undefined ? undefined : subjectOfUser(user);
    const entries = reviewEntries(
      policy,
      {
        accounts: accounts === true || person?.kind === "ServiceAccount",
        builtIn,
        inNamespace: namespaceFilter(namespace),
        isNamed: ({ kind, name }) => group.length === 0 || (kind === "Group" && group.includes(name)),
        // What everybody has, this person has too.
        isPerson: (subject) =>
          !person ||
          keyOf(subject) === keyOf(person) ||
          (subject.kind === "Group" && signedInTo(policy, user).groups.includes(subject.name)),
      },
      by,
    );
    const subjects = unique(entries.map(({ subject }) => subject));
    return {
      entries,
      unread: [
        ...gapsOverRoles(policy, entries),
        ...gapsOverPerson(policy, { user, group, namespace }),
        ...(person?.kind === "ServiceAccount" ? [] : gapsOverClouds(policy)),
      ],
      people: new Set(subjects.filter(({ kind }) => kind === "User").map(({ name }) => name)).size,
      unlisted: subjects.filter((subject) => isUnlisted(policy, subject)).map(({ name }) => name),
      membersUnknown: subjects
        .filter(({ kind, name }) => kind === "Group" && !isImplicitGroup(name))
        .map(({ name }) => name),
    };
  },
);

export const accessReview = question({
  summary:
    "One row for each person, namespace and role, with what the role allows in plain words. `namespace` takes patterns, and `accounts` adds service accounts. An audit log adds the last use of each row.",
  params: { ...identityParams, namespace: optional },
  refinements: { by: z.optional(oneOf(REVIEW_ORDERS)), accounts: flag, builtIn: flag, unlisted: flag, ...filtering },
  takes: ["auditLog"],
  meanings: {
    by: "What the rows are ordered by.",
    accounts: "Adds service accounts.",
    unlisted: "Keeps the users whom a binding names and no member list does.",
  },
  cost: "slow",
  dependsOn: { ...AUDIT_DEPENDS_ON, lists: AUDIT_LISTS },
  answer(t) {
    const row = t.object({
      ...{
        ...t.scoped,
        role: t.ref,
        through: t.maybeText,
        groups: t.texts,
        direct: t.boolean,
        bindings: t.list(t.ref),
      },
      ...{ allows: t.text, risk: t.optional(t.severity), risks: t.texts, lastUse: t.maybeText },
      ...{ membersUnknown: t.flag, unlisted: t.flag, outsideRbac: t.flag },
    });
    return t.object({
      ...t.page(row),
      by: t.oneOf(REVIEW_ORDERS),
      /** Whether the source has any member list. Without one, nobody is unlisted. */
      hasMembers: t.boolean,
      people: t.number,
      /** The users whom a binding names and no member list does, and the groups whose members are unknown. */
      unlisted: t.texts,
      membersUnknown: t.texts,
      notes: t.texts,
      log: t.optional(t.log),
    });
  },
  handler(
    { policy },
    { by = "person", user, group, namespace, accounts, builtIn, unlisted, q, ...page },
    _comparison,
    { auditLog },
  ) {
    const { entries, unread, ...found } = entriesOf(policy, { by, user, group, namespace, accounts, builtIn });
    const matches = matcher(q);
    const isShown = (entry: ReviewEntry): boolean =>
      (!unlisted || isUnlisted(policy, entry.subject)) &&
      matches(
        [
          qualifiedName(entry.subject),
          entry.namespace ?? "cluster-wide",
          entry.role.name,
          ...entry.held.map(({ subject }) => subject.name),
        ].join(" "),
      );
    const rows = pageOf(unlisted || q !== undefined ? entries.filter(isShown) : entries, page, (entry) =>
      describeEntry(policy, entry),
    );
    return {
      ...rows,
      ...(auditLog && {
        items: withLastUse(policy, rows.items, auditLog),
        log: logSummaryOf(auditLog),
      }),
      ...{ by, hasMembers: hasMemberLists(policy.snapshot), ...found, notes: notesOnMembers(policy) },
      unread: [...unread, ...(auditLog ? gapsOfLog(auditLog) : []), ...(auditLog?.lacksReads ? [GAP_OVER_READS] : [])],
    };
  },
});
