/** Reduces an audit log to who made which requests. Memory grows with the kinds of request, not with their number. */
import { dig } from "@rolegraph/manifests";
import { getOrCreate, subjectOfUser, type Request, type ResourceRequest } from "@rolegraph/rbac";

/** Beyond this many, a request counts as being for any name. */
const MAX_NAMES = 8;
const MAX_URLS = 2000;
/** Requests whose later stages are still awaited. */
const MAX_OPEN = 50_000;

export interface Used {
  /** Without a name. */
  readonly request: Request;
  /** The object names in these requests, if every request had a name and the names are few. */
  names: string[] | undefined;
  count: number;
}

export interface Actor {
  readonly user: string;
  readonly groups: readonly string[];
  readonly used: readonly Used[];
  readonly denied: number;
}

export interface Usage {
  readonly from?: string;
  readonly to?: string;
  readonly requests: number;
  /** Lines that are no audit events, and requests that had no room. With any, the answer is partial. */
  readonly skipped: number;
  readonly actors: readonly Actor[];
}

function text(value: unknown, ...keys: readonly string[]): string | undefined {
  const found = dig(value, ...keys);
  return typeof found === "string" && found !== "" ? found : undefined;
}

function groupsOf(user: unknown): string[] {
  const groups = dig(user, "groups");
  return Array.isArray(groups) ? groups.filter((group) => typeof group === "string") : [];
}

/** The checks that the API server made for the event's request. */
function requestsIn(event: unknown, verb: string): Request[] {
  const object = dig(event, "objectRef");
  const resource = text(object, "resource");
  if (resource === undefined) return [{ verb, path: text(event, "requestURI")?.split("?")[0] ?? "/" }];
  const [group = "", subresource] = [text(object, "apiGroup"), text(object, "subresource")];
  // The log fills in a new object's name from the body, which authorization never saw.
  const name = verb === "create" && subresource === undefined ? undefined : text(object, "name");
  const namespace = group === "" && resource === "namespaces" ? undefined : text(object, "namespace");
  const request = { verb, group, resource, subresource, name, namespace };
  const created = (verb === "patch" || verb === "update") && dig(event, "responseStatus", "code") === 201;
  return created ? [request, { ...request, verb: "create", name: undefined }] : [request];
}

function impersonationsOf(target: unknown): ResourceRequest[] {
  const { kind, name, namespace } = subjectOfUser(text(target, "username") ?? "");
  const implicit = (group: string): boolean =>
    group === "system:authenticated" || (kind === "ServiceAccount" && group.startsWith("system:serviceaccounts"));
  return [
    { verb: "impersonate", group: "", resource: kind === "User" ? "users" : "serviceaccounts", name, namespace },
    ...groupsOf(target)
      .filter((group) => !implicit(group))
      .map((group) => ({ verb: "impersonate", group: "", resource: "groups", name: group })),
  ];
}

export class UsageLog {
  private readonly actors = new Map<
    string,
    { user: string; groups: string[]; used: Map<string, Used>; denied: number; urls: number }
  >();
  /** By audit id: an event that waits for its response, or null for a long request that was counted when it started. */
  private readonly open = new Map<string, unknown>();
  private from?: string;
  private to?: string;
  private requests = 0;
  private skipped = 0;

  addLine(line: string): void {
    if (!/\S/.test(line)) return;
    try {
      const value: unknown = JSON.parse(line);
      const items = dig(value, "items");
      for (const event of Array.isArray(items) ? items : [value]) this.addEvent(event);
    } catch {
      this.skip();
    }
  }

  skip(): void {
    this.skipped++;
  }

  finish(): Usage {
    for (const event of this.open.values()) if (event) this.count(event);
    this.open.clear();
    const actors = [...this.actors.values()].map(({ user, groups, used, denied }) => ({
      user,
      groups,
      used: [...used.values()],
      denied,
    }));
    return { from: this.from, to: this.to, requests: this.requests, skipped: this.skipped, actors };
  }

  /** The first stage knows neither the verdict nor the impersonated user, so it counts only if no other follows. */
  private addEvent(event: unknown): void {
    if (text(event, "verb") === undefined || dig(event, "user") === undefined) return this.skip();
    const [id, stage] = [text(event, "auditID"), text(event, "stage")];
    if (id === undefined) return this.count(event);
    const isCounted = this.open.get(id) === null;
    if (stage === "RequestReceived") this.open.set(id, { ...(event as object), requestObject: undefined });
    else if (stage === "ResponseStarted") this.open.set(id, null);
    else this.open.delete(id);
    if (stage !== "RequestReceived" && !isCounted) this.count(event);
    if (this.open.size <= MAX_OPEN) return;
    for (const [oldest, waiting] of [...this.open].slice(0, MAX_OPEN / 10)) {
      this.open.delete(oldest);
      if (waiting) this.count(waiting);
    }
  }

  private count(event: unknown): void {
    this.requests++;
    const time = text(event, "requestReceivedTimestamp") ?? text(event, "stageTimestamp");
    if (time !== undefined && time < (this.from ?? "~")) this.from = time;
    if (time !== undefined && time > (this.to ?? "")) this.to = time;
    const [real, impersonated] = [dig(event, "user"), dig(event, "impersonatedUser")];
    if (impersonated) this.credit(real, impersonationsOf(impersonated));
    const [decision, code] = [
      text(event, "annotations", "authorization.k8s.io/decision"),
      dig(event, "responseStatus", "code"),
    ];
    const allowed = decision === undefined ? code !== 401 && code !== 403 : decision === "allow";
    this.credit(impersonated ?? real, allowed ? requestsIn(event, text(event, "verb") ?? "") : undefined);
  }

  /** An event without `requests` counts as a refusal. */
  private credit(who: unknown, requests: readonly Request[] | undefined): void {
    const [user, groups] = [text(who, "username"), groupsOf(who)];
    if (user === undefined) return;
    const actor = getOrCreate(this.actors, `${user}\n${groups.join("\n")}`, () => ({
      user,
      groups,
      used: new Map<string, Used>(),
      denied: 0,
      urls: 0,
    }));
    if (!requests) actor.denied++;
    for (const request of requests ?? []) {
      const { name, ...nameless } = { name: undefined, ...request };
      const key = Object.values(nameless).join("\n");
      if ("path" in request && !actor.used.has(key) && ++actor.urls > MAX_URLS) return this.skip();
      const used = getOrCreate(actor.used, key, (): Used => ({ request: nameless, names: [], count: 0 }));
      used.count++;
      if (name === undefined || (used.names?.length === MAX_NAMES && !used.names.includes(name)))
        used.names = undefined;
      else if (!used.names?.includes(name)) used.names?.push(name);
    }
  }
}
