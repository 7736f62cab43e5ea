import path from "node:path";
import { namesEnvironment } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import { SHARED_FOLDER, TRIAL_FOLDER } from "../../file-kinds.ts";
import {
  type Build,
  type Checkout,
  type Expander,
  type ExpandOptions,
  filesOfObjects,
  type InputPath,
} from "../expander.ts";
import { kustomized } from "./build.ts";
import { References } from "./references.ts";
import { KUSTOMIZATION_NAMES, kustomizationIn } from "./settings.ts";

/** Whether a folder that another includes may well be deployed without it too, so that the other must not hide it. */
function standsAlone(included: string, by: string, { patchesAccess }: References): boolean {
  const partsBetween = (from: string, to: string): string[] =>
    path
      .relative(from, to)
      .split(path.sep)
      .filter((part) => part !== "..");
  const [own, other] = [partsBetween(by, included), partsBetween(included, by)];
  if (own.some((part) => SHARED_FOLDER.test(part))) return false;
  const isOtherEnvironment = own.some(
    (part, index) => namesEnvironment(own, index) && !by.split(path.sep).includes(part),
  );
  return patchesAccess || isOtherEnvironment || other.some((part) => TRIAL_FOLDER.test(part));
}

function open(folder: InputPath, checkout: Checkout, options: ExpandOptions): Build {
  const file = kustomizationIn(folder.path);
  if (!file)
    throw new UserError(
      `${folder.name} holds no kustomization.yaml.`,
      "Give the folder that does, or plain manifests with -f.",
    );
  const references = new References(folder.path, checkout.tree, options);
  const { files, resources, folders, content } = references;
  const source = { file: path.join(folder.name, path.basename(file)), line: 1 };
  return {
    uses: files,
    includes: new Set([...folders].filter((each) => !standsAlone(each, folder.path, references))),
    isPart: references.isComponent,
    withoutTool() {
      const reason = "the kustomization was not built, so its namespace, prefixes and patches are missing";
      const gap = { type: "unexpanded", source, reason, hint: "Add --render.", content: content.whole } as const;
      return { files: [], gaps: gap.content === "" ? [] : [gap], unused: [...resources] };
    },
    async expand() {
      const { objects, gap, failure } = await kustomized(folder.path, checkout, options);
      const via = { name: `the overlay ${folder.name}` };
      const isOwn = (name: string): boolean =>
        folder.name === "." || name.startsWith(path.dirname(source.file) + path.sep);
      return {
        files: filesOfObjects(objects).map((each) => (isOwn(each.name) ? each : { ...each, via })),
        gaps: gap ? [{ ...gap, source, reason: `the kustomization ${gap.reason}` }] : [],
        failure,
      };
    },
  };
}

export const kustomize: Expander = { claims: (name) => KUSTOMIZATION_NAMES.includes(name), open };
