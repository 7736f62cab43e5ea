/** The API server's verdicts on one viewer, each trusted for a few seconds. */
import type { Request } from "@rolegraph/rbac";

export type AccessReviewOutcome = "allowed" | "denied" | "failed";

/** How long an outcome counts, from the moment that it was asked for. The first bounds how long a revoked right lasts. */
export const LIFETIMES_MS = {
  allowed: 9000,
  /** A new RBAC grant ends it at once. Only one from another authorizer waits this long. */
  denied: 30_000,
  failed: 2000,
  /** The right to list what is empty shows no object. Most of a tenant's lists are, and this spares most reviews. */
  allowedWhileEmpty: 60_000,
  /** The API server's authorizer may learn of a change a moment after Rolegraph. */
  unsettled: 1000,
} as const;

export interface AccessReviewRequest {
  readonly key: string;
  readonly request: Request;
  /** What RBAC says, as far as it was read. When that changes, the last outcome no longer counts. */
  readonly expected?: boolean;
  /** RBAC allows the list, and the cluster has no object in it. */
  readonly isEmpty?: boolean;
}

interface Entry {
  readonly askedAt: number;
  readonly outcome: Promise<AccessReviewOutcome>;
  expected: boolean | undefined;
  lifetime: keyof typeof LIFETIMES_MS;
  isAllowed?: boolean;
  isRenewing?: boolean;
}

export function accessReviewRequestOf(request: Request, expected?: boolean): AccessReviewRequest {
  return { key: JSON.stringify(request), request, expected };
}

export class AccessReviewCache {
  private readonly entries = new Map<string, Entry>();

  /** `ask` never rejects. */
  constructor(
    private readonly ask: (request: Request, isRenewal: boolean) => Promise<AccessReviewOutcome>,
    private readonly now = (): number => performance.now(),
  ) {}

  outcomeOf(reviewRequest: AccessReviewRequest): Promise<AccessReviewOutcome> {
    const { key, expected } = reviewRequest;
    const known = this.entries.get(key);
    const hasTurned = expected !== undefined && known?.expected !== undefined && known.expected !== expected;
    const age = known ? this.now() - known.askedAt : Infinity;
    const lifetime =
      known?.lifetime === "allowed" && reviewRequest.isEmpty && known.isAllowed
        ? "allowedWhileEmpty"
        : (known?.lifetime ?? "failed");
    if (!known || hasTurned || age >= LIFETIMES_MS[lifetime]) {
      const entry = this.start(reviewRequest, { mayLag: hasTurned || !known });
      this.entries.set(key, entry);
      return entry.outcome;
    }
    known.expected ??= expected;
    // Renewed while it still counts, so that a viewer who keeps asking never waits for the API server.
    if (age > LIFETIMES_MS[lifetime] * 0.6 && !known.isRenewing) {
      known.isRenewing = true;
      const next = this.start({ ...reviewRequest, expected: known.expected }, { isRenewal: true });
      void next.outcome.then(() => this.entries.get(key) === known && this.entries.set(key, next));
    }
    return known.outcome;
  }

  private start({ request, expected }: AccessReviewRequest, { mayLag = false, isRenewal = false }): Entry {
    const entry: Entry = {
      askedAt: this.now(),
      expected,
      lifetime: "allowed",
      outcome: this.ask(request, isRenewal).then((outcome) => {
        const isSurprise = outcome !== "failed" && expected !== undefined && expected !== (outcome === "allowed");
        // The refusal of what RBAC allows comes from another authorizer, whose change of mind nothing announces.
        entry.lifetime = isSurprise ? (mayLag ? "unsettled" : "allowed") : outcome;
        entry.isAllowed = outcome === "allowed";
        return outcome;
      }),
    };
    return entry;
  }
}
