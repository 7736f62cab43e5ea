import { ApiClient, reviewAccess, whoAmI } from "@rolegraph/cluster";
import { answerCall } from "@rolegraph/questions";
import { memoize, UserError } from "@rolegraph/rbac";
import type { ContextInfo, ContextStatus, StateOrComparison } from "@rolegraph/sources";
import {
  type Access,
  bringsWork,
  type ContextView,
  isSlow,
  requireRevision,
  type StatusListener,
  withStatus,
} from "./access.ts";
import type { Latest } from "./audit-thread.ts";
import { Contexts } from "./contexts.ts";
import { type OpenContext, revisionOf } from "./provider.ts";

export function clientOf({ client }: OpenContext): ApiClient {
  if (client) return client;
  throw new UserError(
    "This context is not a live cluster, so there is no API server to ask.",
    "Switch to a cluster's context.",
    "not-found",
  );
}

const latestOf = memoize(
  (open: OpenContext): Latest =>
    () =>
      open.state(),
);

/** All that the server's own account can read. */
export class FullAccess implements Access {
  constructor(private readonly contexts: Contexts) {}

  list(): ContextInfo[] {
    return this.contexts.list();
  }

  async use(name: string): Promise<ContextView> {
    const { contexts } = this;
    const open = await contexts.use(name);
    const latest = latestOf(open);
    const statusAt = (state: StateOrComparison): ContextStatus => ({ revision: revisionOf(state), ...open.health() });
    return {
      state: latest,
      status: () => ({ ...statusAt(latest()), progress: contexts.progressOf(name, latest) }),
      async answer(call, options) {
        const now = latest();
        const status = requireRevision(statusAt(now), options);
        if (!isSlow(call)) return JSON.stringify({ ...answerCall(now, call), ...status });
        const lane = options.caller !== undefined && bringsWork(call) ? "brought" : "whole";
        const { json, state } = await contexts.auditor(name, lane).ask(call, latest, options);
        return withStatus(json, requireRevision(statusAt(state), options));
      },
      me: () => whoAmI(clientOf(open)),
      review: (identity, request) => reviewAccess(clientOf(open), identity, request),
    };
  }

  peek(name: string): Promise<StateOrComparison> {
    return this.contexts.peek(name);
  }

  async watch(name: string, listener: StatusListener): Promise<() => void> {
    const view = await this.use(name);
    const changed = (): void => listener.send(view.status());
    changed();
    return this.contexts.watch(name, { changed, end: () => listener.end() });
  }

  restrictionOfPast(name: string): Promise<undefined> {
    this.contexts.provider(name);
    return Promise.resolve(undefined);
  }

  mayReadAllOf(): Promise<boolean> {
    return Promise.resolve(true);
  }

  confirms(): Promise<boolean> {
    return Promise.resolve(true);
  }

  mayOpen(): Promise<boolean> {
    return Promise.resolve(true);
  }
}
