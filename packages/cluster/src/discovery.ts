import { loadDefaults, minorVersionIn, nearestDefaults } from "@rolegraph/defaults";
import { dig } from "@rolegraph/manifests";
import { type ApiResource, type Gap, gapOf } from "@rolegraph/rbac";
import type { ApiClient } from "./client.ts";
import { ClusterError } from "./errors.ts";
import { hasStatus, listAt, textAt } from "./listing.ts";

const AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";

export interface Discovery {
  readonly resources: readonly ApiResource[];
  readonly gaps: readonly Gap[];
  readonly version?: string;
}

type Discovered = ApiResource | Gap;

/** The API catalogue. A group that fails is a gap, filled from Kubernetes' defaults where they know it. */
export async function discover(client: ApiClient, defaultsVersion?: string): Promise<Discovery> {
  const found = [...(await discoverRoot(client, "/api")), ...(await discoverRoot(client, "/apis"))];
  const version = await versionOf(client);
  const gaps = [...new Map(found.filter((each) => "reason" in each).map((gap) => [gap.group, gap])).values()];
  const failed = new Set(gaps.map(({ group }) => group));
  const defaults = failed.size > 0 ? (await loadDefaults(defaultsVersion ?? nearestDefaults(version))).resources : [];
  const assumed = defaults.filter(({ group }) => failed.has(group) || failed.has("*"));
  const resources = new Map<string, ApiResource>();
  for (const resource of [...found.filter((each) => "name" in each), ...assumed]) {
    const key = `${resource.group}/${resource.name}`;
    if (!resources.has(key)) resources.set(key, resource);
  }
  return { resources: [...resources.values()], gaps, version };
}

/** Undefined if the server does not say. Any fault of the connection shows in the other requests too. */
async function versionOf(client: ApiClient): Promise<string | undefined> {
  return minorVersionIn(textAt(await client.get("/version").catch(() => undefined), "gitVersion"));
}

function gapIn(group: string, reason: string): Gap {
  return gapOf("discovery", reason, { group });
}

async function discoverRoot(client: ApiClient, root: "/api" | "/apis"): Promise<Discovered[]> {
  let document: unknown;
  try {
    document = await client.get(root, AGGREGATED);
  } catch (error) {
    if (!hasStatus(error, 403, 404, 500, 503)) throw error;
    return [gapIn(root === "/api" ? "" : "*", `status ${error.apiStatus ?? ""}`)];
  }
  if (dig(document, "items")) return listAt(document, "items").flatMap(fromAggregated);

  // Before Kubernetes 1.30 each version of each group is a request of its own.
  const versions = listAt(document, "groups").flatMap((group) =>
    listAt(group, "versions").map((each) => textAt(each, "groupVersion")),
  );
  const found = await Promise.all(
    (root === "/api" ? ["v1"] : versions).map((each) => discoverVersion(client, root, each)),
  );
  return found.flat();
}

function describe(group: string, name: string, namespaced: boolean, entry: unknown, kind?: string): ApiResource {
  const shortNames = listAt(entry, "shortNames").map(String);
  const verbs = listAt(entry, "verbs").map(String);
  return { group, name, namespaced, verbs, kind, shortNames: shortNames.length > 0 ? shortNames : undefined };
}

function fromAggregated(item: unknown): Discovered[] {
  const group = textAt(item, "metadata", "name");
  return listAt(item, "versions").flatMap((version): Discovered[] => {
    if (textAt(version, "freshness") === "Stale") return [gapIn(group, "its API service is unavailable")];
    return listAt(version, "resources").flatMap((resource) => {
      const [name, namespaced] = [textAt(resource, "resource"), textAt(resource, "scope") === "Namespaced"];
      return [
        describe(group, name, namespaced, resource, textAt(resource, "responseKind", "kind")),
        ...listAt(resource, "subresources").map((each) =>
          describe(group, `${name}/${textAt(each, "subresource")}`, namespaced, each),
        ),
      ];
    });
  });
}

async function discoverVersion(client: ApiClient, root: string, groupVersion: string): Promise<Discovered[]> {
  const group = groupVersion.slice(0, Math.max(groupVersion.indexOf("/"), 0));
  try {
    const document = await client.get(`${root}/${groupVersion.split("/").map(encodeURIComponent).join("/")}`);
    return listAt(document, "resources").map((entry) => {
      const name = textAt(entry, "name");
      return describe(
        group,
        name,
        dig(entry, "namespaced") === true,
        entry,
        name.includes("/") ? undefined : textAt(entry, "kind"),
      );
    });
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    return [gapIn(group, error.apiStatus === undefined ? "it did not answer" : `status ${error.apiStatus}`)];
  }
}
