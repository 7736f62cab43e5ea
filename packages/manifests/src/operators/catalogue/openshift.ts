import type { OperatorDescription } from "@rolegraph/rbac";

const BUILDS = ["builds.build.openshift.io", "buildconfigs.build.openshift.io"];

/** Part of the control plane. A build also takes the right to create its strategy. */
export const openShift: OperatorDescription = {
  name: "openshift",
  title: "OpenShift",
  withoutWorkload: true,
  reads: [
    {
      group: "security.openshift.io",
      version: "v1",
      kind: "SecurityContextConstraints",
      resource: "securitycontextconstraints",
      // Each of these lets a pod reach the node.
      fields: ["allowPrivilegedContainer", "allowHostDirVolumePlugin", "allowHostPID"],
    },
  ],
  harmless: ["*.apps.openshift.io", "*.build.openshift.io", "*.image.openshift.io", "*.route.openshift.io"],
  steps: [
    { write: ["deploymentconfigs.apps.openshift.io"], gives: "pods" },
    {
      write: BUILDS,
      alsoWrite: ["builds.build.openshift.io/custom"],
      gives: "pods",
      action: "run a custom build",
      closedBy: "Bind nobody to system:build-strategy-custom.",
    },
    {
      write: BUILDS,
      alsoWrite: ["builds.build.openshift.io/docker", "builds.build.openshift.io/source"],
      gives: "secrets",
      action: "run a build with Secrets as its input",
    },
  ],
};
