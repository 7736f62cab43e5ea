import type { ManifestFile } from "@rolegraph/manifests";
import type { ApplyOptions, ObjectRef } from "@rolegraph/rbac";

/** How the worker makes a state. `Base` is a recipe on the page, and the number of one in the worker. */
export type RecipeOf<Base> =
  | { readonly kind: "demo" }
  | { readonly kind: "link"; readonly data: string }
  | { readonly kind: "stored"; readonly url: string }
  | { readonly kind: "fetched"; readonly url: string; readonly revision: string }
  | {
      readonly kind: "manifests";
      readonly files: readonly ManifestFile[];
      readonly defaultNamespace: string;
      /** The Kubernetes version whose default roles lie under the files. */
      readonly defaults?: string;
      readonly base?: Base;
    }
  | {
      readonly kind: "change";
      readonly base: Base;
      readonly files: readonly ManifestFile[];
      readonly defaultNamespace: string;
      readonly applyOptions: ApplyOptions;
      readonly deletions: readonly ObjectRef[];
    }
  | {
      readonly kind: "members";
      readonly base: Base;
      readonly files: readonly ManifestFile[];
      readonly userPrefix: string;
      readonly groupPrefix: string;
    }
  | { readonly kind: "shared-members"; readonly base: Base; readonly data: string }
  | { readonly kind: "shared-change"; readonly base: Base; readonly data: string }
  | { readonly kind: "versus"; readonly base: Base; readonly other: RecipeOf<never> };

export type SourceRecipe = RecipeOf<{ readonly recipe: SourceRecipe }>;

/** Whether two recipes, or parts of them, differ at most in the revisions of their clusters. */
export function sameInput(one: unknown, other: unknown): boolean {
  if (one === other) return true;
  if (typeof one !== "object" || typeof other !== "object" || !one || !other) return false;
  const [left, right] = [one, other] as [Record<string, unknown>, Record<string, unknown>];
  return Object.keys({ ...left, ...right }).every((key) => key === "revision" || sameInput(left[key], right[key]));
}
