import { dig } from "@rolegraph/manifests";
import { type Identity, type Request, subjectAccessReviewSpecOf } from "@rolegraph/rbac";
import type { ApiClient } from "./client.ts";
import { ClusterError } from "./errors.ts";
import { hasStatus, listAt, textAt } from "./listing.ts";

export interface SubjectAccessReviewStatus {
  readonly allowed: boolean;
  /** An authorizer refused outright, so later ones were not asked. */
  readonly denied: boolean;
  readonly reason: string;
}

/** Who the API server takes the kubeconfig's user for. */
export async function whoAmI(client: ApiClient): Promise<Identity> {
  const review = await client
    .review("self", { apiVersion: "authentication.k8s.io/v1", kind: "SelfSubjectReview" })
    .catch((error: unknown) => {
      if (!hasStatus(error, 404)) throw error;
      throw new ClusterError(
        "This API server cannot say who you are: that takes Kubernetes 1.28.",
        "Name the user yourself; on the command line, with --as.",
        error.apiStatus,
      );
    });
  const user = dig(review, "status", "userInfo");
  return { user: textAt(user, "username"), groups: listAt(user, "groups").map(String) };
}

/** The verdict of all of the API server's authorizers together. */
export async function reviewAccess(
  client: ApiClient,
  identity: Identity,
  request: Request,
  until?: AbortSignal,
): Promise<SubjectAccessReviewStatus> {
  const spec = subjectAccessReviewSpecOf(identity, request);
  const status = dig(
    await client.review("access", { apiVersion: "authorization.k8s.io/v1", kind: "SubjectAccessReview", spec }, until),
    "status",
  );
  return {
    allowed: dig(status, "allowed") === true,
    denied: dig(status, "denied") === true,
    reason: textAt(status, "reason"),
  };
}
