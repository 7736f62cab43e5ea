/** Reads what `terraform show -json` prints of a plan or a state, and a state file itself. */
import { compareText } from "@rolegraph/rbac";
import { chartName, listOf } from "../collect/granting-kinds.ts";
import { withoutInertValues } from "../collect/inert-values.ts";
import { type Json, textOf } from "../collect/value-location.ts";
import type { FoundGap } from "../gaps.ts";
import { canonicalJson, valuesIn } from "../text/canonical.ts";
import { dig, type FieldPath, isRecord, textAt } from "../text/document.ts";
import { isKnown, objectOfResource, typedKindOf, UNKNOWN_VALUE } from "./objects.ts";
import { type Instance, instancesIn } from "./resources.ts";

export type PlanSide = "before" | "after";

/** The kind under which a plan is counted. */
export const TERRAFORM_PLAN = "Terraform plan";

type ResourceGap = Omit<FoundGap, "root" | "source">;

export interface ReadResource {
  readonly address: string;
  /** In the document. */
  readonly path: FieldPath;
  readonly objects: readonly Json[];
  /** The roles and bindings that the plan destroys, also in order to create them anew. */
  readonly deleted: readonly Json[];
  readonly gap?: ResourceGap;
  /** The values of an EKS access entry, or of a policy's association with one. */
  readonly access?: Json;
}

const GRANTING_TYPE =
  /^(?:kubernetes_(?:labels|annotations|config_map_v1_data|certificate_signing_request)|k8s_|kubectl_|helm_release|kustomization_|flux_|argocd_|rancher2_|kbst_|carvel_|aws(?:cc)?_eks_(?:access|addon|identity)|google_(?:project|folder|organization)_iam_|google_gke_hub_|azurerm_role_(?:assignment|definition)|vault_kubernetes_secret_backend_role)/;
/** Kinds of which an unknown part is no gap. */
const INERT_KIND =
  /^(?:ServiceAccount|Service|Ingress|NetworkPolicy|Secret|ConfigMap|PersistentVolumeClaim|Certificate)$/;
const REDACTED = "(sensitive value)";

export function isTerraformOutput(document: Json): boolean {
  const hasParts = ["planned_values", "resource_changes", "values"].some((key) => key in document);
  return "terraform_version" in document
    ? hasParts || "resources" in document
    : hasParts && "format_version" in document;
}

function redacted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(redacted);
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, redacted(each)]));
  return value === REDACTED ? UNKNOWN_VALUE : value;
}

/** The provider calls every `yaml_body` sensitive, and shows the same text without the fields that are. */
function objectsOfKubectl({ values, raw }: Instance): unknown[] {
  const hasSecrets = listOf(raw.sensitive_fields).length > 0;
  const text = textAt(raw, "yaml_body_parsed") ?? (hasSecrets ? undefined : textAt(raw, "yaml_body"));
  const namespace = values.override_namespace;
  return ((text === undefined ? undefined : valuesIn(text)) ?? [UNKNOWN_VALUE])
    .map(redacted)
    .map((object) =>
      namespace && isRecord(object) && isRecord(object.metadata)
        ? { ...object, metadata: { ...object.metadata, namespace } }
        : object,
    );
}

/** Undefined for a type that writes no object that is read. */
function objectsOf(instance: Instance): unknown[] | undefined {
  const { type, values } = instance;
  if (type === "kubernetes_manifest") return [values.manifest ?? UNKNOWN_VALUE];
  if (type === "kubectl_manifest") return objectsOfKubectl(instance);
  const kind = typedKindOf(type);
  return kind === undefined ? undefined : [objectOfResource(kind, values)];
}

function mayGrant(object: unknown): boolean {
  const [kind, name] = [dig(object, "kind"), dig(object, "metadata", "name")];
  return !INERT_KIND.test(textOf(kind)) || (kind === "ConfigMap" && (name === "aws-auth" || !isKnown(name)));
}

/** Without the rules and subjects that are unknown. The others hold whatever those turn out to be. */
function knownPartOf(object: unknown): Json[] {
  if (!isRecord(object)) return [];
  const lists = ["rules", "subjects"].filter((key) => Array.isArray(object[key]));
  const part = { ...object, ...Object.fromEntries(lists.map((key) => [key, listOf(object[key]).filter(isKnown)])) };
  return isKnown(part) ? [part] : [];
}

/** No sensitive value goes into the content, so a resource that is to change differs by that alone. */
function gapOf({ address, type, name, isChanging }: Instance, does: string, hint: string, part: unknown): ResourceGap {
  return {
    type: "unexpanded",
    reason: `Terraform's ${address} ${does}`,
    hint,
    names: [`object:${type}/${name}`],
    content: canonicalJson([type, part, isChanging]),
  };
}

