/** What `import … from "rolegraph"` gives. Everything here is a promise to users, so it is kept small. */
import type { ManifestFile } from "@rolegraph/manifests";
import { EMPTY_SNAPSHOT, type Policy, type Snapshot, UserError } from "@rolegraph/rbac";
import { resolveSourceSync, type Source, type State, unwrap } from "@rolegraph/sources";
import v1_29 from "@rolegraph/defaults/1.29.json" with { type: "json" };
import v1_30 from "@rolegraph/defaults/1.30.json" with { type: "json" };
import v1_31 from "@rolegraph/defaults/1.31.json" with { type: "json" };
import v1_32 from "@rolegraph/defaults/1.32.json" with { type: "json" };
import v1_33 from "@rolegraph/defaults/1.33.json" with { type: "json" };
import v1_34 from "@rolegraph/defaults/1.34.json" with { type: "json" };

export { type AuditLogFile, readAuditLogs } from "@rolegraph/audit";
export {
  type AnswerOf,
  ask,
  type History,
  type Inputs,
  type ItemOf,
  type ParamsOf,
  type Proposal,
  propose,
  type QuestionName,
} from "@rolegraph/questions";
export type { Comparison, State } from "@rolegraph/sources";
export { UserError } from "@rolegraph/rbac";
export { readManifests, type ManifestFile, type Manifests } from "@rolegraph/manifests";
export { decide, diffPolicies, matrixOf, Policy, realRequest, signedIn, uncovered, whoCan } from "@rolegraph/rbac";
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

/** The library's functions are synchronous, so the defaults are bundled instead of loaded on demand. */
const DEFAULTS = new Map(
  Object.entries({
    "1.29": v1_29,
    "1.30": v1_30,
    "1.31": v1_31,
    "1.32": v1_32,
    "1.33": v1_33,
    "1.34": v1_34,
  }) as unknown as [string, Snapshot][],
);

export interface StateOptions {
  /** Where objects that name no namespace go. */
  readonly defaultNamespace?: string;
  /** The Kubernetes version whose default roles lie under the manifests, such as "1.33". */
  readonly defaults?: string;
  /** Who is in which group: CSV, SCIM, aws-auth or EKS access entries. */
  readonly members?: readonly ManifestFile[];
}

/**
 * What `ask` takes: manifests over Kubernetes' defaults, or over a snapshot that is among them.
 *
 * @example ask(stateOf([{ name: "rbac.yaml", text }]), "who-can", { verb: "get", resource: "secrets" }).items
 */
export function stateOf(
  files: Iterable<ManifestFile>,
  { defaultNamespace, defaults, members }: StateOptions = {},
): State {
  if (defaults !== undefined && !DEFAULTS.has(defaults))
    throw new UserError(
      `There are no defaults of Kubernetes ${defaults}.`,
      `Choose from: ${[...DEFAULTS.keys()].join(", ")}.`,
    );
  const manifests: Source = {
    kind: "manifests",
    base: { kind: "defaults", version: defaults },
    input: { files: [...files] },
    defaultNamespace,
  };
  const source: Source = members ? { kind: "members", base: manifests, input: { files: members } } : manifests;
  return unwrap(resolveSourceSync(source, { defaults: (version) => DEFAULTS.get(version) ?? EMPTY_SNAPSHOT }).about)
    .state;
}

/**
 * Reads manifests and lays them over Kubernetes' defaults, or over a snapshot that is among them. What could not be
 * read is in `policy.snapshot.problems`.
 *
 * @example
 * const policy = policyOf([{ name: "rbac.yaml", text }]);
 * decide(policy, signedIn("ann"), { verb: "get", group: "", resource: "pods", namespace: "shop" }).verdict;
 */
export function policyOf(files: Iterable<ManifestFile>, defaultNamespace = "default"): Policy {
  return stateOf(files, { defaultNamespace }).policy;
}
