/** The kinds of object that a controller turns into other objects, or into access. */
import { dig, isRecord, textAt } from "../text/document.ts";
import { withoutInertValues } from "./inert-values.ts";
import { type Json, textOf } from "./value-location.ts";

/** Why a value is a gap. */
export interface Cause {
  readonly type: "unexpanded" | "generator" | "unreadable";
  /** To follow the object's name. */
  readonly does: string;
  /** In the place of the usual next step. */
  readonly hint?: string;
  /** Beside the object's own. */
  readonly names?: readonly string[];
  /** The part that bears on access, where the rest plainly does not. */
  readonly part?: unknown;
  /** The files that it reads without naming them, by their `root`. */
  readonly files?: RegExp;
}

/** Gives undefined for an object of the kind that plainly grants nothing. */
type Judge = (object: Json) => Cause | undefined;

export function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
}

/** The values under these keys, at any depth. */
export function valuesUnder(value: unknown, keys: RegExp): unknown[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesUnder(item, keys));
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, each]) => (keys.test(key) ? listOf(each) : valuesUnder(each, keys)));
}

/** A chart may be given by a URL, whose user or query can hold a token. */
function chartsOf({ spec }: Json): string[] {
  const sources = [spec, dig(spec, "template", "spec")].flatMap((each) => [
    ...listOf(dig(each, "source")),
    ...listOf(dig(each, "sources")),
  ]);
  return [dig(spec, "chart", "spec"), spec, ...sources]
    .map((each) => textAt(each, "chart") ?? textAt(each, "chartName"))
    .concat(textAt(spec, "forProvider", "chart", "name"))
    .flatMap((chart) => (chart === undefined ? [] : chartName(chart)));
}

export function chartName(address: string): string {
  return `chart:${address.replace(/\?.*/s, "").split("/").at(-1) ?? ""}`;
}

/** Fields that say when and how patiently to apply, and not what. */
const SCHEDULING =
  /^(?:interval|retryInterval|timeout|wait|dependsOn|healthChecks|healthCheckExprs|maxHistory|revisionHistoryLimit|info|remediation|cleanupOnFail|retry|automated)$/;
const HOLDS_SCHEDULING = /^(?:chart|spec|template|install|upgrade|rollback|syncPolicy|source|helm)$/;
const CHART_VALUES = /^(?:values|valuesObject)$/;

