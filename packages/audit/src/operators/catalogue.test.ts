import { OPERATORS } from "@rolegraph/manifests";
import { expect, test } from "vitest";
import { faultOfOperator, operatorSchema } from "../../../manifests/src/operators/schema.ts";
import {
  allowed,
  bound,
  definition,
  deployment,
  guarded,
  object,
  policyOfManifests,
  wayOfAnn,
} from "../testing/operators.ts";

/** The operator runs in ops, as cluster-admin. Ann writes in team, unless a row says otherwise. */
const operator = (image, words = "") => [
  deployment("ops/operator", image, words),
  bound("ops/operator", "cluster-admin"),
];
/** An operator that may do nothing itself. */
const weak = (image, words = "") => [deployment("ops/operator", image, words)];
const writes = (resources, namespace = "team") => allowed("ann", "create", resources, namespace || undefined);
const ROOT = bound("team/root", "cluster-admin");
const SECRETS = "secrets in team";

const ARGO = ["quay.io/argoproj/argocd:v3", "/usr/local/bin/argocd-application-controller"];
const SETS = deployment("ops/sets", ARGO[0], "/usr/local/bin/argocd-applicationset-controller");
const project = (...sourceNamespaces) =>
  object("argoproj.io/v1alpha1", "AppProject", "ops/p", { spec: { sourceNamespaces } });
const OLM = operator("quay.io/operator-framework/olm@sha256:ab", "/bin/catalog");
const operatorGroup = (spec) => object("operators.coreos.com/v1", "OperatorGroup", "team/g", { spec });
const prometheus = (spec) => [
  object("monitoring.coreos.com/v1", "Prometheus", "ops/main", { spec: { serviceAccountName: "scraper", ...spec } }),
  bound("ops/scraper", "cluster-admin"),
];
const PROMETHEUS = "quay.io/prometheus-operator/prometheus-operator:v0.80.0";
const [KEDA, CERTS, ESO] = [
  "ghcr.io/kedacore/keda:2",
  "quay.io/jetstack/cert-manager-controller:v1",
  "ghcr.io/external-secrets/external-secrets:v1",
];
const STORES = "secretstores.external-secrets.io";

