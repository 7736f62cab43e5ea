/** What one viewer may list in one cluster. RBAC tells where to ask, and only the API server's verdict counts. */
import { createHash } from "node:crypto";
import { ALL_TYPES } from "@rolegraph/cluster";
import {
  type Gap,
  gapOf,
  type Identity,
  memoize,
  NOT_PERMITTED,
  Policy,
  type Request,
  type Role,
  unique,
  verdictOf,
} from "@rolegraph/rbac";
import { hasObjects, type Restriction } from "@rolegraph/sources";
import { AccessReviewCache, type AccessReviewRequest, accessReviewRequestOf } from "./access-review-cache.ts";

/** Each takes up to eleven reviews every few seconds, for as long as the viewer keeps asking. */
export const MAX_VIEWER_NAMESPACES = 250;

const DISCOVERY: Request = { verb: "get", path: "/apis" };
const FAILED = "the API server could not be asked whether you may list them";

interface ListPlan {
  readonly everywhere: AccessReviewRequest;
  /** For each namespace in which a RoleBinding allows the list. */
  readonly local: ReadonlyMap<string, AccessReviewRequest>;
  /** There are more such namespaces than the limit. */
  readonly isCut: boolean;
}

interface Plan {
  readonly lists: readonly ListPlan[];
  readonly discovery: AccessReviewRequest;
  /** Stands for the viewer's own rules, which they see even in roles that they may not read. */
  readonly held: string;
}

export interface ReviewedRights {
  readonly restriction: Restriction;
  /** Changes whenever what the viewer may see does. Undefined if the API server fails and nothing is readable, so nothing can be revoked. */
  readonly digest?: string;
}

function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("base64url").slice(0, 11);
}

const digestOfRole = memoize(({ rules }: Role) => digestOf(rules));

function heldBy(identity: Identity, policy: Policy): string {
  const held = policy
    .bindingsByScope(identity)
    .flatMap((scopes) =>
      [...scopes].flatMap(([namespace = "", bindings]) =>
        bindings.flatMap(({ role }) => (role ? `${namespace} ${digestOfRole(role)}` : [])),
      ),
    );
  return digestOf(unique(held).sort());
}

function planFor(identity: Identity, policy: Policy | undefined): Plan {
  const reviewRequest = (request: Request): AccessReviewRequest =>
    accessReviewRequestOf(request, policy && verdictOf(policy, identity, request) === "yes");
  const bound = unique(policy?.bindingsByScope(identity).flatMap((scopes) => [...scopes.keys()]) ?? []);
  const lists = ALL_TYPES.map(({ group, resource, namespaced }) => {
    const everywhere = reviewRequest({ verb: "list", group, resource });
    const isAllowedIn = (namespace: string | undefined): namespace is string =>
      namespace !== undefined &&
      policy !== undefined &&
      verdictOf(policy, identity, { verb: "list", group, resource, namespace }) !== "no";
    return {
      group,
      resource,
      everywhere,
      namespaces: namespaced && !everywhere.expected ? bound.filter(isAllowedIn).sort() : [],
    };
  });
  const reviewed = new Set(
    unique(lists.flatMap(({ namespaces }) => namespaces))
      .sort()
      .slice(0, MAX_VIEWER_NAMESPACES),
  );
  return {
    held: policy ? heldBy(identity, policy) : "",
    discovery: reviewRequest(DISCOVERY),
    lists: lists.map(({ group, resource, everywhere, namespaces }) => ({
      everywhere,
      isCut: namespaces.some((namespace) => !reviewed.has(namespace)),
      local: new Map(
        namespaces
          .filter((namespace) => reviewed.has(namespace))
          .map((namespace) => [
            namespace,
            {
              ...accessReviewRequestOf({ verb: "list", group, resource, namespace }, true),
              isEmpty: policy && !hasObjects(policy.snapshot, resource, namespace),
            },
          ]),
      ),
    })),
  };
}

export class Rights {
  private readonly planOver = memoize((policy: Policy) => planFor(this.identity, policy));
  private lastPlan?: Plan;

  constructor(
    private readonly identity: Identity,
    private readonly reviews: AccessReviewCache,
  ) {}

  async allows(request: Request): Promise<boolean> {
    return (await this.reviews.outcomeOf(accessReviewRequestOf(request))) === "allowed";
  }

  /** Without the cluster's policy only cluster-wide rights are found, which is enough to tell who may read everything. */
  review(policy?: Policy): Promise<ReviewedRights> {
    return this.reviewPlan(policy ? (this.lastPlan = this.planOver(policy)) : planFor(this.identity, undefined));
  }

  /** Asks about the rights that the last policy suggested, so that a cluster that is not open need not be read again. */
  reviewAgain(): Promise<ReviewedRights> {
    return this.lastPlan ? this.reviewPlan(this.lastPlan) : this.review();
  }

  private async reviewPlan({ lists, discovery, held }: Plan): Promise<ReviewedRights> {
    const [catalogue, gaps] = await Promise.all([
      this.reviews.outcomeOf(discovery),
      Promise.all(ALL_TYPES.map((type, index) => this.gapOver(type, lists[index] as ListPlan))),
    ]);
    const reason =
      catalogue === "failed"
        ? "the API server could not be asked whether you may read it"
        : `${NOT_PERMITTED} read /apis`;
    const restriction = [
      ...gaps.filter((gap) => gap !== undefined),
      ...(catalogue === "allowed" ? [] : [gapOf("discovery", reason, { group: "*" })]),
    ];
    if (catalogue === "failed" && gaps.every((gap) => gap?.readIn?.length === 0)) return { restriction };
    return { restriction, digest: restriction.length === 0 ? "all" : digestOf([restriction, held]) };
  }

  private async gapOver(
    { group, resource, namespaced }: (typeof ALL_TYPES)[number],
    { everywhere, local, isCut }: ListPlan,
  ): Promise<Gap | undefined> {
    const [wide, ...outcomes] = await Promise.all(
      [everywhere, ...local.values()].map((each) => this.reviews.outcomeOf(each)),
    );
    if (wide === "allowed") return undefined;
    const readIn = [...local.keys()].filter((_, index) => outcomes[index] === "allowed");
    const refusal = isCut
      ? `a viewer's rights are reviewed in at most ${MAX_VIEWER_NAMESPACES} namespaces`
      : `${NOT_PERMITTED} list them${namespaced ? " in all namespaces" : ""}`;
    return { type: "list", group, resource, readIn, reason: [wide, ...outcomes].includes("failed") ? FAILED : refusal };
  }
}
