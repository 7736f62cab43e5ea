/** What the user's flags tell the tools. */
import type { PathInput, RenderTarget } from "@rolegraph/sources";
import { apiVersionsOf } from "./api-versions.ts";
import { exists, realPathIfAny } from "./disk.ts";
import type { ExpandOptions, ValuesText } from "./expanders/expander.ts";
import { unreadable } from "./file-errors.ts";
import type { Revision } from "./git/revision.ts";
import { refuseMixedEnvironments } from "./loose-values.ts";
import type { Toolbox } from "./toolbox.ts";

/** `valuesFiles` are the real paths of the files of values of both sides. */
export async function expandOptionsOf(
  { render, values: given, otherValues = [], set, release, fetch, enableHelm, loadRestrictor }: PathInput,
  target: RenderTarget,
  toolbox: Toolbox,
  revision: Revision | undefined,
): Promise<ExpandOptions & { readonly valuesFiles: ReadonlySet<string> }> {
  refuseMixedEnvironments(given ?? []);
  const onDisk = (file: string): string => revision?.pathOf(file) ?? file;
  const read = (file: string): ValuesText | [] => {
    // A values file that the change adds had no part in the revision.
    if (revision && !exists(onDisk(file))) return [];
    try {
      return { text: toolbox.read(onDisk(file)).text, real: realPathIfAny(onDisk(file)) };
    } catch (error) {
      throw unreadable(file, error);
    }
  };
  return {
    ...{ ...target, toolbox, set, release, fetch, enableHelm, loadRestrictor },
    values: given?.flatMap(read),
    valuesFiles: new Set([...(given ?? []), ...otherValues].flatMap((file) => realPathIfAny(onDisk(file)) ?? [])),
    apiVersions: render ? await apiVersionsOf(target.kubernetesVersion) : [],
  };
}
