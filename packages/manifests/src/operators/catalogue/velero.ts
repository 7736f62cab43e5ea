import type { OperatorDescription } from "@rolegraph/rbac";

const LESS = "Bind Velero's account to less than cluster-admin.";

/** Its cache holds no namespace but its own. */
export const velero: OperatorDescription = {
  name: "velero",
  title: "Velero",
  containers: [{ image: "*velero*", argument: "server", exceptArgument: ["node-agent", "restic"] }],
  usually: { namespace: "velero", clusterRole: "cluster-admin" },
  harmless: ["*.velero.io"],
  steps: [
    {
      write: ["restores.velero.io"],
      alsoWrite: ["backupstoragelocations.velero.io"],
      gives: "own-account",
      action: "have Velero restore a backup of its own making",
      when: [{ ownNamespace: true }],
      closedBy: LESS,
    },
    {
      write: ["restores.velero.io"],
      gives: "own-account",
      action: "have Velero restore a backup",
      when: [{ ownNamespace: true }],
      condition: "A backup holds such objects, or the subject can write to where backups are stored.",
      closedBy: LESS,
    },
    {
      write: ["backups.velero.io", "schedules.velero.io"],
      alsoWrite: ["downloadrequests.velero.io", "backupstoragelocations.velero.io"],
      gives: "all-secrets",
      action: "have Velero back up Secrets, and fetch the backup",
      when: [{ ownNamespace: true }],
    },
  ],
};
