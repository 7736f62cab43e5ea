/** Which of Terraform's resources could grant access in a cluster. */
import { holdsGrantingManifest, runsGrantingCommand } from "@rolegraph/manifests";
import { type HclBlock, literalOf } from "./hcl.ts";

export interface Granting {
  /** To follow the resource's address. */
  readonly does: string;
  /** The attributes and blocks that bear on access, where the others plainly do not. */
  readonly only?: RegExp;
}

/** Providers whose resources stay outside clusters, but for those in the table below. */
const OUTSIDE_CLUSTERS = new Set(
  `aws awscc google azurerm azuread random null terraform local tls time archive template cloudinit http dns acme
  github gitlab tfe cloudflare fastly akamai ns1 dnsimple digitalocean hcloud linode vultr scaleway ovh openstack vsphere proxmox libvirt
  datadog grafana newrelic pagerduty opsgenie pingdom sentry statuscake uptimerobot elasticsearch opensearch elasticstack
  postgresql mysql mongodbatlas snowflake kafka confluent rabbitmq minio b2 docker harbor artifactory
  vault sops onepassword bitwarden doppler okta auth0 keycloak authentik tailscale unifi slack`.split(/\s+/),
);

/** Registry modules that only make networks, storage and the like. */
export const HARMLESS_MODULE =
  /^(?:registry\.(?:terraform\.io|opentofu\.org)\/)?(?:terraform-aws-modules\/(?:vpc|s3-bucket|rds|rds-aurora|security-group|acm|route53|alb|sqs|sns|kms|ecr|dynamodb-table|cloudfront|efs|elasticache)\/aws|terraform-google-modules\/(?:network|cloud-storage|sql-db|cloud-nat|cloud-dns)\/google|cloudposse\/label\/null)(?:\/\/modules\/[\w-]+)?$/;

/** Unless the attribute is a literal that the pattern does not match. */
function mayBe(attribute: string, pattern: RegExp): (block: HclBlock) => boolean {
  return ({ attributes }) => {
    const value = literalOf(attributes.get(attribute));
    return value === undefined || pattern.test(value);
  };
}

function mayBeAwsAuth({ blocks }: HclBlock, content: () => string): boolean {
  const metadata = blocks.find(({ type }) => type === "metadata");
  const name = literalOf(metadata?.attributes.get("name"));
  return name === undefined ? /aws-auth|kube-system|map(?:Roles|Users)/.test(content()) : name === "aws-auth";
}

/** `content` gives the block with all that it refers to. */
type Row = readonly [type: RegExp, granting: Granting, when?: (block: HclBlock, content: () => string) => boolean];

const TABLE: readonly Row[] = [
  [/^kubernetes_(?:cluster_)?role(?:_v1)?$/, { does: "defines a role" }],
  [/^kubernetes_(?:cluster_)?role_binding(?:_v1)?$/, { does: "binds a role" }],
  [
    /^(?:kubernetes|kubectl|k8s)_manifest$/,
    { does: "applies a manifest" },
    (_block, content) => !isPlainManifest(content()),
  ],
  [/^kubernetes_config_map/, { does: "may map IAM identities in aws-auth" }, mayBeAwsAuth],
  [/^kubernetes_(?:labels|annotations)$/, { does: "may change which roles are aggregated" }, mayBe("kind", /Role/)],
  [/^kubernetes_certificate_signing_request/, { does: "may issue a user's certificate" }],
  [/^helm_release$/, { does: "installs a chart" }],
  [/^(?:aws|awscc)_eks_(?:access_|identity_provider_config)/, { does: "gives access to an EKS cluster" }],
  [
    /^(?:aws|awscc)_eks_(?:addon|capability)$|^azurerm_\w*(?:flux_configuration|cluster_extension)$/,
    { does: "installs an add-on" },
  ],
  [/^(?:aws|awscc)_eks_cluster$/, { does: "decides who administers an EKS cluster", only: /^(?:name|access_config)$/ }],
  [
    /^aws_(?:iam_\w*policy|cloudformation_stack\w*|cloudcontrolapi_resource)$/,
    { does: "may give access to an EKS cluster" },
    (_block, content) =>
      /eks:(?:\*|\w*Access(?:Entry|Policy)|Create\*)|AWS::EKS::|AWSQS::|template_url/.test(content()),
  ],
  [
    /^google_(?:project|folder|organization)_iam_(?:member|binding|policy)$/,
    { does: "may give access to GKE clusters" },
    mayBe(
      "role",
      /^(?!roles\/)|^roles\/(?:container\.|gke|owner|editor|viewer|admin|writer|reader|iam\.security|resourcemanager)/,
    ),
  ],
  [
    /^google_\w+_iam_custom_role$/,
    { does: "may give access to GKE clusters" },
    (_block, content) => /container\.|data\./.test(content()),
  ],
  [/^google_gke_hub_(?:feature|scope_rbac|membership_rbac|\w+_iam_)/, { does: "may give access to a GKE fleet" }],
  [
    /^google_container_(?:\w+_)?cluster$/,
    {
      does: "decides how a GKE cluster authorizes",
      only: /^(?:name|enable_legacy_abac|master_auth|authenticator_groups_config|authorization|rbac_binding_config)$/,
    },
  ],
  [
    /^azurerm_(?:pim_\w+_)?role_assignment$/,
    { does: "may give access to AKS clusters" },
    mayBe(
      "role_definition_name",
      /^(?!Storage |Key Vault |Acr|Network |(?:Private )?DNS |Monitoring |Log Analytics |Reader$)/,
    ),
  ],
  [
    /^azurerm_(?:role_definition|\w+_template_deployment)$/,
    { does: "may give access to AKS clusters" },
    (_block, content) => /ContainerService|Microsoft\.(?:Kubernetes|Authorization)|"\*"/i.test(content()),
  ],
  [
    /^azurerm_kubernetes_cluster$/,
    {
      does: "decides who administers an AKS cluster",
      only: /^name$|role_based_access_control|^local_account_disabled$/,
    },
  ],
  [/^vault_kubernetes_secret_backend_role$/, { does: "lets Vault bind roles" }],
];

