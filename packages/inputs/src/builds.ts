/** Chooses the folders that reach a cluster by themselves. */
import path from "node:path";
import { UserError } from "@rolegraph/rbac";
import type { Discovered, FoundFile } from "./discover.ts";
import { realPathIfAny } from "./disk.ts";
import type { Build, ExpandOptions, InputPath } from "./expanders/expander.ts";
import { kustomize } from "./expanders/kustomize/kustomize.ts";
import { EXPANDERS } from "./expanders/table.ts";

export interface Root {
  readonly folder: InputPath;
  readonly build: Build;
  /** The file that made the folder one to build, or the folder of `-k`. */
  readonly claimed: FoundFile;
  readonly isAskedFor?: boolean;
}

export function buildsIn(found: Discovered, isAskedFor: boolean, options: ExpandOptions): Root[] {
  if ("file" in found) {
    if (!isAskedFor) return [];
    throw new UserError(
      `${found.file.name} holds no kustomization.yaml.`,
      "Give the folder that does, or plain manifests with -f.",
    );
  }
  const { folder: top, files, gaps } = found;
  const checkout = found.checkout();
  if (isAskedFor)
    return gaps.length > 0
      ? []
      : [
          {
            folder: top,
            build: kustomize.open(top, checkout, options),
            claimed: { ...top, real: top.path },
            isAskedFor,
          },
        ];
  return files.flatMap((claimed) =>
    EXPANDERS.filter((each) => each.claims(claimed.path.slice(claimed.path.lastIndexOf(path.sep) + 1))).map(
      (expander) => {
        const folder = {
          path: realPathIfAny(path.dirname(claimed.path)) ?? path.dirname(claimed.path),
          name: claimed.name
            .slice(0, -path.basename(claimed.path).length)
            .replace(/(?<=.)[/\\]$/, "")
            .replace(/(?<=^|:)$/, "."),
          root: path.posix.dirname(claimed.root).replace(/^\.$/, ""),
        };
        return { folder, build: expander.open(folder, checkout, options), claimed };
      },
    ),
  );
}

export function rootsAmong(all: readonly Root[]): Root[] {
  const whole = all.filter(({ build, isAskedFor }) => isAskedFor === true || !build.isPart);
  const includedBy = (roots: readonly Root[]): Set<string> =>
    new Set(roots.flatMap(({ build }) => [...build.includes]));
  const included = includedBy(whole);
  const reached = includedBy(
    whole.filter(({ folder, isAskedFor }) => isAskedFor === true || !included.has(folder.path)),
  );
  // Folders that only include one another stay, so that the circle is a gap.
  return whole.filter(({ folder, isAskedFor }) => isAskedFor === true || !reached.has(folder.path));
}
