import {
  type Declared,
  type Identity,
  keyOf,
  type ObjectRef,
  type Policy,
  type PolicyRule,
  RBAC_GROUP,
  type RbacObject,
  refOf,
  type Request,
  type SourceLocation,
  type Subject,
} from "@rolegraph/rbac";

export const DIAGNOSIS_CAUSES = [
  ...["anonymous", "default-account", "other-subject", "other-account", "missing-role", "aggregation-label"],
  ...["misspelt-rule", "no-such-resource", "administrator", "passing-name"],
  ...["letter-case", "other-namespace", "hook-order", "missing-account"],
] as const;

/** What is really wrong behind a denial. */
export interface Diagnosis {
  readonly cause: (typeof DIAGNOSIS_CAUSES)[number];
  readonly message: string;
  /** What to do about it. */
  readonly fix?: string;
  /** The object to change. */
  readonly object?: ObjectRef;
  readonly source?: SourceLocation;
  /** The part of the fix that no manifest can make, to run after the manifests are applied. */
  readonly commands?: readonly string[];
}

/** A diagnosis, and what it means for the manifests that are offered. */
export interface Remedy extends Diagnosis {
  /** Changes objects in `objects`, by key. Several denials may have one object changed. */
  edit?(objects: Map<string, RbacObject>): void;
  /** Who gets a new role with what was refused: nobody, or a new account in place of the one that was refused. */
  readonly grantTo?: "nobody" | Subject;
}

export interface Need {
  readonly policy: Policy;
  readonly identity: Identity;
  readonly namespace: string | undefined;
  readonly rules: readonly PolicyRule[];
  /** Set if the denial is of one request. Otherwise all of `rules` are needed, as by the writer of a role or binding. */
  readonly request?: Request;
  /** A proxy asks for the permission, so the resource need not exist. */
  readonly isOfProxy?: boolean;
}

/** One refused request. */
export interface RefusedRequest {
  readonly policy: Policy;
  readonly identity: Identity;
  readonly subject: Subject;
  readonly request: Request;
}

export function placeOf(object: ObjectRef & Declared): Pick<Diagnosis, "object" | "source"> {
  return { object: refOf(object), source: object.source };
}

export function editOf<Target extends RbacObject>(target: Target, change: (current: Target) => Target): Remedy["edit"] {
  return (objects) => void objects.set(keyOf(target), change((objects.get(keyOf(target)) ?? target) as Target));
}

/** Kubernetes restores its own objects, and a derived one has no manifest of its kind. */
export function isEditable({ builtIn, derivedFrom }: RbacObject): boolean {
  return !builtIn && derivedFrom === undefined;
}

/** Such a role is never handed out on a guess about what was meant. */
export function isSweeping(rules: readonly PolicyRule[]): boolean {
  return rules.some(
    ({ apiGroups = [], resources = [] }) =>
      resources.includes("*") && (apiGroups.includes("*") || apiGroups.includes(RBAC_GROUP)),
  );
}
