import { type ResourceRequest, splitResource } from "@rolegraph/rbac";

/** Any of these requests. */
export type Permission = readonly ResourceRequest[];

export const WRITE = "create update patch";
export const CHANGE = "update patch";

/** For each request, those that were named with it on its resource. A permission has all of them or none. */
export const ALIKE_REQUESTS = new WeakMap<ResourceRequest, Permission>();

/** Lists are words with spaces between. */
export function permission(verbs: string, group: string, resources: string): Permission {
  return resources.split(" ").flatMap((name) => {
    const alike = verbs.split(" ").map((verb) => ({ verb, group, ...splitResource(name) }));
    for (const request of alike) ALIKE_REQUESTS.set(request, alike);
    return alike;
  });
}
