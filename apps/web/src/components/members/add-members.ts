import { membersDraft } from "../../data/drafts.ts";
import { sizeOf } from "../../data/file-draft.ts";
import { inWorker } from "../../data/worker-client.ts";
import { type NamedFile, readTexts } from "../editor/dropped-files.ts";

/** Reads the files as member lists of the source at `place`. A file that is none changes nothing. */
export async function addMembers(found: readonly NamedFile[], place: string): Promise<void> {
  const earlier = membersDraft.get().source === place ? membersDraft.get().files : [];
  const added = await readTexts(found, sizeOf(earlier));
  const files = [...earlier.filter(({ name }) => !added.some((each) => each.name === name)), ...added];
  await inWorker((api) => api.readMembers(files, {}));
  membersDraft.update({ files, source: place }, "addition of a member list");
}
