/** The plain data that every source produces. It holds only fields that answers need, so it is safe to share. */
import type { OperatorDescription, RecognisedOperator } from "./operator-model.ts";

export const RBAC_GROUP = "rbac.authorization.k8s.io";

export interface PolicyRule {
  readonly apiGroups?: readonly string[];
  readonly resources?: readonly string[];
  readonly resourceNames?: readonly string[];
  readonly nonResourceURLs?: readonly string[];
  readonly verbs: readonly string[];
}

/** Keys are users' text: read them with `labelValue`. */
export type Labels = Readonly<Record<string, string>>;

export type Operator = "In" | "NotIn" | "Exists" | "DoesNotExist";

export interface Requirement {
  readonly key: string;
  readonly operator: Operator;
  readonly values?: readonly string[];
}

export interface LabelSelector {
  readonly matchLabels?: Labels;
  readonly matchExpressions?: readonly Requirement[];
}

/** A place in a manifest. Lines count from 1. */
export interface SourceLocation {
  readonly file: string;
  readonly line: number;
  readonly via?: Deployer;
}

/** What brings an object to the cluster, and where that is written. */
export interface Deployer {
  /** Such as `HelmRelease apps/podinfo`, or the address of a Terraform resource. */
  readonly name: string;
  readonly source?: { readonly file: string; readonly line: number };
}

export interface ObjectRef<Kind extends string = string> {
  readonly kind: Kind;
  readonly name: string;
  readonly namespace?: string;
  /** Of a role or binding that is no Kubernetes object, and stands for what this authorizer allows beside RBAC. */
  readonly authorizer?: Authorizer;
}

export const CLOUDS = ["eks", "gke", "aks"] as const;
export type Cloud = (typeof CLOUDS)[number];
export const AUTHORIZERS = [...CLOUDS, "openshift"] as const;
export type Authorizer = (typeof AUTHORIZERS)[number];

/** When Helm or Argo CD applies an object that is a hook. */
export interface Hook {
  /** In lower case, such as `pre-install` or `presync`. */
  readonly events: readonly string[];
  /** Or the sync wave. The lowest goes first. */
  readonly weight: number;
}

export interface Declared {
  readonly source?: SourceLocation;
  readonly hook?: Hook;
  /** The object that this one was worked out from, such as `ClusterServiceVersion etcd.v1`. */
  readonly derivedFrom?: string;
}

/** The `derivedFrom` of what a viewer is shown in place of a role or binding that they hold, and may not read. */
export const HELD_RULES = "the rules that you hold";

export interface RbacMetadata extends Declared {
  readonly labels?: Labels;
  /** One of the objects that the API server creates by itself. */
  readonly builtIn?: boolean;
  /** Annotated `autoupdate: "false"`, so `kubectl auth reconcile` leaves it alone. */
  readonly protected?: boolean;
  /** The label keys of the previous `kubectl apply`, which the next one may remove. Absent if there was none. */
  readonly appliedLabels?: readonly string[];
  /** In a cluster: the field manager that wrote the object last, such as `helm` or `kubectl-edit`. */
  readonly manager?: string;
  /** The findings that the object's author silenced by annotation. */
  readonly ignore?: readonly string[];
  /** Neither the manifest nor the user named a namespace. The object is shown in `default`, and may be applied anywhere. */
  readonly unplaced?: boolean;
}

export type RoleKind = "Role" | "ClusterRole";

export interface Role extends ObjectRef<RoleKind>, RbacMetadata {
  readonly rules: readonly PolicyRule[];
  /** The line of each of `rules` in `source.file`. */
  readonly ruleLines?: readonly number[];
  /** The `clusterRoleSelectors` of an aggregated role. */
  readonly selectors?: readonly LabelSelector[];
  /**
   * What the `rules` of an aggregated role are. `live`: what the cluster enforces now. `exported`: what a cluster once
   * stored, so they count beside present feeders. Absent: an author's text, which the controller will overwrite.
   */
  readonly stored?: "live" | "exported";
  /** It has further rules, which the viewer may not see. */
  readonly incomplete?: boolean;
  /** The manifest spells out `rules: []`, which an apply tells from no `rules` at all. */
  readonly emptyRulesList?: boolean;
  /** Another root defines the role of this name differently, and this definition stands beside that one. */
  readonly variantOf?: string;
}

export type SubjectKind = "User" | "Group" | "ServiceAccount";

/** A ServiceAccount always has its namespace; a User or Group never has one. */
export type Subject = ObjectRef<SubjectKind>;

export type BindingKind = "RoleBinding" | "ClusterRoleBinding";

export interface Binding extends ObjectRef<BindingKind>, RbacMetadata {
  readonly roleRef: Omit<ObjectRef<RoleKind>, "namespace">;
  /** With `authorizer`: the pattern of namespaces, such as `dev-*`, by which it counts in this one. */
  readonly pattern?: string;
  readonly subjects: readonly Subject[];
  /** The manifest spells out `subjects: []`. */
  readonly emptySubjectsList?: boolean;
  /** With `unplaced`: the accounts among `subjects` that name no namespace, and so go where the binding does. */
  readonly unplacedAccounts?: readonly string[];
}

