/** How operators are described, in the catalogue and in rolegraph.yaml, and what a snapshot keeps of them. */

/** What an operator hands to whoever writes one of its resources. */
export const OPERATOR_EFFECTS = [
  /** It applies what it is told to as its own account, or gives away that account's token. */
  "own-account",
  /** It binds the ClusterRole that `roleFlag` names to an account that the writer controls. */
  "cluster-role",
  /** The account that `accountOf` names. */
  "object-account",
  /** It runs a chosen container as any account of the namespace. */
  "pods",
  /** The same, but the pod cannot reach the node. */
  "confined-pods",
  /** It acts as any account of the namespace, without a pod. */
  "accounts",
  /** The Secrets of the namespace. */
  "secrets",
  "all-secrets",
  /** Credentials for something outside the cluster. */
  "credentials",
] as const;

export type OperatorEffect = (typeof OPERATOR_EFFECTS)[number];

/** Something about the operator, or about the namespace of the written object. It is true, false, or cannot be seen. */
export type OperatorTest =
  /** The flag's value, or one item of its list, matches the pattern. An empty pattern means that it is not set. */
  | { readonly flag: string; readonly is: string }
  /** The flag's list holds the namespace, by name, glob or /regular expression/. `flagOf` names another operator that has the flag. */
  | { readonly listedIn: string; readonly flagOf?: string }
  /** The same, or the flag is not set. */
  | { readonly watchedBy: string }
  | { readonly ownNamespace: true }
  /** An object of the kind lists the namespace in the field. */
  | { readonly object: string; readonly listsIn: string }
  /** The namespace has an object of the kind, in which the field `without` is not set. */
  | { readonly objectHere: string; readonly without?: string }
  | { readonly any: readonly OperatorTest[] }
  | { readonly all: readonly OperatorTest[] }
  | { readonly not: OperatorTest };

export interface OperatorStep {
  /** To write any of these, each spelt RESOURCE.GROUP or RESOURCE.GROUP/SUBRESOURCE. */
  readonly write: readonly string[];
  /** And any of these too. */
  readonly alsoWrite?: readonly string[];
  /** To create one gives nothing: the writer must change one that is in use. A list names those that count. */
  readonly existing?: true | readonly string[];
  /** The resources are cluster-scoped. */
  readonly clusterWide?: boolean;
  readonly gives: OperatorEffect;
  /** As in "… can have Flux apply anything". */
  readonly action?: string;
  /** All must hold. */
  readonly when?: readonly OperatorTest[];
  /** The operator's own account must be allowed to create this there. */
  readonly operatorCreates?: string;
  readonly roleFlag?: string;
  /** The account in `field` of each object of the kind, in which `unless` is not true. `here`: only those of the namespace. */
  readonly accountOf?: {
    readonly object: string;
    readonly field: string;
    readonly default?: string;
    readonly unless?: string;
    readonly here?: boolean;
  };
  /** What must also be true, and cannot be seen. */
  readonly condition?: string;
  /** What closes the step, as advice. */
  readonly closedBy?: string;
  /** The setting that closes it, for a fix. `stops` says what else then no longer works. */
  readonly closingFlag?: { readonly flag: string; readonly value: string; readonly stops?: string };
}

export interface OperatorFlag {
  /** The variable that counts where the flag is not given. */
  readonly env?: string;
  /** With `true` or `false`, the flag is a switch. */
  readonly default?: string;
  /** Repeats add up, where otherwise the last counts. */
  readonly list?: boolean;
}

/** Patterns for a container's image name, and for the words of its command and arguments. */
export interface OperatorContainer {
  readonly image: string;
  readonly exceptImage?: readonly string[];
  readonly argument?: string;
  readonly exceptArgument?: readonly string[];
}

/** A kind of the operator's objects on which its steps depend. */
export interface OperatorKind {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly resource: string;
  readonly fields: readonly string[];
}

export interface OperatorDescription {
  readonly name: string;
  readonly title?: string;
  readonly containers?: readonly OperatorContainer[];
  /** NAMESPACE/NAME of its account, for one that is not recognised by a container. */
  readonly account?: string;
  /** It may run inside the control plane, so that only its resources show it. */
  readonly withoutWorkload?: boolean;
  /** Its stock install, which counts where manifests show its resources and not its workload. A `workload` of that name is the operator, whatever its image. */
  readonly usually?: { readonly namespace?: string; readonly clusterRole?: string; readonly workload?: string };
  /** By `--flag`, or by the name of a variable. */
  readonly flags?: Readonly<Record<string, OperatorFlag>>;
  readonly reads?: readonly OperatorKind[];
  /** Patterns for its further resources, to write which gives nothing. */
  readonly harmless?: readonly string[];
  readonly steps: readonly OperatorStep[];
}

/** A workload that is an operator, with the flags that it sets. Null is a value that comes from somewhere else. */
export interface RecognisedOperator {
  readonly name: string;
  readonly flags?: Readonly<Record<string, string | null>>;
  /** The index of its container, unless that is the first. */
  readonly container?: number;
}
