import { objectsToYaml } from "@rolegraph/manifests";
import {
  formatRef,
  isRole,
  refOf,
  roleRefOf,
  type ObjectRef,
  type RoleKind,
  type SourceLocation,
  type Subject,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import { optional, required } from "../params/common.ts";
import { findRole } from "../params/lookup.ts";
import { question, QuestionError } from "../question.ts";

export interface ObjectDetail extends ObjectRef {
  /** Written afresh from the fields that Rolegraph keeps. */
  readonly yaml: string;
  readonly source?: SourceLocation;
  readonly derivedFrom?: string;
  readonly builtIn: boolean;
  readonly role?: ObjectRef<RoleKind>;
  readonly subjects?: readonly Subject[];
}

export const object = question({
  summary: "One role or binding as YAML.",
  params: z.object({
    kind: z.enum(["Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"]),
    name: required,
    namespace: optional,
  }),
  answer({ policy }, { kind, name, namespace: given }): ObjectDetail {
    const namespace = kind.startsWith("Cluster") ? undefined : (given ?? "default");
    const found = kind.endsWith("Role")
      ? findRole(policy, { role: name, namespace })
      : policy.binding({ name, namespace });
    if (!found)
      throw new QuestionError(
        404,
        `There is no ${formatRef({ kind, name, namespace })}.`,
        "It may have been deleted or renamed.",
      );
    const { source, derivedFrom, builtIn = false } = found;
    const links = isRole(found) ? {} : { role: roleRefOf(found), subjects: found.subjects };
    return { ...refOf(found), yaml: objectsToYaml([found]), source, derivedFrom, builtIn, ...links };
  },
});
