import { type SharedLink } from "../link-thread.ts";
import { setTimeout as sleep } from "node:timers/promises";
import { reviewAccess } from "@rolegraph/cluster";
import { answerCall, costOf, QUESTIONS } from "@rolegraph/questions";
import { getOrCreate, type Identity, isPartOf, memoize, type Request, unique, UserError } from "@rolegraph/rbac";
import {
  completesAccess,
  type ContextInfo,
  type ContextStatus,
  linkReaderOf,
  type PastRestriction,
  pastRestrictionOf,
  type Restriction,
  type State,
  type StateOrComparison,
  unwrap,
  viewOf,
  withViewer,
} from "@rolegraph/sources";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { type Access, type ContextView, isSlow, requireRevision, type StatusListener, withStatus } from "../access.ts";
import { Contexts } from "../contexts.ts";
import { clientOf, FullAccess } from "../full-access.ts";
import { type OpenContext, revisionOf } from "../provider.ts";
import { LIFETIMES_MS } from "./access-review-cache.ts";
import type { ReviewedRights } from "./rights.ts";
import { SharedView } from "./shared-view.ts";
import { Viewers } from "./viewers.ts";

/** The cause of a failure names the API server, the server's account and namespaces. It is in the log. */
const UNREACHABLE = {
  detail: "This cluster cannot be read at the moment.",
  hint: "If that lasts, tell whoever runs this Rolegraph.",
};
/** Rights that take longer to confirm count as lost, so that one slow cluster cannot delay a revocation in another. */
const CONFIRM_MS = 1500;
const MAY_REVIEW: Request = { verb: "create", group: "authorization.k8s.io", resource: "subjectaccessreviews" };

/** The last viewers of a view, each with the State that names them. */
const namedViewsOf = memoize((_: State) => new LRUCache<string, State>({ max: 64 }));

function namedView(view: State, viewer: Identity): State {
  return getOrCreate(namedViewsOf(view), JSON.stringify(viewer), () => withViewer(view, viewer));
}

/** What one viewer's own RBAC lets them read. One who may read everything gets the server's own State. */
export class ViewerAccess implements Access {
  private readonly contexts: Contexts;
  private readonly full: FullAccess;

  constructor(
    private readonly viewers: Viewers,
    readonly viewer: Identity,
    /** Gets a receipt for the rights under which a context is shown. Any replica `confirms` it until they change. */
    private readonly onReceipt: (receipt: string) => void,
  ) {
    this.contexts = viewers.contexts;
    this.full = new FullAccess(this.contexts);
  }

  list(): ContextInfo[] {
    // A context's namespace is that of the server's account.
    return this.contexts.list().map((info) => ({ ...info, namespace: "default" }));
  }

  async use(name: string): Promise<ContextView> {
    const { open, restriction } = await this.opened(name);
    const view = restriction.length === 0 ? await this.full.use(name) : this.restricted(name, open, restriction);
    return { ...view, me: () => Promise.resolve(this.viewer) };
  }

  async peek(name: string): Promise<StateOrComparison> {
    const { whole, restriction } = await this.peeked(name);
    if (restriction.length === 0) return whole;
    const view = viewOf(whole, this.viewer, restriction);
    return completesAccess(whole, restriction) ? withViewer(view, this.viewer) : view;
  }

  /** An idle stream costs no reviews: the rights are confirmed only when there is something to send under the last ones. */
  async watch(name: string, listener: StatusListener): Promise<() => void> {
    let view = await this.use(name);
    let [sent, isStopped] = ["", false];
    let followUp: NodeJS.Timeout | undefined;
    const inTurn = pLimit(1);
    const send = (): void => {
      const status = view.status();
      if (!isStopped && JSON.stringify(status) !== sent) listener.send(status);
      sent = JSON.stringify(status);
    };
    const confirm = (): void => {
      if (inTurn.pendingCount > 0) return;
      inTurn(async () => {
        view = await this.use(name);
        send();
      }).catch(() => listener.end());
    };
    const changed = (): void => {
      if (JSON.stringify(view.status()) === sent) return;
      confirm();
      clearTimeout(followUp);
      followUp = setTimeout(confirm, LIFETIMES_MS.failed + LIFETIMES_MS.unsettled / 2);
    };
    send();
    const stop = this.contexts.watch(name, { changed, end: () => listener.end() });
    return () => {
      isStopped = true;
      clearTimeout(followUp);
      stop();
    };
  }

  async restrictionOfPast(name: string): Promise<PastRestriction | undefined> {
    if (await this.mayReadAllOf(name)) return undefined;
    const { open, restriction } = await this.opened(name);
    return pastRestrictionOf(
      this.viewers.viewOf(this.viewer, open, restriction).latest(),
      unwrap(open.state()).state,
      restriction,
    );
  }

