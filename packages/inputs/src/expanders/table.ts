import type { Expander } from "./expander.ts";
import { helm } from "./helm.ts";
import { kustomize } from "./kustomize.ts";

/** A folder goes to the first that claims it. A new kind of input is a file beside this one and a row here. */
export const EXPANDERS: readonly Expander[] = [kustomize, helm];
