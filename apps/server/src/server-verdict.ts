import type { SubjectAccessReviewStatus } from "@rolegraph/cluster";
import type { AnswerOf, ServerVerdict } from "@rolegraph/questions";
import type { ContextView } from "@rolegraph/runtime";

function explain({ verdict }: AnswerOf<"proof">, { allowed, denied, reason }: SubjectAccessReviewStatus): string {
  if (verdict === "unknown") return "The API server also sees the roles and bindings that Rolegraph could not read.";
  if (allowed === (verdict === "yes")) return "Rolegraph agrees.";
  if (denied) return "RBAC allows the request, but an earlier authorizer, such as a webhook, refuses it.";
  if (allowed && !reason.startsWith("RBAC:"))
    return "No RBAC rule allows the request, but another authorizer does, such as Node or a cloud provider's webhook.";
  return "The cluster's RBAC differs from what Rolegraph last read. RBAC has just changed, or the data is stale: check again.";
}

/** Puts the same request to the API server, and says why its verdict differs, if it does. */
export async function checkWithServer(view: ContextView, answer: AnswerOf<"proof">): Promise<ServerVerdict> {
  const review = await view.review(answer.identity, answer.request);
  const agrees = answer.verdict !== "unknown" && review.allowed === answer.allowed;
  return { allowed: review.allowed, reason: review.reason, agrees, explanation: explain(answer, review) };
}
