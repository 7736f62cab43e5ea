/** Builds the folder of a Flux Kustomization or an Application. */
import { comparable, withoutScheduling } from "@rolegraph/manifests";
import { BUILD_HINT, kustomized, type Kustomized } from "../expanders/kustomize/build.ts";
import type { Deployment } from "./deployment.ts";
import type { GitSource } from "./git-sources.ts";

export async function buildFolder(
  deployment: Deployment,
  source: GitSource,
  folder: string,
  settings: Partial<Parameters<typeof kustomized>[2]>,
): Promise<Kustomized> {
  const built = await kustomized(folder, source, { ...deployment.options, isConfined: true, ...settings });
  const { references, gap, objects } = built;
  for (const used of references.files) (gap && objects.length === 0 ? deployment.covers : deployment.uses).add(used);
  if (gap) {
    const spec = comparable([deployment.key, withoutScheduling(deployment.markedSpec())]);
    const content = [spec, ...deployment.restsOn, gap.content].join("\n");
    deployment.addGap({
      ...gap,
      reason: gap.type === "failed-build" ? gap.reason : `has a kustomization that ${gap.reason}`,
      hint:
        gap.hint === BUILD_HINT
          ? "Run kustomize build on its folder, with the patches of its spec, to see why."
          : gap.hint,
      content,
    });
  }
  return built;
}
