/** Documents without a kind that tell a tool what to deploy. */
import { dig, textAt } from "../text/document.ts";
import { type Cause, chartName, listOf } from "./granting-kinds.ts";
import type { Json } from "./value-location.ts";

const GRANTING_RESOURCE =
  /"(?:kubernetes_(?:(?:cluster_)?role|manifest|config_map)|kubectl_|helm_release|kustomization_|flux_|argocd_|rancher2_|aws_eks_access|google_\w+_iam_|azurerm_role_assignment)/;

/** Whether the text of a Terraform plan or state has resources that could grant access. */
export function hasGrantingResource(json: string): boolean {
  return GRANTING_RESOURCE.test(json);
}

export function causeOfToolFile(document: Json, file: string): Cause | undefined {
  if ("terraform_version" in document) {
    const part = [document.planned_values, document.resource_changes, document.values, document.resources];
    if (hasGrantingResource(JSON.stringify(part)))
      return { type: "unexpanded", does: "is a Terraform plan or state with resources that may grant access", part };
  }
  const charts = listOf(document.releases).flatMap((release) => textAt(release, "chart") ?? []);
  if (charts.length > 0 || document.helmfiles || /(?:^|[/\\:])helmfile(?:\.ya?ml|\.d[/\\].*)$/.test(file)) {
    // One name would close the gap for all its charts.
    const names = new Set(charts).size === 1 ? charts.slice(0, 1).map(chartName) : [];
    return { type: "unexpanded", does: "makes helmfile install charts that are not rendered", names };
  }
  if (/(?:^|[/\\:])fleet\.ya?ml$/.test(file))
    return { type: "unexpanded", does: "is a Fleet bundle that is not expanded" };
  if (
    /(?:^|[/\\:])(?:devspace|garden|\w+\.garden|helmwave|\.kluctl|zarf)\.ya?ml$/.test(file) ||
    dig(document, "helmRepos")
  )
    return { type: "unexpanded", does: "tells a tool what to deploy" };
  return undefined;
}