/** What both have, what opens the way, what stands in its place to close it, and where the way leads. */
const ROWS = [
  [
    "a Flux Kustomization",
    writes("kustomizations.kustomize.toolkit.fluxcd.io"),
    operator("ghcr.io/fluxcd/kustomize-controller:v1"),
    operator("ghcr.io/fluxcd/kustomize-controller:v1", "--default-service-account=default"),
  ],
  [
    "a Flux HelmRelease",
    writes("helmreleases.helm.toolkit.fluxcd.io"),
    operator("mirror.example:5000/helm-controller"),
    operator("mirror.example:5000/helm-controller", "--watch-all-namespaces=false"),
  ],
  [
    "a source that Flux applies",
    operator("ghcr.io/fluxcd/kustomize-controller:v1", "--default-service-account=default"),
    allowed("ann", "patch", "gitrepositories.source.toolkit.fluxcd.io", "ops"),
    allowed("ann", "patch", "gitrepositories.source.toolkit.fluxcd.io", "team"),
  ],
  [
    "Argo CD's ConfigMaps",
    operator(...ARGO),
    allowed("ann", "patch", "configmaps", "ops", ["argocd-rbac-cm"]),
    [allowed("ann", "patch", "configmaps", "ops", ["other"]), allowed("ann", "create", "configmaps", "ops")],
  ],
  [
    "Argo CD's Secret",
    operator(...ARGO),
    allowed("ann", "update", "secrets", "ops", ["argocd-secret"]),
    allowed("ann", "update", "secrets", "team", ["argocd-secret"]),
  ],
  [
    "an Application in Argo CD's namespace",
    operator(...ARGO),
    writes("applications.argoproj.io", "ops"),
    writes("applications.argoproj.io"),
  ],
  [
    "an Application elsewhere",
    [writes("applications.argoproj.io"), operator(ARGO[0], `${ARGO[1]} --application-namespaces te*`)],
    project("/^tea.*$/"),
    project("other"),
  ],
  [
    "an ApplicationSet",
    [operator(...ARGO), SETS],
    writes("applicationsets.argoproj.io", "ops"),
    writes("applicationsets.argoproj.io"),
  ],
  [
    "an ApplicationSet's generator",
    writes("applicationsets.argoproj.io", "ops"),
    SETS,
    deployment("ops/sets", ARGO[0], "argocd-applicationset-controller --token-ref-strict-mode"),
    "secrets in ops",
  ],
  ["an AppProject", operator(...ARGO), writes("appprojects.argoproj.io", "ops"), writes("appprojects.argoproj.io")],
  [
    "a HelmChart of k3s",
    [writes("helmcharts.helm.cattle.io"), definition("helmcharts.helm.cattle.io")],
    [],
    weak("rancher/helm-controller", "JOB_CLUSTER_ROLE=view"),
  ],
  [
    "an Object of Crossplane",
    writes("objects.kubernetes.m.crossplane.io"),
    operator("xpkg.crossplane.io/crossplane-contrib/provider-kubernetes:v1"),
    weak("xpkg.crossplane.io/crossplane-contrib/provider-kubernetes:v1"),
  ],
  [
    "a cluster-scoped Object of Crossplane",
    operator("upbound/provider-kubernetes"),
    writes("objects.kubernetes.crossplane.io", ""),
    writes("objects.kubernetes.crossplane.io"),
  ],
  [
    "a Subscription",
    [OLM, writes("subscriptions.operators.coreos.com")],
    operatorGroup({}),
    operatorGroup({ serviceAccountName: "capped" }),
  ],
  [
    "an OperatorGroup",
    [OLM, writes("subscriptions.operators.coreos.com")],
    writes("operatorgroups.operators.coreos.com"),
    [],
  ],
  [
    "a Restore",
    operator("velero/velero:v1", "/velero server"),
    writes("restores.velero.io", "ops"),
    writes("restores.velero.io"),
  ],
  [
    "a Backup",
    [weak("velero/velero:v1", "/velero server"), writes("backups.velero.io", "ops")],
    writes("downloadrequests.velero.io", "ops"),
    [],
    SECRETS,
  ],
  [
    "a ClusterPolicy",
    operator("reg.kyverno.io/kyverno/background-controller:v1"),
    writes("clusterpolicies.kyverno.io", ""),
    writes("clusterpolicies.kyverno.io"),
  ],
  [
    "a Policy of Kyverno",
    [operator("reg.kyverno.io/kyverno/kyverno:v1"), ROOT],
    writes("policies.kyverno.io"),
    writes("policies.kyverno.io", "other"),
  ],
  ["a Workflow", [writes("workflows.argoproj.io"), operator("quay.io/argoproj/workflow-controller:v3")], ROOT, []],
  [
    "a Workflow under a managed namespace",
    [writes("workflows.argoproj.io"), ROOT],
    weak("argoproj/workflow-controller", "--managed-namespace other"),
    weak("argoproj/workflow-controller", "--namespaced --managed-namespace other"),
  ],
  [
    "a TaskRun",
    [writes("taskruns.tekton.dev"), ROOT],
    weak("ghcr.io/tektoncd/pipeline/controller-10a3e3"),
    weak("ghcr.io/tektoncd/pipeline/controller-10a3e3", "-namespace other"),
  ],
  [
    "a Service of Knative",
    [
      writes("services.serving.knative.dev", "open"),
      operator("gcr.io/knative-releases/knative.dev/serving/cmd/controller"),
    ],
    bound("open/root", "cluster-admin"),
    [],
  ],
  [
    "a ScaledJob",
    [writes("scaledjobs.keda.sh"), ROOT],
    weak(KEDA, "WATCH_NAMESPACE=a,team"),
    weak(KEDA, "WATCH_NAMESPACE=a,b"),
  ],
  [
    "a Prometheus",
    [writes("prometheuses.monitoring.coreos.com"), ROOT],
    weak(PROMETHEUS, "--deny-namespaces=team --prometheus-instance-namespaces=a --prometheus-instance-namespaces=team"),
    weak(PROMETHEUS, "--deny-namespaces=team"),
  ],
  [
    "a Cluster of CloudNativePG",
    [writes("clusters.postgresql.cnpg.io"), ROOT],
    weak("ghcr.io/cloudnative-pg/cloudnative-pg:1", "controller"),
    weak("ghcr.io/cloudnative-pg/cloudnative-pg:1", "controller WATCH_NAMESPACE=ops"),
  ],
  [
    "a Notebook",
    [writes("notebooks.kubeflow.org"), operator("ghcr.io/kubeflow/kubeflow/notebook-controller")],
    ROOT,
    [],
  ],
  ["a DeploymentConfig", writes("deploymentconfigs.apps.openshift.io"), ROOT, []],
  [
    "a custom build",
    [writes("builds.build.openshift.io"), ROOT],
    writes("builds.build.openshift.io/custom"),
    writes("builds.build.openshift.io/docker"),
  ],
  [
    "a TriggerAuthentication",
    writes("triggerauthentications.keda.sh scaledobjects.keda.sh"),
    weak(KEDA),
    weak(KEDA, "KEDA_RESTRICT_SECRET_ACCESS=True"),
    SECRETS,
  ],
  [
    "a ServiceMonitor",
    [writes("servicemonitors.monitoring.coreos.com"), operator(PROMETHEUS)],
    prometheus({}),
    prometheus({ arbitraryFSAccessThroughSMs: { deny: true } }),
  ],
  [
    "a Certificate",
    writes("certificates.cert-manager.io"),
    weak(CERTS),
    weak(CERTS, "--controllers=*,-certificaterequests-approver"),
    "credentials",
  ],
  ["an Issuer", writes("issuers.cert-manager.io"), weak(CERTS), weak(CERTS, "--namespace=ops"), SECRETS],
  [
    "an ExternalSecret",
    writes("externalsecrets.external-secrets.io"),
    weak(ESO),
    weak(ESO, "--enable-cluster-store-reconciler=false"),
    "credentials",
  ],
  [
    "a SecretStore",
    [writes(`${STORES} externalsecrets.external-secrets.io`), weak(ESO), ROOT],
    allowed("ops/operator", "create", "serviceaccounts/token"),
    [],
  ],
  [
    "an Ingress",
    writes("ingresses.networking.k8s.io"),
    operator("registry.k8s.io/ingress-nginx/controller:v1"),
    operator("registry.k8s.io/ingress-nginx/controller:v1", "--watch-namespace=$(POD_NAMESPACE) POD_NAMESPACE=ops"),
  ],
  [
    "a TenantResource",
    writes("tenantresources.capsule.clastix.io"),
    operator("ghcr.io/projectcapsule/capsule:v0.10.0"),
    weak("ghcr.io/projectcapsule/capsule:v0.10.0"),
  ],
];

const wayWith = (common, own, goal) =>
  wayOfAnn(policyOfManifests([guarded("team"), guarded("other"), guarded("ops"), ...[common, own].flat(2)]), goal);

test.each(ROWS)("writing %s opens a way, and no other", (_, common, opens, closes, goal = "cluster-admin") => {
  expect(wayWith(common, opens, goal)?.[0].operator).toBeDefined();
  expect(wayWith(common, closes, goal)).toBeUndefined();
});

test("each operator of the catalogue is in some row, and is described as rolegraph.yaml would", () => {
  const used = ROWS.map(([, common, opens, , goal]) => wayWith(common, opens, goal)[0].operator.name);
  expect(OPERATORS.map(({ name }) => name).filter((name) => !used.includes(name))).toEqual([]);
  expect(
    OPERATORS.flatMap((each) => operatorSchema().safeParse(each).error?.message ?? faultOfOperator(each) ?? []),
  ).toEqual([]);
});
