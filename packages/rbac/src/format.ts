/** Kubernetes' things in words, the same in the terminal and the browser. */
import type { RuleStatus } from "./aggregation.ts";
import { groupBy, unique } from "./collections.ts";
import { hidingGaps, listOfGap } from "./gaps.ts";
import type { Route } from "./grant.ts";
import type { Authorizer, Gap, GapType, ObjectRef, PolicyRule, SourceLocation } from "./model.ts";
import { isUrlRequest, joinResource, type Request } from "./rule.ts";

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ",")} ${amount === 1 ? noun : plural}`;
}

/** `a, b and c`, or `a, b and 5 more` beyond the limit. */
export function joinWords(words: readonly string[], limit = Infinity, conjunction = "and"): string {
  const shown = words.length > limit + 1 ? [...words.slice(0, limit), `${words.length - limit} more`] : words;
  return shown.length < 2 ? shown.join() : `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1) ?? ""}`;
}

export function joinNames(objects: readonly { readonly name: string }[], limit: number): string {
  return joinWords(
    objects.map(({ name }) => name),
    limit,
  );
}

export function quoted(words: readonly string[]): string[] {
  return words.map((word) => `"${word}"`);
}

export function qualifiedName({ name, namespace }: Omit<ObjectRef, "kind">): string {
  return namespace === undefined ? name : `${namespace}/${name}`;
}

export function formatRef(ref: ObjectRef): string {
  // The name of what stands for another authorizer says what it is.
  return ref.authorizer ? ref.name : `${ref.kind} ${qualifiedName(ref)}`;
}

export function formatSource({ file, line }: SourceLocation): string {
  return `${file}:${line}`;
}

/** For a proof: the place, and what deploys the object from there. */
export function formatPlace(source: SourceLocation): string {
  const { via } = source;
  return formatSource(source) + (via ? ` via ${via.name}${via.source ? ` (${formatSource(via.source)})` : ""}` : "");
}

export function formatGroup(group: string): string {
  return group === "" ? "core" : group;
}

/** For a sentence: `the core API group`, `the API group "apps" or "batch"`. */
export function describeGroups(groups: readonly string[]): string {
  if (groups.length === 1 && groups[0] === "") return 'the core API group ("")';
  return `the API group ${joinWords(quoted(groups), 3, "or")}`;
}

/** In kubectl's notation: `deployments.apps/scale`. */
export function formatResource(group: string, resource: string): string {
  if (group === "") return resource;
  const slash = resource.indexOf("/");
  return slash < 0 ? `${resource}.${group}` : `${resource.slice(0, slash)}.${group}${resource.slice(slash)}`;
}

/** With `limit`, each longer list is cut short. */
export function describeRule(rule: PolicyRule, limit: number): string {
  const { verbs, apiGroups = [], resources = [], resourceNames, nonResourceURLs } = rule;
  const list = (words: readonly string[], noun: string): string =>
    words.includes("*") ? `every ${noun}` : words.length > limit + 1 ? joinWords(words, limit) : words.join(", ");
  if (nonResourceURLs?.length) return `${list(verbs, "verb")} on ${list(nonResourceURLs, "URL")}`;
  const onlyCore = apiGroups.length === 1 && apiGroups[0] === "" && !resources.includes("*");
  const groups = onlyCore ? "" : ` (${list(apiGroups.map(formatGroup), "group")})`;
  const names = resourceNames?.length ? ` named ${quoted(resourceNames).join(", ")}` : "";
  return `${list(verbs, "verb")} on ${list(resources, "resource")}${groups}${names}`;
}

export const formatRule = (rule: PolicyRule): string => describeRule(rule, Infinity);

export function formatRequest(request: Request): string {
  if (isUrlRequest(request)) return `${request.verb} ${request.path}`;
  const name = request.name ? ` "${request.name}"` : "";
  const scope = request.namespace ? `in namespace ${request.namespace}` : "cluster-wide";
  return `${request.verb} ${formatResource(request.group, joinResource(request))}${name} ${scope}`;
}

const GAP_CHANGE_WORDS = { new: " (new)", changed: " (changed)", gone: " (removed)", referred: "" };

export function formatGap(gap: Gap): string {
  const { type, resource, group, readIn, reason } = gap;
  const change = gap.change ? GAP_CHANGE_WORDS[gap.change] : "";
  if (gap.source) return `${formatSource(gap.source)}: ${reason}${change}`;
  if (type === "unreadable" || type === "slice") return `part of the input could not be read: ${reason}${change}`;
  if (type === "discovery") return `The API group ${formatGroup(group)} could not be discovered: ${reason}`;
  if (type !== "list") return reason + change;
  return `${resource} ${readIn?.length ? `were read only in ${joinWords(readIn, 5)}` : "could not be read"}: ${reason}`;
}

function nameOfGap(gap: Gap): string {
  const names: Partial<Record<GapType, string>> = {
    members: "who is in which group",
    "access-policy": "what is allowed outside RBAC",
    "audit-log": "part of the audit log",
    operator: "what operators do for others",
    "undefined-role": "the roles that are bound and not defined",
    "unknown-groups": "who is in which group",
    "unplaced-binding": "where the bindings without a namespace are applied",
    namespace: "the namespace that was asked about",
    discovery: `the API group ${formatGroup(gap.group)}`,
  };
  return listOfGap(gap) ?? names[gap.type] ?? "part of the input";
}

/** How the reason of a gap starts, if the cause is a viewer's own rights. */
export const NOT_PERMITTED = "you may not";

/** One sentence for all that an answer could not see. */
export function formatUnread(unread: readonly Gap[]): string {
  const byPlace = groupBy(unread, ({ readIn = [] }) => (readIn.length > 0 ? ` outside ${joinWords(readIn, 3)}` : ""));
  const parts = [...byPlace].map(([place, gaps]) => joinWords(unique(gaps.map(nameOfGap)), 8) + place);
  return `${unread.every(({ reason }) => reason.startsWith(NOT_PERMITTED)) ? "You may not" : "Rolegraph could not"} read ${parts.join(", nor ")}.`;
}

/** The warning that goes with every export of a partial answer. */
export function partialWarning({ partial, unread }: { partial: boolean; unread: readonly Gap[] }): string | undefined {
  if (!partial) return undefined;
  return `Partial: ${unread.length > 0 ? formatUnread(unread) : "objects that the API server would refuse were left out."}`;
}

/** A count that claims no more than was read. */
export function countRead(amount: number, noun: string, unread: readonly Gap[]): string {
  if (hidingGaps(unread).length === 0) return count(amount, noun);
  return amount === 0 ? `no known ${noun}` : `at least ${count(amount, noun)}`;
}

/** "3 more subjects", for a sentence that goes on with "can get there". */
export function moreSubjectsRead(amount: number, unread: readonly Gap[]): string {
  return amount === 0 && hidingGaps(unread).length > 0
    ? "perhaps more subjects"
    : countRead(amount, "more subject", unread);
}

/** `claim` if nothing that bears on it is unread. Otherwise, that no such thing is among what was read. */
export function noneRead(claim: string, noun: string, unread: readonly Gap[]): string {
  const hiding = hidingGaps(unread);
  return hiding.length === 0 ? claim : `No ${noun} among what could be read. ${formatUnread(hiding)}`;
}

export function capitalized(text: string): string {
  return text.replace(/^./, (first) => first.toUpperCase());
}

export function uncapitalized(text: string): string {
  return text.replace(/^./, (first) => first.toLowerCase());
}

/** What a reader should know about a rule that is not simply written in a plain role. */
export const RULE_STATUS_NOTES: Readonly<Record<RuleStatus, string | undefined>> = {
  written: undefined,
  kept: "the aggregated role's own rule, kept only until a feeder gives it a rule",
  stored: "stored in the cluster; no present feeder explains it",
  uncertain: "own rule of a role in a cycle; whether it survives depends on the controller's timing",
};

/** What each authorizer calls the thing that gives a role to someone. */
export const GRANT_NOUNS: Readonly<Record<Authorizer, string>> = {
  eks: "access entry",
  gke: "IAM policy",
  aks: "role assignment",
  openshift: "SCC's own list",
};

/** `RoleBinding shop/lead → ClusterRole admin ← edit ← widgets-edit` */
export function formatRoute({ binding, role, chains: [shortest = []] }: Route): string {
  const { authorizer, namespace, pattern = namespace } = binding;
  if (authorizer) return `${GRANT_NOUNS[authorizer]} → ${role.name}${pattern === undefined ? "" : ` in ${pattern}`}`;
  return [`${formatRef(binding)} → ${formatRef(role)}`, ...shortest].join(" ← ");
}

const INVISIBLE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** An invisible character is written as its bytes, since a terminal or a clipboard would change it. */
function quoteWord(word: string): string {
  if (/^[\w./:=@,+-]+$/.test(word)) return word;
  if (word.search(INVISIBLE) < 0) return `'${word.replaceAll("'", `'\\''`)}'`;
  const inOctal = (char: string): string =>
    Array.from(new TextEncoder().encode(char), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  return `$'${word.replace(/['\\]/g, "\\$&").replace(INVISIBLE, inOctal)}'`;
}

/** A command line for a POSIX shell, in which each word stays one word. */
export function formatCommand(...words: readonly string[]): string {
  return words.map(quoteWord).join(" ");
}