export type RbacObject = Role | Binding;

export interface ServiceAccount extends ObjectRef<"ServiceAccount">, Declared {
  readonly namespace: string;
  /** The manifest names no namespace, so `namespace` is the default one. */
  readonly unplaced?: boolean;
  /** Its pods get no token unless they ask for one. */
  readonly noToken?: boolean;
}

export interface Namespace extends ObjectRef<"Namespace">, Declared {
  /** The level that Pod Security admission enforces there. */
  readonly podSecurity?: string;
}

export interface Workload extends ObjectRef, Declared, Pick<RbacMetadata, "ignore"> {
  readonly namespace: string;
  readonly serviceAccount: string;
  /** The workload's pods opt out of the account's token. */
  readonly noToken?: boolean;
  /** They ask for the token, or mount one themselves, whatever the account says. */
  readonly ownToken?: boolean;
  /** Without registry, tag and digest. Absent in what an earlier release stored, where operators are therefore unknown. */
  readonly images?: readonly string[];
  readonly operators?: readonly RecognisedOperator[];
}

/** An object on which an operator's steps depend, such as an AppProject, with the fields that the catalogue asks for. */
export interface OperatorObject extends ObjectRef, Declared {
  readonly fields: Readonly<Record<string, readonly string[]>>;
}

/** Who is in a group. Kubernetes itself does not know: an identity provider tells it with each sign-in. */
export interface GroupMembers extends ObjectRef<"Group">, Declared {
  readonly users: readonly string[];
}

/** An EKS access policy, or a role of GKE or AKS, and where its holder has it. */
export interface AccessPolicy {
  readonly name: string;
  /** Patterns. Absent for the whole cluster. */
  readonly namespaces?: readonly string[];
}

/** One entry of a member list. A user may have several. */
export interface Member extends Declared {
  /** The user name that the API server sees. It may hold templates, such as `{{SessionName}}`. */
  readonly name: string;
  readonly groups: readonly string[];
  /** The cloud identity that signs in as this user, such as an IAM role's ARN. */
  readonly principal?: string;
  readonly accessPolicies?: readonly AccessPolicy[];
  /** It is an access entry of EKS, which takes the place of what aws-auth says of its principal. */
  readonly isAccessEntry?: boolean;
  /** What else an export calls the user, in the same order for all its users. Bindings tell which name counts. */
  readonly otherNames?: readonly string[];
  readonly otherGroups?: readonly OtherGroup[];
}

/** Another reading of a group in an export, such as its ID. It counts only where a binding names it. */
export interface OtherGroup {
  readonly name: string;
  /** The groups that are then wrong. */
  readonly replaces?: readonly string[];
}

/** A binding of a GKE project's IAM policy, or a role assignment of AKS. It does not tell its holder's groups. */
export interface CloudGrant extends AccessPolicy, Declared {
  readonly cloud: Cloud;
  readonly subject: Subject;
  /** What people call a holder that goes by an ID. */
  readonly title?: string;
  readonly isConditional?: boolean;
}

/** What a role of GKE or AKS allows, in that cloud's own words. */
export interface CloudRole {
  readonly cloud: Cloud;
  readonly name: string;
  /** Each gives its `permissions` but for those that it has `excluded`. */
  readonly parts: readonly { readonly permissions: readonly string[]; readonly excluded?: readonly string[] }[];
}

/** An export of an identity provider or a cloud, or the `aws-auth` ConfigMap. A list replaces one of the same name. */
export interface MemberList extends ObjectRef<"MemberList">, Declared {
  readonly members: readonly Member[];
  /** For people: what was taken from the files, and what was ignored. */
  readonly readings?: readonly string[];
  /** The clouds whose export it holds. */
  readonly clouds?: readonly Cloud[];
  readonly grants?: readonly CloudGrant[];
  /** Those that `grants` name, as far as they are known. */
  readonly roles?: readonly CloudRole[];
  /** Of EKS. In mode `API`, aws-auth does not count. */
  readonly authenticationMode?: string;
  /** What an export should hold and does not, as in "it lacks …". */
  readonly omissions?: readonly { readonly cloud: Cloud; readonly what: string }[];
}

export interface ApiResource {
  readonly group: string;
  /** In a rule's notation: `pods`, `pods/log`. */
  readonly name: string;
  readonly namespaced: boolean;
  readonly verbs: readonly string[];
  readonly kind?: string;
  readonly shortNames?: readonly string[];
  /** Its schema holds containers and a `serviceAccountName`. */
  readonly runsPods?: boolean;
}

