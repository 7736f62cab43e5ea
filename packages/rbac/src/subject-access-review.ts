import type { Identity } from "./identity.ts";
import { isUrlRequest, type Request, type ResourceRequest, type UrlRequest } from "./rule.ts";

/** The spec of a SubjectAccessReview. */
export interface SubjectAccessReviewSpec extends Identity {
  readonly resourceAttributes?: ResourceRequest;
  readonly nonResourceAttributes?: UrlRequest;
}

export function subjectAccessReviewSpecOf({ user, groups }: Identity, request: Request): SubjectAccessReviewSpec {
  return isUrlRequest(request)
    ? { user, groups, nonResourceAttributes: request }
    : { user, groups, resourceAttributes: request };
}
