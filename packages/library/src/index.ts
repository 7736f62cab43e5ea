/** What `import … from "rolegraph"` gives. Everything here is a promise to users, so it is kept small. */
import { overBase, readManifests, withDefaults, type ManifestFile } from "@rolegraph/manifests";
import { Policy } from "@rolegraph/rbac";

export {
  CURRENT_DEFAULTS,
  decodeText,
  objectsToYaml,
  readManifests,
  withDefaults,
  type ManifestFile,
  type Manifests,
} from "@rolegraph/manifests";
export {
  decide,
  diffPolicies,
  grantsOf,
  matrixOf,
  Policy,
  realRequest,
  ruleAllows,
  signedIn,
  uncovered,
  verdictOf,
  whoCan,
} from "@rolegraph/rbac";
export type {
  Binding,
  Decision,
  Grant,
  Identity,
  PolicyRule,
  Problem,
  Request,
  Role,
  Snapshot,
  Subject,
  Verdict,
} from "@rolegraph/rbac";

/**
 * Reads manifests and lays them over Kubernetes' defaults, or over a snapshot that is among them. What could not be
 * read is in `policy.snapshot.problems`.
 *
 * @example
 * const policy = policyOf([{ name: "rbac.yaml", text }]);
 * decide(policy, signedIn("ann"), { verb: "get", group: "", resource: "pods", namespace: "shop" }).verdict;
 */
export function policyOf(files: Iterable<ManifestFile>, defaultNamespace = "default"): Policy {
  const { snapshot, defaults } = overBase(readManifests(files, defaultNamespace), "defaults");
  return new Policy(withDefaults(snapshot, defaults));
}
