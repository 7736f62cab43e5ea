import type { ManifestFile } from "@rolegraph/manifests";

/** How the worker makes a state. `Base` is a recipe on the page, and the number of one in the worker. */
export type RecipeOf<Base> =
  | { readonly kind: "demo" }
  | { readonly kind: "link"; readonly data: string }
  | { readonly kind: "fetched"; readonly url: string; readonly revision: string }
  | {
      readonly kind: "manifests";
      readonly files: readonly ManifestFile[];
      readonly defaultNamespace: string;
      readonly defaults: boolean;
      readonly base?: Base;
    };

export type Recipe = RecipeOf<{ readonly recipe: Recipe }>;
