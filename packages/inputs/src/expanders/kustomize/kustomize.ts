import path from "node:path";
import { namesEnvironment } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import { runIfInstalled, ToolFailure } from "../../tool.ts";
import type { Tree } from "../../tree.ts";
import type { Build, BuildGap, Expander, ExpandOptions, InputPath } from "../expander.ts";
import { KUSTOMIZATION_NAMES, kustomizationIn, References } from "./references.ts";

const SHARED = /^_?(?:bases?|common|shared|components?|upstream)$/;
const TRIAL = /^(?:tests?|testdata|e2e|examples?|samples?|ci|hack)$/;

function build({ path: folder, name }: InputPath, fetch = false): string {
  const invocation = {
    purpose: `build ${name}`,
    hint: "Mend the kustomization, or build it yourself and pipe the result to -f -.",
    // Kustomize tries git on whatever it could not read as a file.
    env: fetch ? process.env : { ...process.env, GIT_ALLOW_PROTOCOL: "none" },
  };
  const text =
    runIfInstalled("kustomize", ["build", folder], invocation) ??
    runIfInstalled("kubectl", ["kustomize", folder], invocation);
  if (text !== undefined) return text;
  throw new UserError(
    `kustomize or kubectl is needed to build ${name}, and neither is on the PATH.`,
    "Install one of them.",
  );
}

/** Whether a folder that another includes may well be deployed without it too, so that the other must not hide it. */
function standsAlone(included: string, by: string, { patchesAccess }: References): boolean {
  const partsBetween = (from: string, to: string): string[] =>
    path
      .relative(from, to)
      .split(path.sep)
      .filter((part) => part !== "..");
  const [own, other] = [partsBetween(by, included), partsBetween(included, by)];
  if (own.some((part) => SHARED.test(part))) return false;
  const isOtherEnvironment = own.some(
    (part, index) => namesEnvironment(own, index) && !by.split(path.sep).includes(part),
  );
  return patchesAccess || isOtherEnvironment || other.some((part) => TRIAL.test(part));
}

function open(folder: InputPath, tree: Tree, { fetch }: ExpandOptions): Build {
  const file = kustomizationIn(folder.path);
  if (!file)
    throw new UserError(
      `${folder.name} holds no kustomization.yaml.`,
      "Give the folder that does, or plain manifests with -f.",
    );
  const references = new References(folder.path, tree);
  const { files, resources, folders, remotes, faults, hasCharts } = references;
  const name = path.join(folder.name, path.basename(file));
  const gap = (type: BuildGap["type"], reason: string, hint: string): BuildGap => ({
    type,
    source: { file: name, line: 1 },
    reason,
    hint,
    content: references.content,
  });
  const needsFetch = remotes.length > 0 && !fetch;
  return {
    uses: files,
    includes: new Set([...folders].filter((each) => !standsAlone(each, folder.path, references))),
    isPart: references.isComponent,
    withoutTool() {
      const whole = gap(
        "unexpanded",
        "the kustomization was not built, so its namespace, prefixes and patches are missing",
        "Add --render.",
      );
      return { files: [], gaps: whole.content === "" ? [] : [whole], unused: [...resources] };
    },
    expand() {
      if (needsFetch)
        return {
          files: [],
          gaps: [
            gap(
              "unexpanded",
              "the kustomization refers to a remote base, file or chart",
              "Add --fetch to let kustomize reach it.",
            ),
          ],
        };
      if (faults[0] !== undefined)
        throw new ToolFailure(`kustomize could not build ${folder.name}: ${faults[0]}.`, "Mend the kustomization.");
      // Kustomize does not say where an object came from, so all places point to the kustomization.
      return { files: [{ name, text: build(folder, fetch), lines: [] }], gaps: [] };
    },
    failed() {
      const cause = faults[0] ?? (hasCharts ? "it inflates a chart" : undefined);
      const reason = `kustomize could not build it${cause === undefined ? "" : `: ${cause}`}`;
      return gap("failed-build", reason, "Run kustomize build on its folder to see why.");
    },
  };
}

export const kustomize: Expander = { claims: (name) => KUSTOMIZATION_NAMES.includes(name), open };
