/** The steps that lead on from a target, for whoever has reached it. They take no permission. */
import { READ_MOUNTED } from "./mounts.ts";
import type { RiskRule } from "./risk-rule.ts";

const podsOfNode: RiskRule = {
  name: "node-pods",
  title: "Controls a node",
  why: "A node has the tokens and Secrets of its pods, and a privileged pod may choose its node.",
  severity: "error",
  permissions: [],
  steps: (scope) => [
    { action: "take what a pod on the node has", needs: [], to: scope.accounts("running"), allows: READ_MOUNTED },
  ],
};

export const TARGET_STEPS: ReadonlyMap<string, RiskRule> = new Map([["node", podsOfNode]]);
