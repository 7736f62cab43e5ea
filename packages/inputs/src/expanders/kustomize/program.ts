import { MissingTool } from "../../tool.ts";

/** Gives `work` kustomize and its verb for building, or else kubectl and its own. */
export async function withKustomize(
  purpose: string,
  work: (program: string, verb: string) => Promise<string>,
): Promise<string> {
  for (const [program, verb] of [
    ["kustomize", "build"],
    ["kubectl", "kustomize"],
  ] as const)
    try {
      return await work(program, verb);
    } catch (error) {
      if (!(error instanceof MissingTool)) throw error;
    }
  throw new MissingTool(
    `kustomize or kubectl is needed to ${purpose}, and neither is on the PATH.`,
    "Install one of them.",
  );
}