export function withoutScheduling(spec: unknown): unknown {
  if (!isRecord(spec)) return spec;
  const entries = Object.entries(spec).flatMap(([key, value]): [string, unknown][] => {
    const own = CHART_VALUES.test(key) ? withoutInertValues(value) : value;
    const kept = HOLDS_SCHEDULING.test(key) ? withoutScheduling(own) : own;
    const isEmptied = CHART_VALUES.test(key) && JSON.stringify(kept) === "{}";
    return SCHEDULING.test(key) || kept === undefined || isEmptied ? [] : [[key, kept]];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

const unexpanded: Judge = (object) => {
  const names = chartsOf(object);
  const does = names.length > 0 ? "installs a chart that is not rendered" : "applies objects that are not expanded";
  return { type: "unexpanded", does, names, part: withoutScheduling(object.spec) };
};

const followable: Judge = (object) => ({
  ...(unexpanded(object) as Cause),
  hint: "Run the command on the repository, with --render.",
});

function generator(operator: string, when: (object: Json) => boolean = () => true): Judge {
  const cause: Cause = { type: "generator", does: `makes ${operator} grant access`, names: [`operator:${operator}`] };
  return (object) => (when(object) ? cause : undefined);
}

const installsOperator: Judge = ({ spec }) => {
  const name = textAt(spec, "name") ?? textAt(spec, "source", "catalog", "packageName") ?? textAt(spec, "packageName");
  const names = name === undefined ? [] : [`operator:${name}`];
  return { type: "generator", does: "installs an operator with its roles", names };
};

const mentions = (pattern: RegExp) => (object: Json) => pattern.test(JSON.stringify({ ...object, metadata: null }));

const GRANTING_KIND =
  /Role|^\*$|\/\*$|\{\{|HelmRelease|Kustomization|Application|Subscription|Tenant|RBACDefinition|Group$/;

function namesGrantingKind(value: unknown): boolean {
  return valuesUnder(value, /^kinds?$/).some((kind) => GRANTING_KIND.test(textOf(kind)));
}

function changesAccess(rule: unknown): boolean {
  const [generate, mutate] = [dig(rule, "generate"), dig(rule, "mutate")];
  if (!generate && !mutate) return false;
  // Those who send the request are named by kind too.
  const matched = dig(mutate, "targets") ?? valuesUnder(dig(rule, "match"), /^resources$/);
  return (
    namesGrantingKind(generate ?? matched) || namesGrantingKind(mutate) || /aws-auth|roleRef/.test(JSON.stringify(rule))
  );
}

const kyverno: Judge = (object) => {
  const rules = listOf(dig(object, "spec", "rules")).filter(changesAccess);
  return rules.length > 0 ? { ...(generator("kyverno")(object) as Cause), part: rules } : undefined;
};

const mutatesRbac = ({ spec }: Json): boolean =>
  valuesUnder(spec, /^(?:apiGroups|groups)$/).some((group) => group === "*" || textOf(group).startsWith("rbac.")) &&
  valuesUnder(spec, /^(?:resources|kinds)$/).some((each) => /role|\*/i.test(JSON.stringify(each)));

const eksctl: Judge = ({ accessConfig, identityProviders, gitops, iamIdentityMappings }) => {
  const hasCreator =
    accessConfig !== undefined && dig(accessConfig, "bootstrapClusterCreatorAdminPermissions") !== false;
  // For a service such as EMR, eksctl writes a role and a binding itself.
  const services = [iamIdentityMappings].flat().filter((each) => dig(each, "serviceName"));
  const part = [hasCreator, identityProviders, gitops, services.length > 0 && services];
  const does = hasCreator
    ? "makes whoever creates the cluster its administrator, and does not say who that is"
    : "makes eksctl grant access";
  return part.some(Boolean) ? { type: "generator", does, names: ["operator:eksctl"], part } : undefined;
};

const skaffold: Judge = ({ deploy, manifests, profiles, requires }) => {
  const part = [deploy, manifests, profiles, requires];
  return /"helm"|"requires"|"hooks"|"git"|https?:/.test(JSON.stringify(part))
    ? { type: "unexpanded", does: "deploys charts or remote manifests", part }
    : undefined;
};

const GKE_ROLE = /roles\/(?:container\.|gke|owner|editor|viewer)|(?:projects|organizations)\/[^"]*\/roles\//;

/** API groups, kinds, and their judge. The first row that fits decides. */
const TABLE: readonly (readonly [RegExp, RegExp, Judge])[] = [
  [/^(?:helm|kustomize)\.toolkit\.fluxcd\.io$/, /./, followable],
  [/^helm\.fluxcd\.io$/, /./, unexpanded],
  [/^fluxcd\.controlplane\.io$/, /^(?:ResourceSet|FluxInstance)$/, unexpanded],
  [
    /^(?:infra\.contrib\.fluxcd\.io|templates\.weave\.works|tf\.(?:m\.)?upbound\.io|gitops\.kluctl\.io)$/,
    /./,
    unexpanded,
  ],
  [/^argoproj\.io$/, /^Application(?:Set)?$/, followable],
  [/^helm\.(?:cattle|k0sproject)\.io$/, /./, unexpanded],
  [/^fleet\.cattle\.io$/, /^(?:GitRepo|Bundle|HelmOp)$/, unexpanded],
  [
    /^(?:kappctrl\.k14s\.io|(?:data\.)?packaging\.carvel\.dev)$/,
    /^(?:App|Package(?:Install|Repository)?)$/,
    unexpanded,
  ],
  [/^(?:kubernetes|helm)\.(?:m\.)?crossplane\.io$/, /^(?:Object|Release)$/, unexpanded],
  [
    /^(?:apiextensions|pkg)\.crossplane\.io$/,
    /^(?:Composition|CompositeResourceDefinition|Provider|Configuration|Function)$/,
    unexpanded,
  ],
  [/^(?:addons|operator)\.cluster\.x-k8s\.io$/, /./, unexpanded],
  [/projectsveltos\.io$/, /^(?:(?:Cluster)?Profile|EventTrigger|RoleRequest)$/, unexpanded],
  [/^(?:work|apps)\.open-cluster-management\.io$/, /^(?:ManifestWork\w*|Subscription|HelmRelease)$/, unexpanded],
  [/^policy\.open-cluster-management\.io$/, /^(?:OperatorPolicy|PolicyGenerator)$/, unexpanded],
  [
    /^(?:configsync\.gke\.io|kro\.run|pulumi\.com)$/,
    /^(?:R(?:oot|epo)Sync|ResourceGraphDefinition|Stack)$/,
    unexpanded,
  ],
  [/^(?:install\.istio\.io|core\.oam\.dev)$/, /^(?:IstioOperator|Application)$/, unexpanded],
  [/^skaffold$/, /./, skaffold],
  [/^eksctl\.io$/, /^ClusterConfig$/, eksctl],
  [
    /^(?:operators\.coreos\.com|olm\.operatorframework\.io)$/,
    /^(?:Subscription|InstallPlan|ClusterExtension)$/,
    installsOperator,
  ],
  [/^rbacmanager\.reactiveops\.io$/, /./, generator("rbac-manager")],
  [
    /^capsule\.clastix\.io$/,
    /^(?:Tenant|TenantOwner|CapsuleConfiguration|(?:Global)?ProxySettings?)$/,
    generator("capsule"),
  ],
  [/^capsule\.clastix\.io$/, /TenantResource$/, generator("capsule", mentions(/Role/))],
  [/^kyverno\.io$/, /^(?:Cluster)?Policy$/, kyverno],
  [/^policies\.kyverno\.io$/, /GeneratingPolicy$/, generator("kyverno", mentions(/rbac\.|RoleBinding|rolebindings/))],
  [/^policies\.kyverno\.io$/, /MutatingPolicy$/, generator("kyverno", mutatesRbac)],
  [/^mutations\.gatekeeper\.sh$/, /^(?:Assign|ModifySet)$/, generator("gatekeeper", mutatesRbac)],
  [
    /^mutations\.gatekeeper\.sh$/,
    /^AssignMetadata$/,
    generator("gatekeeper", (object) => mutatesRbac(object) || mentions(/aggregate/)(object)),
  ],
  [/^admissionregistration\.k8s\.io$/, /^MutatingAdmissionPolicy$/, generator("kube-apiserver", mutatesRbac)],
  [/^apiserver\.(?:config\.)?k8s\.io$/, /^Auth(?:entication|orization)Configuration$/, generator("kube-apiserver")],
  [/^abac\.authorization\.kubernetes\.io$/, /./, generator("kube-apiserver")],
  [/^management\.cattle\.io$/, /Role/, generator("rancher")],
  [/^hnc\.x-k8s\.io$/, /./, generator("hnc")],
  [/kiosk\.sh$/, /^(?:Account|Space|Template(?:Instance)?)$/, generator("kiosk")],
  [/^(?:iam|tenant)\.kubesphere\.io$/, /Role|Group|Workspace/, generator("kubesphere")],
  [/^kubeflow\.org$/, /^Profile$/, generator("kubeflow")],
  [/^redhatcop\.redhat\.io$/, /^GroupSync$/, generator("group-sync-operator")],
  [
    /^redhatcop\.redhat\.io$/,
    /^(?:Namespace|Group|User)Config$|^Patch$/,
    generator("namespace-configuration-operator", mentions(/Role/)),
  ],
  [/^$/, /^LDAPSyncConfig$/, generator("openshift")],
  [/^template\.openshift\.io$/, /^TemplateInstance$/, generator("openshift", mentions(/Role/))],
  [/^eks\.services\.k8s\.aws$/, /^(?:AccessEntry|IdentityProviderConfig|Addon)$/, generator("ack")],
  [/^iamauthenticator\.k8s\.aws$/, /./, generator("aws-iam-authenticator")],
  [/^eks\.aws\.(?:m\.)?(?:upbound|crossplane)\.io$/, /^(?:Access|IdentityProvider|Addon)/, generator("crossplane")],
  [/^cloudplatform\.gcp\.(?:m\.)?upbound\.io$/, /IAM/, generator("crossplane", mentions(GKE_ROLE))],
  [/^iam\.cnrm\.cloud\.google\.com$/, /^IAM(?:Partial)?Policy/, generator("config-connector", mentions(GKE_ROLE))],
  [/^iam\.cnrm\.cloud\.google\.com$/, /^IAMCustomRole$/, generator("config-connector", mentions(/container\./))],
  [/^authorization\.azure\.(?:com|(?:m\.)?upbound\.io)$/, /^Role/, generator("azure-service-operator")],
  [
    /^controlplane\.cluster\.x-k8s\.io$/,
    /Managed/,
    generator("cluster-api", mentions(/iamAuthenticatorConfig|accessEntries/)),
  ],
  // These only check or describe, whatever they name.
  [/gatekeeper\.sh$|kyverno\.io$|^wgpolicyk8s\.io$|^aquasecurity\.github\.io$|\.k8s\.io$/, /./, () => undefined],
];

/** Undefined for a kind that the table does not know. */
export function judgeOf(group: string, kind: string): Judge | undefined {
  return TABLE.find(([groups, kinds]) => groups.test(group) && kinds.test(kind))?.[2];
}
