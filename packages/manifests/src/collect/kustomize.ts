/** Recognises kustomize's input, which looks like manifests but means something only once it is built. */
import { RBAC_KINDS } from "../objects/kinds.ts";
import { dig } from "../text/document.ts";
import type { ObjectProblem } from "./inventory.ts";
import type { Json, ObjectType } from "./value-location.ts";

const ADVICE = "Give the built result instead: kustomize build DIRECTORY, or the command's --render";
const WITH_SELECTOR = ["Deployment", "StatefulSet", "DaemonSet"];

export function asJsonPatch([first]: readonly unknown[]): ObjectProblem | undefined {
  if (!dig(first, "op") || !dig(first, "path")) return undefined;
  return { code: "kustomize", severity: "error", message: `This is a JSON patch. ${ADVICE}` };
}

export function asKustomization({ group, kind }: ObjectType, file: string): ObjectProblem | undefined {
  const byName = kind === "" && /(^|[/\\])(kustomization\.ya?ml|Kustomization)$/.test(file);
  // Flux has a Kustomization in a group of its own, which is an ordinary object.
  const byType = group === "kustomize.config.k8s.io" || (group === "" && kind === "Kustomization");
  if (!byName && !byType) return undefined;
  const message = `A kustomization is not followed: its namespace, prefixes, labels and patches are missing here. ${ADVICE}`;
  return { code: "kustomize", severity: "error", message };
}

export function asMergePatch(object: Json, { kind }: ObjectType): ObjectProblem | undefined {
  if (!isMergePatch(object, kind)) return undefined;
  const message = `This is a kustomize patch, not a whole object. ${ADVICE}`;
  return { code: "kustomize", severity: RBAC_KINDS.includes(kind) ? "error" : "note", message };
}

/** A strategic merge patch has a `$patch` directive, or is a workload or CRD that lacks what every real one has. */
function isMergePatch(object: Json, kind: string): boolean {
  if ("$patch" in object || dig(object, "metadata", "$patch")) return true;
  if (RBAC_KINDS.includes(kind)) return [object.rules, object.subjects].some((list) => someItemHas(list, "$patch"));
  if (kind === "CustomResourceDefinition") return !dig(object, "spec", "names");
  if (!WITH_SELECTOR.includes(kind) || dig(object, "spec", "selector")) return false;
  const pod = dig(object, "spec", "template", "spec");
  // A patch that names a service account is still of use. Without a name, "default" would be a guess.
  if (dig(pod, "serviceAccountName") ?? dig(pod, "serviceAccount")) return false;
  return !someItemHas(dig(pod, "containers"), "image");
}

function someItemHas(list: unknown, key: string): boolean {
  return Array.isArray(list) && list.some((item) => dig(item, key));
}
