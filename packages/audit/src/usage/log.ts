/** Reduces an audit log to who made which requests. Memory grows with the kinds of request, not with their number. */
import { Exports } from "./cut-off.ts";
import { isRecord, textAt } from "@rolegraph/manifests";
import { count, type Gap, gapOf, getOrCreate, POD_STREAMS, type Request } from "@rolegraph/rbac";
import type { AuditEvent } from "./audit-event.ts";
import { type Authorization, authorizationsOf, groupsOf, impersonationsOf, isAllowed } from "./authorizations.ts";
import { skimmerFor } from "./skim.ts";
import { addWrite, type Writes } from "./writes.ts";

/** Beyond this many, a request counts as being for any name. */
const MAX_NAMES = 8;
/** The same where a name is all that limits the permission, and for what a request was about. */
const MAX_TELLING_NAMES = 500;
const MAX_URLS = 2000;
/** The names that are counted one by one, for one kind of request and in all. */
const MAX_COUNTED_NAMES = { each: 5000, all: 500_000 };
/** Requests whose later stages are still awaited. */
const MAX_OPEN = 50_000;
const MAX_PROBLEMS = 5;

export interface Used {
  /** Without a name. */
  readonly request: Request;
  /** The object names in these requests, if every request had a name and the names are few. */
  names: string[] | undefined;
  /** The signers, roles and bindings that these requests were about, if the log names them all. */
  about: string[] | undefined;
  count: number;
  /** Of a doubtful one: why it may be needed. */
  readonly doubt?: string;
  /** The time of the latest of them. */
  last?: string;
  /** In a detailed log: how many of these requests had each name, with "" for none. The rest had other names. */
  readonly byName?: Map<string, number>;
}

export interface Actor {
  readonly user: string;
  /** As logged. */
  readonly groups: readonly string[];
  readonly used: readonly Used[];
  /** What the log neither shows nor rules out. */
  readonly doubtful: readonly Used[];
  readonly allowed: number;
  readonly denied: number;
}

/** What an audit log covers. */
export interface LogSummary {
  readonly from?: string;
  readonly to?: string;
  readonly requests: number;
  /** Records that are no audit events, and requests that had no room. With any, the answer is partial. */
  readonly skipped: number;
  /** Records of other logs in the same export. */
  readonly ignored?: number;
  /** The signs that an export is not all of the log. With any, the answer is partial. */
  readonly cutOff?: readonly string[];
  /** No request in it is a get, list or watch, as in kube-audit-admin of AKS and Admin Activity of GKE. */
  readonly lacksReads?: boolean;
}

export interface Usage extends LogSummary {
  /** The place and cause of the first few skipped records. */
  readonly problems: readonly string[];
  readonly actors: readonly Actor[];
  /** In a detailed log: who wrote which role or binding, and when. */
  readonly writes: Writes;
}

export function logSummaryOf({ from, to, requests, skipped, ignored, cutOff, lacksReads }: Usage): LogSummary {
  return { from, to, requests, skipped, ignored, cutOff, lacksReads };
}

/** An unread record may be any request. */
export function gapsOfLog({ skipped, cutOff = [], problems: [first] }: Usage): Gap[] {
  const reason = `${count(skipped, "record")} of the log could not be read${first ? ` (${first})` : ""}`;
  return [
    ...(skipped > 0 ? [gapOf("audit-log", reason, { hint: "Export the log again, or take those records out." })] : []),
    ...cutOff.map((cause) => gapOf("audit-log", cause, { hint: "Export all of it, if need be in several files." })),
  ];
}

export const READ_VERBS: readonly string[] = ["get", "list", "watch"];

/** For an answer that would take a read for unused. */
export const GAP_OVER_READS = gapOf(
  "audit-log",
  "The log holds no get, list or watch, so it cannot show that a read is unused",
  {
    hint: "Give a log with reads: kube-audit on AKS, or the Data Access log on GKE.",
  },
);

interface ActorCounts extends Pick<Actor, "user" | "groups"> {
  readonly used: Map<string, Used>;
  readonly doubtful: Map<string, Used>;
  allowed: number;
  denied: number;
  urls: number;
}

function withWord(words: string[] | undefined, word: string | undefined, limit: number): string[] | undefined {
  if (word === undefined || !words) return undefined;
  if (words.includes(word)) return words;
  return words.push(word) > limit ? undefined : words;
}

export class UsageLog {
  readonly exports = new Exports();
  private readonly actors = new Map<string, ActorCounts>();
  /** By audit id: an event that waits for its response, or null for a long request that was counted when it started. */
  private readonly open = new Map<string, AuditEvent | null>();
  private readonly problems = new Set<string>();
  private readonly writes: Writes = new Map();
  private from?: string;
  private to?: string;
  private requests = 0;
  private skipped = 0;
  private ignored = 0;
  private hasReads = false;
  private countedNames = 0;
  private readonly skimmer: ReturnType<typeof skimmerFor>;

  /** A detailed log takes more memory. It counts requests by name, for a replay against `resourceNames`, and keeps the writes. */
  constructor(
    private readonly isDetailed = false,
    /** If given, the actors are complete only for users and groups of these names. */ names?: readonly string[],
  ) {
    this.skimmer = names && skimmerFor(names);
  }

