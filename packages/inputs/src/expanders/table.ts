import type { Expander } from "./expander.ts";
import { helm } from "./helm/helm.ts";
import { kustomize } from "./kustomize/kustomize.ts";

/** A new kind of input is a file beside this one and a row here. */
export const EXPANDERS: readonly Expander[] = [kustomize, helm];
