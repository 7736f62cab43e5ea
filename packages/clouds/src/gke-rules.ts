/** What GKE's permissions allow. One is `container.RESOURCE.ACTION`, and names no API group. */
import { append, type CloudRole, groupBy, type PolicyRule, unique } from "@rolegraph/rbac";
import { rulesFor, type Served } from "./requests.ts";
import { GKE_PERMISSIONS } from "./tables/gke-permissions.ts";

const ALL = "get create update patch delete";

/** For each action, the subresource and the verbs. */
const ACTIONS = new Map(
  Object.entries({
    get: ["", "get"],
    list: ["", "list watch"],
    create: ["", "create"],
    update: ["", "update patch"],
    delete: ["", "delete deletecollection"],
    bind: ["", "bind"],
    escalate: ["", "escalate"],
    use: ["", "use"],
    getStatus: ["status", "get"],
    updateStatus: ["status", "update patch"],
    getScale: ["scale", "get"],
    updateScale: ["scale", "update patch"],
    getLogs: ["log", "get"],
    exec: ["exec", "get create"],
    attach: ["attach", "get create"],
    portForward: ["portforward", "get create"],
    proxy: ["proxy", ALL],
    evict: ["eviction", "create"],
    createToken: ["token", "create"],
    approve: ["approval", "update patch"],
    finalize: ["finalize", "update"],
    rollback: ["rollback", "create"],
  }),
);

const IMPERSONATED = ["users", "groups", "serviceaccounts", "uids", "userextras"];
/** The groups of the custom resources that GKE installs, and has permissions for. */
const GOOGLE_GROUP = /^(?:cloud\.google\.com|.*\.gke\.io|.*\.k8s\.io|[^.]*)$/;

const resourceOf = (permission: string): string => permission.split(".")[0]?.toLowerCase() ?? "";

export function rulesOfGke({ parts }: CloudRole, served: readonly Served[]): PolicyRule[] {
  const permissions = parts.flatMap((part) => part.permissions);
  const byResource = groupBy(permissions, resourceOf);
  const actionsOn = (resource: string): string[] =>
    byResource.get(resource)?.map((each) => each.split(".")[1] ?? "") ?? [];
  const named = new Set(GKE_PERMISSIONS.split(" ").map(resourceOf));
  const mayImpersonate = permissions.includes("clusters.impersonate");
  return rulesFor(served, ({ group, resource, subresources }) => {
    const verbs = new Map<string, string[]>();
    const isOwn = named.has(resource) && GOOGLE_GROUP.test(group) && resource !== "clusters";
    const isServed = !(IMPERSONATED.includes(resource) && !isOwn && GOOGLE_GROUP.test(group)) && resource !== "signers";
    // Whatever has no permission of its own is a third party's object, with all its subresources.
    for (const action of isOwn ? actionsOn(resource) : isServed ? actionsOn("thirdpartyobjects") : []) {
      const [subresource = "", words = ""] = ACTIONS.get(action) ?? [];
      const names = isOwn ? [subresource] : ["", ...subresources];
      for (const name of words === "" ? [] : names)
        for (const verb of words.split(" ")) append(verbs, name === "" ? resource : `${resource}/${name}`, verb);
    }
    if (mayImpersonate && IMPERSONATED.includes(resource) && GOOGLE_GROUP.test(group))
      append(verbs, resource, "impersonate");
    if (resource === "signers" && permissions.includes("certificateSigningRequests.approve"))
      append(verbs, resource, "approve");
    return Array.from(verbs, ([name, own]) => [name, unique(own)] as const);
  });
}