  skim(line: string): boolean {
    // A skimmed line does not tell its verb.
    const event = this.hasReads ? this.skimmer?.(line) : undefined;
    if (event) this.add(event);
    return event !== undefined;
  }

  /** The first stage knows neither the verdict nor the impersonated user, so it counts only if no other follows. */
  add(event: AuditEvent): void {
    if (this.isDetailed) addWrite(this.writes, event);
    const [id, stage] = [textAt(event, "auditID"), textAt(event, "stage")];
    if (id === undefined) return this.count(event);
    const isCounted = this.open.get(id) === null;
    if (stage === "RequestReceived")
      this.open.set(id, event.requestObject ? { ...event, requestObject: undefined } : event);
    else if (stage === "ResponseStarted") this.open.set(id, null);
    else this.open.delete(id);
    if (stage !== "RequestReceived" && !isCounted) this.count(event);
    if (this.open.size <= MAX_OPEN) return;
    for (const [oldest, waiting] of [...this.open].slice(0, MAX_OPEN / 10)) {
      this.open.delete(oldest);
      if (waiting) this.count(waiting);
    }
  }

  ignore(): void {
    this.ignored++;
  }

  skip(problem: string): void {
    this.skipped++;
    if (this.problems.size < MAX_PROBLEMS) this.problems.add(problem);
  }

  finish(): Usage {
    for (const event of this.open.values()) if (event) this.count(event);
    this.open.clear();
    const actors = [...this.actors.values()].map(({ user, groups, used, doubtful, allowed, denied }) => ({
      user,
      groups,
      used: [...used.values()],
      doubtful: [...doubtful.values()],
      allowed,
      denied,
    }));
    const { from, to, requests, skipped, writes } = this;
    const { causes } = this.exports;
    const signs = {
      ignored: this.ignored || undefined,
      cutOff: causes.length > 0 ? causes : undefined,
      lacksReads: !this.hasReads || undefined,
    };
    return { from, to, requests, skipped, ...signs, problems: [...this.problems], actors, writes };
  }

  private count(event: AuditEvent): void {
    this.requests++;
    const time = textAt(event, "requestReceivedTimestamp") ?? textAt(event, "stageTimestamp");
    if (time !== undefined && time < (this.from ?? "~")) this.from = time;
    if (time !== undefined && time > (this.to ?? "")) this.to = time;
    // Opening a shell over WebSocket is a get, which logs of writes have too.
    this.hasReads ||=
      READ_VERBS.includes(textAt(event, "verb") ?? "") &&
      !POD_STREAMS.includes(textAt(event, "objectRef", "subresource") ?? "");
    if (event.user === undefined) return;
    const authorizations = authorizationsOf(event);
    const isImpersonated = isRecord(event.impersonatedUser);
    if (isImpersonated) this.credit(event.user, impersonationsOf(event, authorizations), time);
    this.credit(
      isImpersonated ? event.impersonatedUser : event.user,
      isAllowed(event) ? authorizations : undefined,
      time,
    );
  }

  private countName(byName: Map<string, number>, name: string): void {
    const known = byName.get(name);
    if (known !== undefined || (byName.size <= MAX_COUNTED_NAMES.each && ++this.countedNames <= MAX_COUNTED_NAMES.all))
      byName.set(name, (known ?? 0) + 1);
  }

  /** An event without `authorizations` counts as a refusal. */
  private credit(who: unknown, authorizations: readonly Authorization[] | undefined, time: string | undefined): void {
    const [user, groups] = [textAt(who, "username"), groupsOf(who)];
    if (user === undefined) return;
    const actor = getOrCreate(this.actors, `${user}\n${groups.join("\n")}`, (): ActorCounts => ({
      user,
      groups,
      used: new Map(),
      doubtful: new Map(),
      allowed: 0,
      denied: 0,
      urls: 0,
    }));
    actor[authorizations ? "allowed" : "denied"]++;
    for (const { request, about, doubt } of authorizations ?? []) {
      const { name, ...nameless } = { name: undefined, ...request };
      const key = Object.values(nameless).join("\n");
      if ("path" in request && !actor.used.has(key) && ++actor.urls > MAX_URLS)
        return this.skip(`${user} asked for more than the limit of ${count(MAX_URLS, "URL")}`);
      const used = getOrCreate(doubt ? actor.doubtful : actor.used, key, (): Used => ({
        request: nameless,
        names: [],
        about: [],
        count: 0,
        doubt,
        ...(this.isDetailed && { byName: new Map([["", 0]]) }),
      }));
      used.count++;
      if (time !== undefined && time > (used.last ?? "")) used.last = time;
      if (used.byName) this.countName(used.byName, name ?? "");
      const isTelling =
        request.verb.startsWith("impersonate") || ("subresource" in request && request.subresource === "token");
      used.names = withWord(used.names, name, isTelling ? MAX_TELLING_NAMES : MAX_NAMES);
      used.about = withWord(used.about, about, MAX_TELLING_NAMES);
    }
  }
}
