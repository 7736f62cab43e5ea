/** Proposed changes: from manifests and names to the state after them, and into a link and back. */
import { parseSnapshotFile, SnapshotError, writeSnapshotFile, type Manifests } from "@rolegraph/manifests";
import { applyChange, keyOf, METHODS, Policy, type Change, type ApplyOptions, type ObjectRef } from "@rolegraph/rbac";
import * as z from "zod/mini";
import { damaged, packText, unpackJson } from "./link-data.ts";
import { QuestionError } from "./question.ts";
import type { State } from "./state.ts";

const KINDS = ["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "User", "Group", "ServiceAccount"];

/** Reads `KIND/NAME` or `KIND/NAMESPACE/NAME`, with the kind in any case, singular or plural. */
export function parseRef(text: string, defaultNamespace = "default"): ObjectRef {
  const [word = "", ...rest] = text.trim().split("/");
  const typed = word.toLowerCase().replace(/\..*/, "").replace(/^sa$/, "serviceaccount");
  const kind = KINDS.find((each) => [each.toLowerCase(), `${each.toLowerCase()}s`].includes(typed));
  if (kind === undefined || !rest.at(-1)) {
    throw new QuestionError(
      400,
      `"${text}" names no role, binding or subject.`,
      "Write KIND/NAME or KIND/NAMESPACE/NAME, such as clusterrole/edit or role/shop/reader.",
    );
  }
  if (/^(Cluster|User|Group)/.test(kind)) return { kind, name: rest.join("/") };
  return { kind, name: rest.at(-1) ?? "", namespace: rest.length > 1 ? rest[0] : defaultNamespace };
}

export function changeOf(
  { objects, order }: Pick<Manifests, "objects" | "order">,
  applyOptions: ApplyOptions,
  deletions: readonly ObjectRef[],
): Change {
  const stray = deletions.find(({ kind }) => !/Role(Binding)?$/.test(kind));
  if (stray) throw new QuestionError(400, `A ${stray.kind} cannot be deleted here.`, "Name a role or a binding.");
  return { ...applyOptions, snapshot: objects, order: order.map(keyOf), deletions };
}

export function stateAfter(before: State, change: Change): State {
  const { snapshot, outcomes } = applyChange(before.policy, change);
  const { name, takenAt, slice } = before.file;
  return { policy: new Policy(snapshot), file: { name, takenAt, slice, snapshot }, before, change, outcomes };
}

export function encodeChange({ snapshot, ...rest }: Change): string {
  return packText(JSON.stringify({ ...rest, objects: JSON.parse(writeSnapshotFile({ snapshot })) as unknown }));
}

export function decodeChange(data: string): Change {
  const flag = z.optional(z.boolean());
  const parsed = z
    .object({
      method: z.enum(METHODS),
      removeExtraPermissions: flag,
      removeExtraSubjects: flag,
      order: z.array(z.string()),
      deletions: z.array(z.object({ kind: z.string(), name: z.string(), namespace: z.optional(z.string()) })),
      objects: z.unknown(),
    })
    .safeParse(unpackJson(data));
  if (!parsed.success) throw damaged("The change in it is damaged.");
  const { objects, ...rest } = parsed.data;
  try {
    return { ...rest, snapshot: parseSnapshotFile(objects).snapshot };
  } catch (error) {
    throw error instanceof SnapshotError ? damaged(error.message) : error;
  }
}
