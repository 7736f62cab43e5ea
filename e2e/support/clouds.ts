/** Exports of EKS, GKE and AKS, in the shapes that their tools print. */
export const arnOf = (name) => `arn:aws:iam::111122223333:${name}`;

/** Each policy is a short name such as Edit, with its namespaces after it. */
export function accessEntry(principal, username, ...policies) {
  const own = { clusterName: "shop", principalArn: arnOf(principal) };
  const associatedAccessPolicies = policies.map((text) => {
    const [name, ...namespaces] = text.split(" ");
    return {
      policyArn: `arn:aws:eks::aws:cluster-access-policy/AmazonEKS${name}Policy`,
      accessScope: { type: namespaces.length > 0 ? "namespace" : "cluster", namespaces },
    };
  });
  return [
    { accessEntry: { ...own, username, kubernetesGroups: [], type: "STANDARD" } },
    { associatedAccessPolicies, ...own },
  ];
}

export const iamPolicy = (...bindings) => ({
  bindings: bindings.map(([role, member, condition]) => ({ members: [member], role, condition })),
  etag: "BwX=",
  version: 3,
});

export const AKS_CLUSTER =
  "/subscriptions/s/resourceGroups/g/providers/Microsoft.ContainerService/managedClusters/shop";

const AZURE_ROLES = {
  Reader: "7f6c6a51-bcf8-42ba-9220-52d62157d7db",
  Writer: "a7ffa36f-339b-4b5c-8bdf-e2c188b2c0eb",
  Admin: "3498e952-d568-435e-9b2c-8d77e338d7f7",
  Owner: "8e3af657-a8ff-443c-a75c-2fe8c4bcb635",
};

export const assignment = (principalName, role, scope = AKS_CLUSTER, rest = {}) => ({
  principalId: `id-of-${principalName}`,
  principalName,
  principalType: "User",
  roleDefinitionId: `/subscriptions/s/providers/Microsoft.Authorization/roleDefinitions/${AZURE_ROLES[role] ?? role}`,
  roleDefinitionName: role,
  scope,
  condition: null,
  ...rest,
});

/** Several JSON values in a row, as a loop in a shell prints them. */
export const printed = (...values) =>
  values
    .flat()
    .map((each) => JSON.stringify(each, undefined, 4))
    .join("\n");
