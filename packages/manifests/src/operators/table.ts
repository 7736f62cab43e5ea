/** The operators that Rolegraph knows. */
import type { OperatorDescription } from "@rolegraph/rbac";
import { argoCd, argoCdApplicationSets } from "./catalogue/argo-cd.ts";
import { argoWorkflows } from "./catalogue/argo-workflows.ts";
import { capsule } from "./catalogue/capsule.ts";
import { certManager } from "./catalogue/cert-manager.ts";
import { cloudNativePg } from "./catalogue/cloudnative-pg.ts";
import { crossplaneKubernetes } from "./catalogue/crossplane-kubernetes.ts";
import { externalSecrets } from "./catalogue/external-secrets.ts";
import { fluxKustomize, fluxHelm } from "./catalogue/flux.ts";
import { ingressNginx } from "./catalogue/ingress-nginx.ts";
import { k3sHelm } from "./catalogue/k3s-helm.ts";
import { keda } from "./catalogue/keda.ts";
import { knativeServing } from "./catalogue/knative-serving.ts";
import { kubeflow } from "./catalogue/kubeflow.ts";
import { kyverno, kyvernoBackground } from "./catalogue/kyverno.ts";
import { olm } from "./catalogue/olm.ts";
import { openShift } from "./catalogue/openshift.ts";
import { prometheusOperator } from "./catalogue/prometheus-operator.ts";
import { tekton } from "./catalogue/tekton.ts";
import { velero } from "./catalogue/velero.ts";

export const OPERATORS: readonly OperatorDescription[] = [
  fluxKustomize,
  fluxHelm,
  argoCd,
  argoCdApplicationSets,
  kyverno,
  kyvernoBackground,
  prometheusOperator,
  k3sHelm,
  crossplaneKubernetes,
  olm,
  velero,
  argoWorkflows,
  tekton,
  knativeServing,
  keda,
  cloudNativePg,
  kubeflow,
  openShift,
  certManager,
  externalSecrets,
  ingressNginx,
  capsule,
];
