/** Pull requests for the gate. Each is a route, the files on main beside the usual ones, and the files that it changes. */
import { objectsToYaml } from "@rolegraph/manifests";
import { binding } from "../../packages/rbac/src/testing/build.ts";
import { policyText } from "./checks.ts";
import { rolegraph } from "./command.ts";
import { scratchRepository } from "./repository.ts";

export const yaml = (...objects) => objectsToYaml(objects);
export const SECRETS_CHECK = { name: "secrets", can: { verbs: ["get"], resources: ["secrets"] }, only: ["Group/sre"] };
export const USUAL_FILES = {
  "README.md": "# Infrastructure\n",
  "rbac-policy.yaml": policyText(SECRETS_CHECK),
  "deploy/sre.yaml": yaml(binding("sre", "cluster-admin", "Group sre")),
};

export const configText = (...ignore) => JSON.stringify({ format: "rolegraph-config", version: 1, ignore }, null, 1);

/** A function that runs the gate on the pull request as the action does, with further arguments. */
export function pullRequest(main, change) {
  const { cwd, git, commit } = scratchRepository({ ...USUAL_FILES, ...main });
  git("switch", "--create", "change");
  commit(change);
  return (args = "") =>
    rolegraph(`diff --since main -f . --policy rbac-policy.yaml --fail-on risk ${args}`.trim(), { cwd });
}
