import { resolve, type Address, type ParamChanges } from "../../app/address.ts";
import { logDraft } from "../../data/draft.ts";
import type { Source } from "../../data/source.ts";
import { inWorker } from "../../data/worker-client.ts";

/** The address that opens this view elsewhere. With `data` it carries the objects; without, it points at the source. */
export async function addressToShare(
  address: Address,
  { recipe, unchanged }: Source,
  data: string | undefined,
): Promise<Address> {
  // The recipient gets the objects and not the text, so the editor's graph opens on the Roles screen.
  const screen = address.screen === "manifests" ? "roles" : address.screen;
  const log =
    screen === "explain" && !address.params.has("denials")
      ? logDraft
          .get()
          .files.map(({ text }) => text)
          .join("\n")
      : "";
  const params: ParamChanges = {
    file: undefined,
    line: undefined,
    change: undefined,
    versus: undefined,
    ...(data === undefined ? {} : { context: undefined, cluster: undefined, source: "link", data }),
    ...(unchanged ? await inWorker(recipe, "changeParams") : { after: undefined }),
    ...(log === "" ? {} : { denials: await inWorker(recipe, "denialsIn", log) }),
  };
  return resolve({ ...address, screen }, { params });
}
