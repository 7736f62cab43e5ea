import type { Identity } from "./identity.ts";
import { isUrlRequest, type Request, type ResourceRequest, type UrlRequest } from "./rule.ts";

/** The spec of a SubjectAccessReview. */
export interface ReviewSpec extends Identity {
  readonly resourceAttributes?: ResourceRequest;
  readonly nonResourceAttributes?: UrlRequest;
}

export function reviewSpecOf({ user, groups }: Identity, request: Request): ReviewSpec {
  return isUrlRequest(request)
    ? { user, groups, nonResourceAttributes: request }
    : { user, groups, resourceAttributes: request };
}
