import type { ManifestFile } from "@rolegraph/manifests";
import { memoize, type Snapshot, UserError } from "@rolegraph/rbac";
import { readText } from "./files.ts";
import type { SourceOptions } from "./options.ts";

const membersIn = memoize(async (paths: readonly string[]) => {
  const files: ManifestFile[] = [];
  for (const file of paths) files.push(await readText(file));
  return files;
});

/** The lists that --members names. Both sides of a comparison get the same, from one reading. */
export async function membersOfOptions({
  members,
  userPrefix,
  groupPrefix,
}: SourceOptions): Promise<Snapshot | undefined> {
  if (members)
    return (await import("@rolegraph/manifests/members")).readMembers(await membersIn(members), {
      userPrefix,
      groupPrefix,
    });
  if ((userPrefix ?? groupPrefix) === undefined) return undefined;
  throw new UserError("A prefix goes before the names of a member list, and none is given.", "Add --members FILE.");
}
