/** What is known about the names in a rule, beyond what discovery lists. */
import {
  type Catalog,
  closest,
  formatResource,
  getOrCreate,
  joinWords,
  memoize,
  type Policy,
  type PolicyRule,
  splitResource,
  STANDARD_VERBS,
  unique,
} from "@rolegraph/rbac";

/** Permissions that are checked though nothing serves them. */
const UNLISTED = new Set(
  Object.entries({
    "": "uids endpoints/restricted nodes/metrics nodes/stats nodes/log nodes/pods nodes/configz nodes/healthz nodes/spec nodes/checkpoint",
    "certificates.k8s.io": "certificatesigningrequests/nodeclient certificatesigningrequests/selfnodeclient",
    "discovery.k8s.io": "endpointslices/restricted",
    "resource.k8s.io": "resourceclaims/binding resourceclaims/driver",
  }).flatMap(([group, names]) => names.split(" ").map((name) => `${group}/${name}`)),
);

/** Kubernetes once served these. Roles keep them to work on older clusters. */
const RETIRED = new Set([
  // OpenShift 3 served its own kinds in the core group.
  ...[
    "routes",
    "securitycontextconstraints",
    "resourcequotausages",
    "deploymentconfigs",
    "builds",
    "buildconfigs",
    "imagestreams",
    "projects",
    "templates",
  ].map((name) => `/${name}`),
  "policy/podsecuritypolicies",
  "extensions/podsecuritypolicies",
  "extensions/thirdpartyresources",
  "apps/deployments/rollback",
  "extensions/deployments/rollback",
  "admissionregistration.k8s.io/initializerconfigurations",
  "certificates.k8s.io/certificatesigningrequests/selfnodeserver",
]);

export const IMPERSONATION_GROUP = "authentication.k8s.io";

/** Constrained impersonation names users, groups, accounts and nodes under a group that serves none of them. */
export function namesIdentities({ apiGroups, resources = [], verbs }: PolicyRule): boolean {
  const isIdentity = (name: string): boolean =>
    /^(?:users|groups|serviceaccounts|nodes|uids|userextras\/.+)$/.test(name);
  return (
    apiGroups?.includes(IMPERSONATION_GROUP) === true &&
    resources.every(isIdentity) &&
    verbs.some((verb) => verb.startsWith("impersonate:"))
  );
}

export function isPartialWildcard(word: string): boolean {
  return word !== "*" && word.includes("*");
}

export function isRetired(group: string, name: string): boolean {
  return RETIRED.has(`${group}/${name}`);
}

export function serves(catalog: Catalog, group: string, name: string): boolean {
  if (group === "*") return groupsServing(catalog, name).length > 0;
  if (catalog.find(group, name) ?? UNLISTED.has(`${group}/${name}`)) return true;
  const { resource, subresource } = splitResource(name);
  if (subresource === undefined) return false;
  return (
    (subresource === "finalizers" || resource === "userextras" || name === "routes/custom-host") &&
    serves(catalog, group, resource)
  );
}

const servingByName = memoize((_: Catalog) => new Map<string, string[]>());

export function groupsServing(catalog: Catalog, name: string): readonly string[] {
  return getOrCreate(servingByName(catalog), name, () =>
    [...catalog.groups()].filter((group) => serves(catalog, group, name)),
  );
}

/** A group that may well exist somewhere, and of which nothing is known here. A CRD's group always has a dot. */
export function isForeign(catalog: Catalog, group: string): boolean {
  return (
    catalog.inGroup(group).length === 0 && getOrCreate(foreignGroups(catalog), group, () => mayBeGroup(catalog, group))
  );
}

const foreignGroups = memoize((_: Catalog) => new Map<string, boolean>());

function mayBeGroup(catalog: Catalog, group: string): boolean {
  if (!/^[a-z0-9-]+(\.[a-z0-9-]+)+$/.test(group)) return false;
  // `rbac.authorization.k8s.oi` is a typo, whereas `metrics.k8s.io` is somebody's API.
  const meant = /k8|\.io$/.test(group) ? closest(group, catalog.builtInGroups) : undefined;
  return (
    meant === undefined ||
    (group.endsWith(".k8s.io") && closest(group.slice(0, -7), [meant.slice(0, -7)]) === undefined)
  );
}

/** The resource of these groups that a singular, a kind, a short name or a typo stands for. */
export function resourceMeant(catalog: Catalog, groups: readonly string[], name: string): string | undefined {
  const { resource, subresource } = splitResource(name);
  const within = ({ group }: { group: string }): boolean => groups.includes(group) || groups.includes("*");
  const names = unique(catalog.resources.filter(within).map((each) => each.name));
  const dotted = resource.split(".")[0] ?? "";
  const base = names.includes(resource)
    ? resource
    : (catalog.called(dotted).find(within)?.name ?? (groups.includes("*") ? undefined : closest(resource, names)));
  if (base === undefined || subresource === undefined) return base;
  const own = names.filter((each) => each.startsWith(`${base}/`)).map((each) => each.slice(base.length + 1));
  const options = [...own, "finalizers"];
  const sub =
    options.find((each) => each === subresource || `${each}s` === subresource) ?? closest(subresource, options);
  return sub && `${base}/${sub}`;
}

/** The resources that a rule names and that do not exist. In manifests, those of a foreign group may well exist. */
export function namesNothing({ catalog, snapshot }: Policy, rule: PolicyRule): string[] {
  const { apiGroups = [], resources = [] } = rule;
  if (namesIdentities(rule)) return [];
  const knowable = (group: string): boolean =>
    !group.includes("*") &&
    (snapshot.fromCluster
      ? !snapshot.gaps.some(({ type }) => type === "discovery")
      : catalog.builtInGroups.has(group) || !group.includes("."));
  return apiGroups
    .filter(knowable)
    .flatMap((group) =>
      resources
        .filter((name) => !name.startsWith("*") && !serves(catalog, group, name))
        .map((name) => formatResource(group, name)),
    );
}

/** For each of Kubernetes' own resources in a rule, the rule's ordinary verbs that it does not have. */
export function spareVerbs(
  { catalog }: Policy,
  { apiGroups = [], resources = [], verbs }: PolicyRule,
): { name: string; verbs: string[] }[] {
  if (!apiGroups.every((group) => catalog.builtInGroups.has(group))) return [];
  return resources.flatMap((name) => {
    const served = apiGroups.flatMap((group) => catalog.find(group, name)?.verbs ?? []);
    const spare = verbs.filter((verb) => STANDARD_VERBS.includes(verb) && !served.includes(verb));
    return served.length > 0 && spare.length > 0 ? { name, verbs: spare } : [];
  });
}

export function formatSpareVerbs({ name, verbs }: { name: string; verbs: readonly string[] }): string {
  return `${name} has no ${joinWords(verbs, Infinity, "or")}`;
}