function gapOfOther(instance: Instance): ResourceGap | undefined {
  const { type, values } = instance;
  if (!GRANTING_TYPE.test(type)) return undefined;
  const hint = "Review it by hand, or give the cluster or a snapshot of it.";
  if (type !== "helm_release")
    return gapOf(
      instance,
      type.startsWith("aws_eks_access_")
        ? "grants access to EKS with values that are not known yet"
        : "may grant access, and is of a type that is not read",
      hint,
      values,
    );
  const gap = gapOf(instance, "installs a chart that is not rendered", hint, withoutInertValues(values));
  const chart = textAt(values, "chart");
  return chart !== undefined && isKnown(chart) ? { ...gap, names: [...(gap.names ?? []), chartName(chart)] } : gap;
}

/** Undefined for another type, and where a value that matters is not known. */
function accessOf({ type, values, raw, isChanging }: Instance): Json | undefined {
  if (!/^aws_eks_access_(?:entry|policy_association)$/.test(type)) return undefined;
  // EKS fills in these two where the configuration has none, and a new entry's plan calls them unknown.
  const isLeftOpen = (key: string): boolean =>
    isChanging === true && raw[key] === undefined && /^(?:user_name|kubernetes_groups)$/.test(key);
  const keys = ["principal_arn", "user_name", "kubernetes_groups", "type", "policy_arn", "access_scope"];
  const access = Object.fromEntries(
    keys.flatMap((key) => (values[key] === undefined || isLeftOpen(key) ? [] : [[key, values[key]]])),
  );
  return isKnown(access) ? access : undefined;
}

function read(instance: Instance): Pick<ReadResource, "objects" | "gap" | "access"> {
  const access = accessOf(instance);
  if (access) return { objects: [], access };
  const objects = objectsOf(instance);
  if (!objects) return { objects: [], gap: gapOfOther(instance) };
  const open = objects.filter((each) => !isKnown(each) && mayGrant(each));
  const hint = "Give the state after the apply, from terraform show -json, or the cluster.";
  return {
    objects: objects.flatMap(knownPartOf),
    gap:
      open.length > 0
        ? gapOf(instance, "has a value that is sensitive, or not known before the apply", hint, open)
        : undefined,
  };
}

/** What the plan as a whole leaves open. */
function gapsOfPlan(plan: Json): ReadResource[] {
  const provisioned = (module: unknown): unknown[] => [
    ...listOf(dig(module, "resources")).filter((each) => dig(each, "provisioners")),
    ...Object.values(dig(module, "module_calls") ?? {}).flatMap((call) => provisioned(dig(call, "module"))),
  ];
  const running = provisioned(dig(plan, "configuration", "root_module")).map((each) => textOf(dig(each, "address")));
  const isRun = listOf(plan.resource_changes).some(
    (each) =>
      running.includes(`${textOf(dig(each, "type"))}.${textOf(dig(each, "name"))}`) &&
      listOf(dig(each, "change", "actions")).some((action) => action === "create" || action === "delete"),
  );
  const causes = [
    (plan.errored === true || listOf(plan.deferred_changes).length > 0) && "this Terraform plan is not complete",
    isRun && `this Terraform plan runs the provisioners of ${running.sort(compareText).join(", ")}`,
  ].filter((each) => each !== false);
  return causes.map((reason) => ({
    ...{ address: "", path: [], objects: [], deleted: [] },
    gap: {
      type: "unexpanded",
      reason,
      hint: "Review it by hand, or give the cluster after the apply.",
      content: reason,
    },
  }));
}

export function readTerraformOutput(output: Json, side: PlanSide): { isPlan: boolean; resources: ReadResource[] } {
  const isPlan = "planned_values" in output || "resource_changes" in output;
  const instances = instancesIn(output, side);
  const resources = instances.map((each) => ({ address: each.address, path: each.path, deleted: [], ...read(each) }));
  if (!isPlan || side === "before") return { isPlan, resources };
  const idOf = ({ kind, metadata }: Json): string =>
    canonicalJson([kind, dig(metadata, "namespace"), dig(metadata, "name")]);
  const kept = new Set(
    resources.flatMap(({ objects }, index) => (instances[index]?.isReplaced ? [] : objects.map(idOf))),
  );
  const gone = instancesIn(output, "before").map((each) => ({
    ...{ address: each.address, path: each.path, objects: [] },
    deleted: read(each).objects.filter(
      (object) => /Role(?:Binding)?$/.test(textOf(object.kind)) && !kept.has(idOf(object)),
    ),
  }));
  return { isPlan, resources: [...resources, ...gone, ...gapsOfPlan(output)] };
}
