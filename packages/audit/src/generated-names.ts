/** Names that are made up anew each time, so that a role which named one would soon stop working. */
import { STANDARD_VERBS, type ResourceRequest } from "@rolegraph/rbac";

const ALWAYS = new Set([
  ...["pods", "replicasets", "jobs", "events", "endpointslices", "controllerrevisions"],
  ...["certificatesigningrequests", "volumeattachments", "resourceclaims"],
]);
/** The id of one token, and the pod and node that a token is bound to. */
const GENERATED_EXTRA = /^authentication\.kubernetes\.io\/(?:credential-id|pod-name|pod-uid|node-name|node-uid)$/;
const GENERATED = [
  /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/,
  // The suffixes of generateName and of kustomize, which have no vowels. The digit tells them from words.
  /[-.](?=[a-z]*\d)(?=\d*[a-z])(?:[b-df-hj-np-tv-xz24-9]{5}|[b-df-hj-np-tv-xz24-9]{8,10})$/,
  /[-.]\d{8,}$/,
  /^sh\.helm\.release\.v1\..+\.v\d+$/,
  /^ip(?:-\d{1,3}){4}\b/,
];

export function looksGenerated(name: string): boolean {
  return GENERATED.some((pattern) => pattern.test(name));
}

/** Never true where the name is all that keeps the permission from being an administrator's. */
export function isGeneratedName({ verb, resource, subresource = "" }: ResourceRequest, name: string): boolean {
  if (resource === "userextras") return GENERATED_EXTRA.test(subresource);
  if (!STANDARD_VERBS.includes(verb) || subresource === "token") return false;
  return ALWAYS.has(resource) || looksGenerated(name);
}
