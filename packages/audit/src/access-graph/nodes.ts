/** The nodes and edges of the access graph, as plain data with their words. */
import {
  capitalized,
  count,
  joinWords,
  keyOf,
  membersInWords,
  type ObjectRef,
  Policy,
  refOf,
  roleRefOf,
  shortHash,
  type Subject,
  type SubjectBinding,
  type SubjectKind,
  unique,
  type Workload,
} from "@rolegraph/rbac";
import { subjectAt, type Vertex } from "../escalations/vertex.ts";
import { type PathStep, TARGETS } from "../escalations/paths.ts";
import type { Installation } from "../operators/installations.ts";
import { SYNTHETIC } from "../risks/reachable-accounts.ts";
import { EVERY_NAMESPACE } from "../risks/scoped-permissions.ts";
import { idOfVertex } from "./hops.ts";

export const ACCESS_NODE_TYPES = ["subject", "role", "workload", "operator", "target"] as const;

export interface AccessNode {
  readonly id: string;
  readonly type: (typeof ACCESS_NODE_TYPES)[number];
  /** The kind of object or, for a target, its name. */
  readonly kind: string;
  readonly label: string;
  readonly detail: string;
  /** Absent for a target and for a fold. */
  readonly object?: ObjectRef;
  /** For a fold: how many look-alikes it stands for. */
  readonly folded?: number;
  /** How many more subjects have a way through this node than are drawn. */
  readonly hidden?: number;
}

export interface AccessEdge {
  readonly id: string;
  readonly from: string;
  readonly to: string;
  readonly label: string;
  /** The proof: `subject` takes `step`. In a fold, that of one of its members. Absent where no binding is involved. */
  readonly subject?: Subject;
  readonly step?: PathStep;
}

const NOUNS = { User: "user", Group: "group", ServiceAccount: "service account" };

export function nounOf(kind: SubjectKind): string {
  return NOUNS[kind];
}

function scopeOf(namespaces: readonly (string | undefined)[]): string {
  const [first, second] = unique(namespaces);
  if (first === undefined) return "cluster-wide";
  return second !== undefined
    ? `in ${count(new Set(namespaces).size, "namespace")}`
    : first === EVERY_NAMESPACE
      ? "in every namespace"
      : `in ${first}`;
}

export function subjectNode(policy: Policy, subject: Subject): AccessNode {
  const { kind, name, namespace } = subject;
  const detail =
    kind === "Group"
      ? (membersInWords(policy, subject) ?? "filled by Kubernetes")
      : kind === "User"
        ? "user"
        : `of ${namespace ?? ""}`;
  return { id: keyOf(subject), type: "subject", kind, label: name, detail, object: subject };
}

export function vertexNode(policy: Policy, vertex: Vertex): AccessNode {
  const [subject, { target }, id] = [subjectAt(vertex), vertex, idOfVertex(vertex)];
  if (subject) return subjectNode(policy, subject);
  if (target?.type === "role") {
    const { role, namespace } = target;
    return {
      id,
      type: "role",
      kind: role.kind,
      label: role.name,
      detail: `gained ${scopeOf([namespace])}`,
      object: role.derivedFrom === SYNTHETIC ? undefined : refOf(role),
    };
  }
  const name = target?.type === "target" ? target.name : "";
  return { id, type: "target", kind: name, label: name, detail: TARGETS[name]?.title ?? "" };
}

export function foldNode(id: string, members: readonly AccessNode[]): AccessNode {
  const { type = "subject", kind = "" } = members[0] ?? {};
  const noun = type === "subject" ? nounOf(kind as SubjectKind) : type;
  const names = unique(members.map(({ label }) => label));
  const detail = names.length === 1 ? `each named ${names.join()}` : joinWords(names, 2);
  return { id, type, kind, label: count(members.length, noun), detail, folded: members.length };
}

/** The role by which these steps are taken, or the look-alikes by which they are. */
export function roleNode(id: string, held: readonly SubjectBinding[]): AccessNode {
  const roles = held.map(({ binding }) => roleRefOf(binding));
  const [first, names] = [roles[0], unique(roles.map(({ name }) => name))];
  const isOne = roles.every((role) => first && keyOf(role) === keyOf(first));
  const [label, detail] = [
    names.length === 1 ? names.join() : count(names.length, "role"),
    scopeOf(held.map(({ binding }) => binding.namespace)),
  ];
  return { id, type: "role", kind: first?.kind ?? "", label, detail, object: isOne ? first : undefined };
}

export function operatorNode({ description, title, workload, isAssumed }: Installation): AccessNode {
  return {
    id: `o${shortHash(`${description.name} ${workload ? keyOf(workload) : ""}`)}`,
    type: "operator",
    kind: "Operator",
    label: capitalized(title),
    detail: workload ? `operator in ${workload.namespace}` : isAssumed ? "operator, assumed" : "operator",
  };
}

export function workloadNode(workload: Workload): AccessNode {
  return {
    id: keyOf(workload),
    type: "workload",
    kind: workload.kind,
    label: workload.name,
    detail: workload.kind,
    object: refOf(workload),
  };
}
