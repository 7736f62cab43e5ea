import { type ObjectRef, refOf } from "@rolegraph/rbac";
import { navigate } from "../routing/address.ts";
import type { SourceRecipe } from "./recipe.ts";
import { inWorker } from "./worker-client.ts";

/** Opens Changes on the removal of an object, or of one rule. It goes into the address, so the user's own draft stays untouched. */
export async function tryCut(recipe: SourceRecipe, object: ObjectRef, index?: number): Promise<void> {
  navigate({
    screen: "changes",
    params: { change: await inWorker(recipe, "cut", refOf(object), index), versus: undefined, versusAt: undefined },
  });
}
