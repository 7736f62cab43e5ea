import { toYaml } from "@rolegraph/manifests";

/** A policy file whose checks are named c0, c1 and so on. */
export const policyText = (...checks) =>
  toYaml({
    format: "rolegraph-policy",
    version: 1,
    checks: checks.map((check, index) => ({ name: `c${index}`, ...check })),
  });