  async mayReadAllOf(name: string): Promise<boolean> {
    const rights = await this.viewers.rightsOf(this.viewer, name).review();
    const mayReadAllOf = rights.restriction.length === 0;
    if (mayReadAllOf) this.granted(name, rights);
    return mayReadAllOf;
  }

  confirms(receipts: readonly string[]): Promise<boolean> {
    const [contexts, opened] = [this.contexts.list(), new Map(this.contexts.opened())];
    const isCurrent = async (receipt: string): Promise<boolean> => {
      const [index, digest] = receipt.split(".");
      const name = contexts[Number(index)]?.name;
      if (name === undefined) return false;
      const [rights, open] = [this.viewers.rightsOf(this.viewer, name), opened.get(name)];
      return (await (open ? rights.review(unwrap(open.state()).state.policy) : rights.reviewAgain())).digest === digest;
    };
    return Promise.race([
      Promise.all(unique(receipts).map(isCurrent)).then((all) => all.every(Boolean)),
      sleep(CONFIRM_MS, false, { ref: false }),
    ]);
  }

  /** Nothing tells which cluster pasted manifests describe, so a link that names no context must pass in all. */
  async mayOpen(shared: () => Promise<SharedLink>): Promise<boolean> {
    const link = await shared();
    const { name } = link;
    const names = this.contexts.list().map((info) => info.name);
    for (const context of name !== undefined && names.includes(name) ? [name] : names) {
      if (await this.mayReadAllOf(context)) continue;
      const { whole, restriction } = await this.peeked(context);
      const reader = linkReaderOf(restriction, viewOf(whole, this.viewer, restriction).file.snapshot);
      if (!(await link.isReadableBy(reader))) return false;
    }
    return true;
  }

  private granted(name: string, { restriction, digest }: ReviewedRights): Restriction {
    if (digest !== undefined)
      this.onReceipt(`${this.contexts.list().findIndex((info) => info.name === name)}.${digest}`);
    return restriction;
  }

  private async opened(name: string): Promise<{ open: OpenContext; restriction: Restriction }> {
    const rights = this.viewers.rightsOf(this.viewer, name);
    const open = await this.discreetly(name, this.contexts.use(name));
    return { open, restriction: this.granted(name, await rights.review(unwrap(open.state()).state.policy)) };
  }

  private async peeked(name: string): Promise<{ whole: State; restriction: Restriction }> {
    const rights = this.viewers.rightsOf(this.viewer, name);
    const { state: whole } = unwrap(await this.discreetly(name, this.contexts.peek(name)));
    return { whole, restriction: this.granted(name, await rights.review(whole.policy)) };
  }

  private discreetly<Value>(name: string, reading: Promise<Value>): Promise<Value> {
    return reading.catch(async (error: unknown) => {
      throw (await this.mayReadAllOf(name))
        ? error
        : new UserError(UNREACHABLE.detail, UNREACHABLE.hint, "cluster-failed");
    });
  }

  private restricted(name: string, open: OpenContext, restriction: Restriction): Omit<ContextView, "me"> {
    const { contexts, viewers, viewer } = this;
    // Looked up each time: the viewer's first binding of their own moves them to another view.
    const shared = (): SharedView => viewers.viewOf(viewer, open, restriction);
    const isComplete = (): boolean => completesAccess(unwrap(open.state()).state, restriction);
    const own = (view: State): State => (isComplete() ? namedView(view, viewer) : view);
    const statusAt = (view: StateOrComparison): ContextStatus => {
      const { stale, polled } = open.health();
      return { revision: revisionOf(view), stale: stale && { since: stale.since, ...UNREACHABLE }, polled };
    };
    return {
      state: () => own(shared().latest()),
      status() {
        const { latest } = shared();
        return { ...statusAt(latest()), progress: contexts.progressOf(name, latest) };
      },
      async answer(call, options) {
        const view = shared();
        const now = view.latest();
        const status = requireRevision(statusAt(now), options);
        if (!isSlow(call)) return JSON.stringify({ ...answerCall(own(now), call), ...status });
        // An audit is partial whoever asks, so the viewers of a view share it.
        const job = costOf(QUESTIONS[call.name], call.params) === "quick" && isComplete() ? { ...call, viewer } : call;
        const { json, state } = await view.audit((lane) => contexts.auditor(name, lane), job, options);
        return withStatus(json, requireRevision(statusAt(state), options));
      },
      async review(identity, request) {
        if (!isPartOf(identity, viewer) && !(await viewers.rightsOf(viewer, name).allows(MAY_REVIEW)))
          throw new UserError(
            "You may ask the API server only about yourself.",
            "Asking about others takes the right to create subjectaccessreviews.",
            "forbidden",
          );
        const review = await reviewAccess(clientOf(open), identity, request).catch(() => {
          throw new UserError("The API server could not be asked.", UNREACHABLE.hint, "cluster-failed");
        });
        // The reason names the binding and the role.
        return { ...review, reason: review.reason.startsWith("RBAC:") && review.allowed ? "RBAC: allowed" : "" };
      },
    };
  }
}