const PLAIN_KINDS =
  /^(?:Service|Ingress|IngressClass|NetworkPolicy|Namespace|StorageClass|PersistentVolumeClaim|PodDisruptionBudget|HorizontalPodAutoscaler|ResourceQuota|LimitRange|PriorityClass|ServiceMonitor|PodMonitor|PrometheusRule|Certificate|(?:Cluster)?Issuer|Gateway|HTTPRoute|NodePool|EC2NodeClass)$/;

/** Whether the manifest is written in place, as one object of a kind that grants nothing. */
function isPlainManifest(content: string): boolean {
  const isInPlace = /^(?:manifest=\{|yaml_body=<<(?![^]*[$%]\{))/m.test(content);
  const kinds = [...content.matchAll(/\bkind"?\s*[=:]\s*(?:"([^"\n]*)"(?=[,}\n])|(\S*))/g)];
  const isQuoted = /^manifest=/m.test(content);
  return (
    isInPlace &&
    kinds.length > 0 &&
    kinds.every(([, quoted, bare]) => PLAIN_KINDS.test(quoted ?? (isQuoted ? "" : (bare ?? "")))) &&
    !/rbac|roleRef|^---/m.test(content)
  );
}

export function providerOf(resourceType: string): string {
  return resourceType.split("_")[0] ?? "";
}

export function reachesClusters(provider: string): boolean {
  return !OUTSIDE_CLUSTERS.has(provider.replace(/-beta$/, ""));
}

/** Resources that pass text on to something that may apply or run it. */
const CARRIES_TEXT =
  /^kubernetes_(?:config_map|secret|job|cron_job|pod|deployment|daemon|stateful)|^local_|_repository_file$|instance$|_launch_template$|_ssm_|^hcloud_server$|_droplet$|_virtual_machine/;

/** `provider` is the name in the provider's source, which a module may call otherwise. */
export function grantingOf(block: HclBlock, provider: string, content: () => string): Granting | undefined {
  const [type = ""] = block.labels;
  if (block.blocks.some((each) => each.type === "provisioner")) return { does: "runs a provisioner" };
  if (block.type === "data" && type === "external") return { does: "runs a program" };
  if (block.type !== "resource") return undefined;
  const row = TABLE.find(([pattern, , when]) => pattern.test(type) && (when?.(block, content) ?? true));
  if (row) return row[1];
  const isKnown =
    provider === "kubernetes" || !reachesClusters(provider) || TABLE.some(([pattern]) => pattern.test(type));
  if (!isKnown) return { does: "belongs to a provider that may change a cluster" };
  if (!CARRIES_TEXT.test(type)) return undefined;
  const text = content().replaceAll("\\n", "\n");
  return holdsGrantingManifest(text) || runsGrantingCommand(text.replaceAll('","', " "))
    ? { does: "holds a manifest or command that grants access" }
    : undefined;
}
