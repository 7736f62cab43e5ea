/** What an object of a kind that is read can do beyond what its reader sees. */
import { LIMITS, nestsTooDeeply } from "../limits.ts";
import { RBAC_KINDS } from "../objects/kinds.ts";
import { dig, isRecord } from "../text/document.ts";
import { NotInPieces } from "../text/json-list.ts";
import { commandLineOf } from "./embedded-rbac.ts";
import { holdsGrantingManifest, runsGrantingCommand } from "./grant-signs.ts";
import { type Cause, listOf } from "./granting-kinds.ts";
import { type Json, textOf } from "./value-location.ts";

const VARIABLE = /\$\{\w|\$\([\w.-]+\)|\$[A-Z_]{2,}/;
const VARIABLE_OR_TEMPLATE = new RegExp(String.raw`${VARIABLE.source}|\{\{|<path:`);
const COPIES =
  /^(?:replicator\.v1\.mittwald\.de\/replicate-|reflector\.v1\.k8s\.emberstack\.com\/|propagate\.hnc\.x-k8s\.io\/|accurate\.cybozu\.com\/propagate)/;
const JOINS_TENANT =
  /^(?:capsule\.clastix\.io\/tenant|field\.cattle\.io\/projectId|kubesphere\.io\/workspace|kiosk\.sh\/account|argocd\.argoproj\.io\/managed-by|accurate\.cybozu\.com\/(?:parent|template))$/;
const MAY_GRANT = /kubectl|\boc\b|helm|eksctl|flux|argocd|role|access-|apiVersion/i;

/** An object that its reader took has not been held to the limit of nesting, if it is in a piece of a long list. */
function shallow<Value>(value: Value): Value {
  if (nestsTooDeeply(value)) throw new NotInPieces();
  return value;
}

function entriesMatching(map: unknown, pattern: RegExp): [string, unknown][] {
  return isRecord(map) ? Object.entries(map).filter(([key]) => pattern.test(key)) : [];
}

function hasText(value: unknown, pattern: RegExp, levels: number): boolean {
  if (typeof value === "string") return pattern.test(value);
  if (typeof value !== "object" || value === null || levels === 0) return false;
  if (Array.isArray(value)) return value.some((item) => hasText(item, pattern, levels - 1));
  return Object.entries(value).some(([key, each]) => pattern.test(key) || hasText(each, pattern, levels - 1));
}

function causeInPod({ spec }: Json): Cause | undefined {
  const pod = dig(dig(spec, "jobTemplate", "spec") ?? spec, "template", "spec") ?? spec;
  const containers = [...listOf(dig(pod, "initContainers")), ...listOf(dig(pod, "containers"))].filter(isRecord);
  const granting = containers.filter((container) => {
    const hook = dig(container, "lifecycle", "postStart", "exec");
    if (!container.command && !container.args && !hook) return false;
    const variables = listOf(container.env).map((each) => textOf(dig(each, "value")));
    const text = [commandLineOf(container), isRecord(hook) ? commandLineOf(hook) : "", ...variables].join("\n");
    return MAY_GRANT.test(text) && (runsGrantingCommand(text) || holdsGrantingManifest(text));
  });
  if (granting.length === 0) return undefined;
  const commands = granting.map(({ command, args, env, envFrom, lifecycle }) => ({
    command,
    args,
    env,
    envFrom,
    lifecycle,
  }));
  const part = shallow([dig(pod, "serviceAccountName"), dig(pod, "volumes"), commands]);
  return { type: "generator", does: "runs a command that creates bindings, or installs manifests or charts", part };
}

/** `mayHaveVariables` spares most files a look at every string. */
export function causeBeyondReader(object: Json, kind: string, mayHaveVariables: boolean): Cause | undefined {
  const isRbac = RBAC_KINDS.includes(kind);
  const annotations = dig(object.metadata, "annotations");
  if (kind === "Namespace") {
    const part = [annotations, dig(object.metadata, "labels")].flatMap((map) => entriesMatching(map, JOINS_TENANT));
    return part.length > 0
      ? { type: "generator", does: "gets bindings from an operator", part: shallow(part) }
      : undefined;
  }
  if (!isRbac && kind !== "Group" && kind !== "ConfigMap") return object.spec ? causeInPod(object) : undefined;
  if (annotations && entriesMatching(annotations, COPIES).length > 0 && shallow(object))
    return { type: "generator", does: "is copied between namespaces by an operator" };
  if (!mayHaveVariables) return undefined;
  // In aws-auth, {{SessionName}} is the authenticator's own.
  const pattern = kind === "ConfigMap" ? VARIABLE : VARIABLE_OR_TEMPLATE;
  const { name, namespace, labels } = isRecord(object.metadata) ? object.metadata : ({} as Json);
  const { rules, aggregationRule, roleRef, subjects, users, data } = object;
  const part = [
    name,
    namespace,
    kind === "ClusterRole" && labels,
    rules,
    aggregationRule,
    roleRef,
    subjects,
    users,
    data,
  ];
  return hasText(part, pattern, LIMITS.nesting)
    ? { type: "unexpanded", does: "has a variable that is not substituted", part: shallow(object) && part }
    : undefined;
}

/** Sops leaves keys in clear, and may encrypt any value, the kind too. */
export function causeOfEncryption(object: Json, kind: string): Cause | undefined {
  if (!isRecord(object.sops)) return undefined;
  const isHidden = kind.startsWith("ENC[");
  const mayGrant = isHidden
    ? !["data", "stringData"].some((key) => key in object) || dig(object, "data", "mapRoles") !== undefined
    : RBAC_KINDS.includes(kind) ||
      (kind === "" && typeof object.data === "string") ||
      dig(object, "data", "mapRoles") !== undefined;
  return mayGrant && shallow(object) ? { type: "unreadable", does: "is encrypted with sops" } : undefined;
}
