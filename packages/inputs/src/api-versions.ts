import { loadDefaults, nearestDefaults } from "@rolegraph/defaults";
import { unique } from "@rolegraph/rbac";

/** The catalogue names no versions. In all that it covers, each built-in resource is served as v1, and these as more. */
const MORE_VERSIONS = new Map([["autoscaling", ["v2"]]]);

/** What `.Capabilities.APIVersions` holds in a cluster of this version that has nothing installed. */
export async function apiVersionsOf(kubernetesVersion: string | undefined): Promise<string[]> {
  const { resources } = await loadDefaults(nearestDefaults(kubernetesVersion));
  return unique(
    resources.flatMap(({ group, name, kind }) =>
      kind === undefined || name.includes("/")
        ? []
        : ["v1", ...(MORE_VERSIONS.get(group) ?? [])]
            .map((version) => (group === "" ? version : `${group}/${version}`))
            .flatMap((each) => [each, `${each}/${kind}`]),
    ),
  );
}
