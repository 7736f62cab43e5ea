/** The commands that make each cloud's export. Rolegraph itself never calls a cloud. */
import type { Cloud } from "@rolegraph/rbac";

export const CLOUD_NAMES: Readonly<Record<Cloud, string>> = { eks: "EKS", gke: "GKE", aks: "AKS" };

export const EXPORT_COMMANDS: Readonly<Record<Cloud, string>> = {
  eks: "{ aws eks describe-cluster --name CLUSTER --output json; for arn in $(aws eks list-access-entries --cluster-name CLUSTER --query accessEntries --output text); do for what in describe-access-entry list-associated-access-policies; do aws eks $what --cluster-name CLUSTER --principal-arn $arn --output json; done; done; } > access.json",
  gke: "gcloud projects get-ancestors-iam-policy PROJECT --format json > access.json",
  aks: "{ az aks show -g GROUP -n CLUSTER -o json; az role assignment list --all --include-inherited -o json; az role definition list --custom-role-only -o json; } > access.json",
};

export const exportHint = (cloud: Cloud): string =>
  `Run this, and give the file with --members: ${EXPORT_COMMANDS[cloud]}`;
