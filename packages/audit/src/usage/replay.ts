/** Replays logged requests against a change, to find those that worked and would be refused. */
import { DOUBTS } from "./authorizations.ts";
import {
  allowsSomeName,
  bindingsFor,
  compareText,
  count,
  decide,
  diffPolicies,
  formatRequest,
  formatRoute,
  type Gap,
  gapOf,
  type Identity,
  isUrlRequest,
  matchesAmong,
  namespaceOf,
  type Policy,
  realRequest,
  type Request,
  type ResourceRequest,
  roleBindingScope,
  type Route,
  signedIn,
  signedInTo,
  verdictOf,
} from "@rolegraph/rbac";
import { hiddenLosses } from "./hidden-losses.ts";
import { type Actor, GAP_OVER_READS, gapsOfLog, READ_VERBS, type Usage, type Used } from "./log.ts";

const NAMES_SHOWN = 5;
/** Stands for the names that were not counted. No object can be called this. */
const ANOTHER_NAME = "%";

export interface Break {
  readonly user: string;
  readonly groups: readonly string[];
  /** Without a name if it stands for several, of which `names` has the first. */
  readonly request: Request;
  readonly names?: readonly string[];
  readonly count: number;
  /** What allowed the request before. */
  readonly through: readonly Route[];
}

export interface Replay {
  /** The most frequent first. */
  readonly breaks: readonly Break[];
  /** How many logged requests the state before allows, and how many it does not, which were therefore not judged. */
  readonly replayed: number;
  readonly unexplained: number;
  /** Why there may be more breaks than these. */
  readonly unread: readonly Gap[];
  /** The reason of each of `unread`. */
  readonly doubts: readonly string[];
}

function identityOfActor(policy: Policy, { user, groups }: Actor): Identity {
  return groups.length > 0 ? signedIn(user, groups) : signedInTo(policy, user);
}

/** Whether a rule names an object whose requests may be among those that were not counted by name. */
function hasUncountedName(policy: Policy, identity: Identity, { request, byName }: Used): boolean {
  const matches = matchesAmong(policy, bindingsFor(policy, identity, namespaceOf(request)), request, allowsSomeName);
  return matches.some(({ rules }) => rules.some(({ rule }) => rule.resourceNames?.some((name) => !byName?.has(name))));
}

function takesReads(before: Policy, after: Policy): boolean {
  return diffPolicies(before, after).subjects.some(({ lost }) =>
    lost.rules.some(({ verbs }) => verbs.some((verb) => verb === "*" || READ_VERBS.includes(verb))),
  );
}

/** `usage` must come from a detailed log. */
export function replay(before: Policy, after: Policy, usage: Usage): Replay {
  const breaks = new Map<string, Break>();
  const doubts = new Set<string>();
  const mayLose = hiddenLosses(before, after);
  const atRisk: { text: string; times: number }[] = [];
  let [replayed, unexplained] = [0, 0];
  for (const actor of usage.actors) {
    const [was, is] = [identityOfActor(before, actor), identityOfActor(after, actor)];
    for (const { request, names, doubt } of actor.doubtful) {
      const asked = isUrlRequest(request) ? request : { ...request, name: names?.[0] };
      if (doubt !== DOUBTS.groups && verdictOf(before, was, asked) === "yes" && verdictOf(after, is, asked) !== "yes")
        doubts.add(`${actor.user} may no longer ${formatRequest(asked)}, and may need to. ${doubt ?? ""}`);
    }
    for (const used of actor.used) {
      const named = (name: string): Request =>
        isUrlRequest(used.request) ? used.request : withName(before, used.request, name);
      const counts = [...(used.byName ?? [])];
      const others = counts.reduce((rest, [, times]) => rest - times, used.count);
      if (others > 0 && (hasUncountedName(before, was, used) || hasUncountedName(after, is, used)))
        doubts.add(
          `${actor.user} asked to ${formatRequest(used.request)} under more names than are counted, and a rule is limited to names.`,
        );
      const isBroken = (request: Request): boolean =>
        verdictOf(before, was, request) === "yes" && verdictOf(after, is, request) !== "yes";
      const broken = [...counts, [ANOTHER_NAME, others] as const].filter(([name, times]) => {
        if (verdictOf(before, was, named(name)) === "yes") replayed += times;
        else {
          unexplained += times;
          if (times > 0 && mayLose(is, named(name), actor.groups.length > 0))
            atRisk.push({ text: `${actor.user} asked to ${formatRequest(used.request)}`, times });
        }
        return times > 0 && isBroken(named(name));
      });
      // Names that all fail for one reason make one entry.
      const isOne =
        (broken.length > 1 || broken[0]?.[0] === ANOTHER_NAME) &&
        isBroken(used.request) &&
        counts.every(([name]) => isBroken(named(name)));
      for (const part of isOne ? [broken] : broken.map((each) => [each])) {
        const names = part.map(([name]) => name).filter((name) => name !== "" && name !== ANOTHER_NAME);
        const request = isOne ? used.request : named(names[0] ?? "");
        const key = JSON.stringify([actor.user, request]);
        const earlier = breaks.get(key);
        const routes = decide(before, was, request).grants.map(({ binding, role, chains }) => ({
          binding,
          role,
          chains,
        }));
        breaks.set(key, {
          user: actor.user,
          groups: was.groups,
          request,
          names: isOne ? names.slice(0, NAMES_SHOWN) : undefined,
          through: [...new Map(routes.map((route) => [formatRoute(route), route])).values()],
          ...earlier,
          count: part.reduce((sum, [, times]) => sum + times, earlier?.count ?? 0),
        });
      }
    }
  }
  const unjudged = atRisk.reduce((sum, { times }) => sum + times, 0);
  const unread = [
    ...gapsOfLog(usage),
    ...(usage.lacksReads && takesReads(before, after) ? [GAP_OVER_READS] : []),
    ...[...doubts].map((reason) => gapOf("audit-log", reason)),
    ...atRisk.slice(0, 1).map(({ text }) =>
      gapOf(
        "audit-log",
        `${count(unjudged, "logged request")} could not be judged, and the change takes away something that may have allowed ${unjudged === 1 ? "it" : "them"}: ${text}`,
        {
          hint: "Replay against the cluster that wrote the log, or add the roles and bindings that are missing here.",
        },
      ),
    ),
  ];
  return {
    breaks: [...breaks.values()].sort((a, b) => b.count - a.count || compareText(a.user, b.user)),
    replayed,
    unexplained,
    unread,
    doubts: unread.map(({ reason }) => reason),
  };
}

/** The log's namespace is the one that was authorized, except for a Namespace itself, whose name tells. */
function withName({ catalog }: Policy, request: ResourceRequest, name: string): ResourceRequest {
  const named = { ...request, name: name || undefined };
  return roleBindingScope(catalog, request) === "own-namespace" ? realRequest(catalog, named) : named;
}
