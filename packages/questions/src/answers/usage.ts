import {
  effectOfObjects,
  gapsOfLog,
  loggedGroups,
  logSummaryOf,
  type SubjectUsage,
  timesUsed,
  type Usage,
  usageOf,
} from "@rolegraph/audit";
import { allowsSomeName, formatResource, groupBy, namespaceOf, splitResource, unique } from "@rolegraph/rbac";
import type { State } from "@rolegraph/sources";
import * as z from "zod/mini";
import { pageOf } from "../page.ts";
import { identityParams, optional, paging } from "../params/common.ts";
import { question } from "../question.ts";
import { runQuestion } from "../run-question.ts";
import { access } from "./access.ts";
import { subjectBindings } from "./subject-bindings.ts";
import { subject } from "./subject.ts";

export interface UsageUser {
  readonly user: string;
  readonly requests: number;
  readonly denied: number;
}

/** A row of a subject's matrix, with its verbs sorted by their use. It has either `group` and `resource`, or `url`. */
export interface UsageRow {
  readonly group?: string;
  readonly resource?: string;
  readonly url?: string;
  readonly name: string;
  readonly namespace?: string;
  readonly used: readonly string[];
  /** Not in the log, since using them leaves no event. */
  readonly kept: readonly string[];
  readonly unused: readonly string[];
}

interface Who {
  readonly user?: string;
  readonly group?: string[];
}

const namesNobody = ({ user, group = [] }: Who): boolean => user === undefined && group.length === 0;

function usersOf({ actors }: Usage): UsageUser[] {
  return [...groupBy(actors, ({ user }) => user)]
    .map(([user, same]) => ({
      user,
      requests: same.reduce((sum, each) => sum + each.allowed, 0),
      denied: same.reduce((sum, each) => sum + each.denied, 0),
    }))
    .sort((a, b) => b.requests - a.requests);
}

/** The subject's matrix in the namespace `only` or else cluster-wide and in each namespace where it is bound. */
function rowsOf(state: State, who: Who, { used, kept }: SubjectUsage, only: string | undefined): UsageRow[] {
  const bound = runQuestion(subject, state, who).scopes.flatMap(({ namespaces }) => namespaces);
  const byNamespace = groupBy(used, ({ request }) => namespaceOf(request));
  return (only === undefined ? [undefined, ...bound] : [only]).flatMap((namespace) => {
    const here =
      namespace === undefined ? used : [...(byNamespace.get(namespace) ?? []), ...(byNamespace.get(undefined) ?? [])];
    const keptHere = kept
      .filter((each) => namespace === undefined || (each.namespace ?? namespace) === namespace)
      .flatMap(({ rules }) => rules);
    const local = only === undefined && namespace !== undefined;
    return runQuestion(access, state, { ...who, namespace, local, grants: false }).items.map(
      ({ group = "", resource = "", url, verbs }) => {
        const target = url === undefined ? { group, resource } : { url };
        const names = unique(verbs.map(({ verb }) => verb));
        const isUsed = (verb: string): boolean => timesUsed(here, target, verb, namespace) > 0;
        const isKept = (verb: string): boolean =>
          keptHere.some((rule) =>
            allowsSomeName(rule, url === undefined ? { verb, group, ...splitResource(resource) } : { verb, path: url }),
          );
        const others = names.filter((verb) => !isUsed(verb));
        return {
          ...target,
          name: url ?? formatResource(group, resource),
          namespace,
          used: names.filter(isUsed),
          kept: others.filter(isKept),
          unused: others.filter((verb) => !isKept(verb)),
        };
      },
    );
  });
}

export const usage = question({
  summary:
    "Which of a subject's permissions an audit log shows used, and in `yaml` roles that allow just those. Without a subject, `items` are the users in the log.",
  params: { ...identityParams, namespace: optional },
  refinements: paging,
  needs: ["auditLog"],
  isStateless: namesNobody,
  meanings: { namespace: "One namespace. Without it, the cluster and every namespace where the subject is bound." },
  cost: "slow",
  // The log adds to the subject's groups, so the questions that the handler asks tell what the answer rests on.
  dependsOn: { lists: [], focus: () => ({ keys: [] }) },
  answer(t) {
    const user: z.ZodMiniType<UsageUser> = t.object({ user: t.text, requests: t.number, denied: t.number });
    const row: z.ZodMiniType<UsageRow> = t.object({
      ...{ group: t.maybeText, resource: t.maybeText, url: t.maybeText, name: t.text, namespace: t.maybeText },
      ...{ used: t.texts, kept: t.texts, unused: t.texts },
    });
    return t.object({
      ...{ from: t.maybeText, to: t.maybeText, log: t.log },
      /** These are about the subject, and absent without one. `groups` are the given and the logged ones. */
      ...{ requests: t.optional(t.number), denied: t.optional(t.number) },
      ...{ groups: t.maybeTexts, loggedGroups: t.maybeTexts, yaml: t.maybeText },
      /** Who gains by applying `yaml`, before any binding is removed. */
      effect: t.optional(t.effect),
      kept: t.optional(t.list(t.object({ namespace: t.maybeText, rules: t.rules, reason: t.text }))),
      ...t.page(z.union([row, user])),
    });
  },
  handler(state, { user, group, namespace, ...page }, _comparison, { auditLog }) {
    const ofLog = { from: auditLog.from, to: auditLog.to, log: logSummaryOf(auditLog), unread: gapsOfLog(auditLog) };
    if (namesNobody({ user, group })) return { ...ofLog, ...pageOf(usersOf(auditLog), page) };
    const own = usageOf(state.policy, auditLog, { user, group });
    const { requests, denied, groups, kept, yaml } = own;
    const who = { user, group: [...groups] };
    const { unread } =
      namespace === undefined
        ? runQuestion(subjectBindings, state, { ...who, limit: 0 })
        : runQuestion(access, state, { ...who, namespace, limit: 0 });
    return {
      ...{
        ...ofLog,
        unread: [...ofLog.unread, ...unread],
        requests,
        denied,
        groups,
        loggedGroups: loggedGroups(auditLog, user),
        kept,
        yaml,
        effect: yaml === undefined ? undefined : effectOfObjects(state.policy, own.objects),
      },
      ...pageOf(rowsOf(state, who, own, namespace), page),
    };
  },
});
