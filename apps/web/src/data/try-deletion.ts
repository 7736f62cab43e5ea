import { type ObjectRef, refOf } from "@rolegraph/rbac";
import { navigate } from "../routing/address.ts";
import { inWorker } from "./worker-client.ts";

/** Opens Changes on the deletion of an object. It goes into the address, so the user's own draft stays untouched. */
export async function tryDeletion(object: ObjectRef): Promise<void> {
  const change = await inWorker((api) => api.encodeDeletion(refOf(object)));
  navigate({ screen: "changes", params: { change, versus: undefined, versusAt: undefined } });
}
