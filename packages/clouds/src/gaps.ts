/** What a cloud allows and Rolegraph cannot judge. */
import { GIVEN_LIST } from "@rolegraph/manifests";
import {
  accessPolicyOf,
  type Binding,
  type Cloud,
  CLOUDS,
  describeAccessPolicy,
  type Gap,
  gapOf,
  type MemberList,
  memoize,
  openGaps,
  type Policy,
} from "@rolegraph/rbac";
import { CLOUD_NAMES, EXPORT_COMMANDS, exportHint } from "./commands.ts";

/** Ends the name of a role that is given under a condition. */
export const CONDITIONAL = " under a condition";

/** The bindings that each cloud puts into its clusters. */
const OWN_BINDINGS: Readonly<Record<Cloud, RegExp>> = {
  eks: /^eks:(?:node-manager|addon-manager|node-bootstrapper|cluster-event-watcher)$/,
  gke: /^(?:gce:(?:beta:)?kubelet-certificate-(?:bootstrap|rotation)|system:gcp-controller-manager|system:gke-common-webhooks)$/,
  aks: /^aks-(?:service-rolebinding|cluster-admin-binding(?:-aad)?)$/,
};

/** In this mode EKS reads aws-auth too, which Rolegraph never takes from a cluster. */
function lacksAwsAuth(lists: readonly MemberList[]): boolean {
  return (
    lists.some(
      ({ name, authenticationMode = "" }) => name === GIVEN_LIST && authenticationMode.includes("CONFIG_MAP"),
    ) &&
    !lists.some(
      ({ name, members }) =>
        name.includes("aws-auth") || members.some(({ principal, isAccessEntry }) => principal && !isAccessEntry),
    )
  );
}

/** For a cluster that is recognisably a cloud's and whose export is not given, and for an export that is not whole. */
export const gapsOverClouds = memoize((policy: Policy): readonly Gap[] => {
  const { memberLists = [], gaps } = policy.snapshot;
  // Whoever was not given the lists is told so already.
  if (gaps.some(({ type }) => type === "members")) return [];
  const isGiven = (cloud: Cloud): boolean =>
    memberLists.some(
      ({ clouds, members }) =>
        clouds?.includes(cloud) ?? (cloud === "eks" && members.some(({ accessPolicies }) => accessPolicies)),
    );
  const omissions = memberLists.flatMap((each) => each.omissions ?? []);
  const lacking = CLOUDS.filter(
    (cloud) =>
      !omissions.some((each) => each.cloud === cloud) &&
      policy.bindingsIn(undefined).some(({ name }) => OWN_BINDINGS[cloud].test(name)) &&
      !isGiven(cloud),
  );
  const all = lacking.map((cloud) =>
    gapOf(
      "access-policy",
      `This is a cluster of ${CLOUD_NAMES[cloud]}, which also grants access outside RBAC, and its export is not given`,
      {
        hint: exportHint(cloud),
        names: [`cloud:${cloud}`],
      },
    ),
  );
  for (const { cloud, what } of omissions)
    all.push(
      gapOf("access-policy", `The export of ${CLOUD_NAMES[cloud]} lacks ${what}`, {
        hint: exportHint(cloud),
        names: [`cloud:${cloud}`],
      }),
    );
  if (lacksAwsAuth(memberLists))
    all.push(
      gapOf("access-policy", "This cluster of EKS also lets in whom aws-auth names, and that ConfigMap is not given", {
        hint: "Give what kubectl get configmap aws-auth -n kube-system -o yaml prints with --members. If there is none, close the gap in rolegraph.yaml with cloud: aws-auth",
        names: ["cloud:aws-auth", "cloud:eks"],
      }),
    );
  return openGaps(all, policy.snapshot);
});

export function missingExportOf(policy: Policy): { cloud: string; command: string } | undefined {
  const cloud = CLOUDS.find((each) => gapsOverClouds(policy).some(({ names }) => names?.[0] === `cloud:${each}`));
  return cloud && { cloud: CLOUD_NAMES[cloud], command: EXPORT_COMMANDS[cloud] };
}

/** For a binding whose role is not known. */
export function unjudgedGapOf(binding: Binding): Gap {
  const { roleRef, subjects, source, authorizer } = binding;
  const holder = subjects[0]?.name ?? "";
  const definition = {
    gke: "Add what gcloud iam roles describe prints of a custom role",
    aks: "Add what az role definition list prints of a custom role",
  };
  const first = roleRef.name.endsWith(CONDITIONAL)
    ? "Review the condition,"
    : authorizer === "gke" || authorizer === "aks"
      ? `${definition[authorizer]}, or review it`
      : "Review it";
  return gapOf("access-policy", describeAccessPolicy(holder, accessPolicyOf(binding)), {
    source,
    hint: `${first} and close the gap in rolegraph.yaml with role: ${roleRef.name}`,
    names: [`role:${roleRef.name}`, `${subjects[0]?.kind === "Group" ? "group" : "user"}:${holder}`],
  });
}
