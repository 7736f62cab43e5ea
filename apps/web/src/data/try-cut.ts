import { type ObjectRef, refOf } from "@rolegraph/rbac";
import type { Source } from "@rolegraph/sources";
import { navigate } from "../routing/address.ts";
import { inWorker } from "./worker-client.ts";

/** Opens Changes on the removal of an object, or of one rule. It goes into the address, so the user's own draft stays untouched. */
export async function tryCut(description: Source, object: ObjectRef, index?: number): Promise<void> {
  const change = await inWorker((api, id) => api.encodeCut(id(description), refOf(object), index));
  navigate({
    screen: "changes",
    params: { change, versus: undefined, versusAt: undefined },
  });
}
