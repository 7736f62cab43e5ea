import { getOrCreate, type Identity, memoize, type Request } from "@rolegraph/rbac";
import { boundPartOf, type Restriction, unwrap } from "@rolegraph/sources";
import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import { Contexts } from "../contexts.ts";
import type { ContextProvider, OpenContext } from "../provider.ts";
import { type AccessReviewOutcome, AccessReviewCache } from "./access-review-cache.ts";
import { Rights } from "./rights.ts";
import { SharedView } from "./shared-view.ts";

/** Past this many, those who asked longest ago are forgotten, and reviewed again when they return. */
const MAX_VIEWERS = 5000;
const IDLE_MS = 10 * 60_000;
const REVIEWS_AT_ONCE = 16;
/** Nobody waits for a renewal, so renewals trickle between answers instead of holding them up in bursts. */
const RENEWALS_AT_ONCE = 1;
const REVIEW_TIMEOUT_MS = 5000;

function recent<Value extends object>(): LRUCache<string, Value> {
  return new LRUCache({ max: MAX_VIEWERS, ttl: IDLE_MS, updateAgeOnGet: true, ttlAutopurge: true });
}

const viewsOf = memoize((_: OpenContext) => recent<SharedView>());

/** What all viewers of a server share: the reviews of their rights, and their views. */
export class Viewers {
  private readonly rights = recent<Rights>();
  private readonly queues = new Map<string, LimitFunction>();

  constructor(
    readonly contexts: Contexts,
    private readonly onReview: (context: string, outcome: AccessReviewOutcome, error?: unknown) => void,
  ) {}

  rightsOf(viewer: Identity, context: string): Rights {
    const provider = this.contexts.provider(context);
    return getOrCreate(
      this.rights,
      JSON.stringify([context, viewer]),
      () =>
        new Rights(
          viewer,
          new AccessReviewCache((request, isRenewal) => this.review(provider, viewer, request, isRenewal)),
        ),
    );
  }

  viewOf(viewer: Identity, open: OpenContext, restriction: Restriction): SharedView {
    const bound = boundPartOf(unwrap(open.state()).state, viewer, restriction);
    return getOrCreate(
      viewsOf(open),
      JSON.stringify([bound, restriction]),
      () => new SharedView(open, bound, restriction),
    );
  }

  private async review(
    provider: ContextProvider,
    viewer: Identity,
    request: Request,
    isRenewal: boolean,
  ): Promise<AccessReviewOutcome> {
    const { name } = provider.info;
    const inTurn = getOrCreate(this.queues, `${String(isRenewal)} ${name}`, () =>
      pLimit(isRenewal ? RENEWALS_AT_ONCE : REVIEWS_AT_ONCE),
    );
    const [outcome, error] = await inTurn(async () =>
      provider.review?.(viewer, request, AbortSignal.timeout(REVIEW_TIMEOUT_MS)),
    ).then(
      (review): [AccessReviewOutcome] => [review?.allowed ? "allowed" : "denied"],
      (cause: unknown): [AccessReviewOutcome, unknown] => ["failed", cause],
    );
    this.onReview(name, outcome, error);
    return outcome;
  }
}