export const GAP_TYPES = [
  /** A list that a cluster refused or failed to give. */
  "list",
  /** A part of a cluster's API catalogue. */
  "discovery",
  /** A namespace that was asked about, and seems not to exist. */
  "namespace",
  /** Member lists that a link left out, or that a viewer may not see. */
  "members",
  /** Access beside RBAC that cannot be judged: an unknown policy or role, a condition, or a cloud without its export. */
  "access-policy",
  /** Records of an audit log that could not be read, or requests in it that could not be judged. */
  "audit-log",
  /** All that lies outside a slice. */
  "slice",
  /** A file, or a part of one, that could not be read. */
  "unreadable",
  /** A chart or kustomization that its tool could not build. */
  "failed-build",
  /** What a tool turns into objects: a HelmRelease, an Application, Terraform, jsonnet, a chart that was not rendered. */
  "unexpanded",
  /** A branch of a chart's template that the rendering did not take. */
  "unrendered-branch",
  /** A file beside or below a kustomization or chart that nothing builds. */
  "unbuilt",
  /** A submodule, or a file that is tracked and not checked out. */
  "not-checked-out",
  /** An object that makes an operator create RBAC objects, or an unknown kind that holds some. */
  "generator",
  /** In a proposed change, a definition that one of another file replaces. */
  "conflict",
  /** An operator's resources that could not be listed, or an operator of which it is not known what it does. */
  "operator",
  /** For a proof alone: a role that the manifests bind and do not define. */
  "undefined-role",
  /** For a proof alone: a user whose groups nobody listed. */
  "unknown-groups",
  /** For a proof alone: a RoleBinding without a namespace, which may be applied to any. */
  "unplaced-binding",
] as const;

export type GapType = (typeof GAP_TYPES)[number];

/** `referred`: the gap is as it was, and names a role to which the change adds permissions. */
export const GAP_CHANGES = ["new", "changed", "gone", "referred"] as const;

/** Something that could grant access, and was not analysed. */
export interface Gap {
  readonly type: GapType;
  /** Of a list, the plural resource. Otherwise `input` for a part of the input, or else the type. */
  readonly resource: string;
  readonly group: string;
  /** The namespaces in which the list could be read. */
  readonly readIn?: readonly string[];
  readonly reason: string;
  readonly source?: SourceLocation;
  /** The next step. */
  readonly hint?: string;
  /** Of its content, and of what it refers to. It tells whether the gap is the same on both sides of a change. */
  readonly digest?: string;
  /** By which rolegraph.yaml can close it, such as `chart:podinfo`. */
  readonly names?: readonly string[];
  /** The roles that its content names, and so may bind. */
  readonly roles?: readonly string[];
  /** In an answer about a change: how the change touches the gap. */
  readonly change?: (typeof GAP_CHANGES)[number];
}

/** The most severe first. */
export const SEVERITIES = ["error", "warning", "note"] as const;
export type Severity = (typeof SEVERITIES)[number];

export function compareSeverities(a: Severity, b: Severity): number {
  return SEVERITIES.indexOf(a) - SEVERITIES.indexOf(b);
}

/** Something wrong with the input. An `error` left part of it out. Messages never quote values of other kinds. */
export interface Problem {
  readonly code: string;
  readonly severity: Severity;
  readonly message: string;
  readonly source?: SourceLocation;
  readonly object?: ObjectRef;
  /** The field that is at fault, the field that was likely meant, and whether quotes would mend its value. */
  readonly field?: {
    readonly path: readonly (string | number)[];
    readonly meant?: string;
    readonly unquoted?: boolean;
  };
}

export interface Snapshot {
  readonly roles: readonly Role[];
  readonly bindings: readonly Binding[];
  readonly serviceAccounts: readonly ServiceAccount[];
  readonly namespaces: readonly Namespace[];
  readonly workloads: readonly Workload[];
  readonly resources: readonly ApiResource[];
  readonly gaps: readonly Gap[];
  readonly problems: readonly Problem[];
  /** What rolegraph.yaml closes: patterns for the `names` of gaps, and how many gaps and paths are left out so. */
  readonly closed?: { readonly patterns: readonly string[]; readonly count: number };
  /** OpenShift's Group objects. The members of a group that is neither here nor in `memberLists` are unknown. */
  readonly groups?: readonly GroupMembers[];
  readonly memberLists?: readonly MemberList[];
  readonly operatorObjects?: readonly OperatorObject[];
  /** Those that rolegraph.yaml describes. */
  readonly operators?: readonly OperatorDescription[];
  /** Read from a cluster: an object that is absent, outside the gaps, does not exist. */
  readonly fromCluster?: boolean;
  /** That cluster's version, such as `1.34`. It tells which grants came with Kubernetes. */
  readonly kubernetesVersion?: string;
  /** In one person's view of a cluster: that person. Whatever else the gaps hide, all that they are given is here. */
  readonly viewer?: { readonly user?: string; readonly groups: readonly string[] };
}

export const EMPTY_SNAPSHOT: Snapshot = {
  roles: [],
  bindings: [],
  serviceAccounts: [],
  namespaces: [],
  workloads: [],
  resources: [],
  gaps: [],
  problems: [],
};
