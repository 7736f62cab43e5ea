import { memoize, type Policy } from "@rolegraph/rbac";
import { target, type Power } from "../power.ts";
import { RUN_PODS } from "./run-pods.ts";

const guarded = memoize(
  ({ snapshot }: Policy) =>
    new Map(
      snapshot.namespaces.map(({ name, podSecurity }) => [
        name,
        podSecurity === "baseline" || podSecurity === "restricted",
      ]),
    ),
);
const TO = [target("node")];

export const hostPods: Power = {
  name: "host-pods",
  title: "Can run pods that reach the node",
  why: "Where Pod Security enforces neither baseline nor restricted, a pod can mount the node's file system.",
  cis: "5.1.4",
  severity: "warning",
  narrower: "Label the namespace pod-security.kubernetes.io/enforce: baseline.",
  moves(at) {
    const reach = at.reach(RUN_PODS);
    if (!reach) return [];
    const levels = guarded(at.policy);
    const everywhere = (): boolean =>
      at.policy.snapshot.fromCluster === true && levels.size > 0 && ![...levels.values()].includes(false);
    const isGuarded = at.confinedTo === undefined ? everywhere() : levels.get(at.confinedTo);
    const condition =
      isGuarded === undefined
        ? "Pod Security is not enforced there. The Namespace was not read."
        : "No cluster-wide default or other admission policy forbids it.";
    return isGuarded ? [] : [{ action: "run a privileged pod", needs: [reach], to: TO, condition }];
  },
};
