/** The contexts that rolegraph.yaml names. */
import path from "node:path";
import type { ContextRule } from "@rolegraph/manifests";
import { formatSource, UserError } from "@rolegraph/rbac";
import { exists } from "../disk.ts";
import { matcherIn } from "../exclusions.ts";

export interface ConfiguredContext {
  readonly name: string;
  /** Takes an absolute path of the working tree. */
  gets(file: string): boolean;
}

/** A misspelt path would quietly take its files out of the cluster. On a side of a change it may not exist yet. */
export function configuredContexts(rules: readonly ContextRule[], mayLackPaths: boolean): ConfiguredContext[] {
  return rules.map(({ name, paths, source }) => {
    const folder = path.resolve(path.dirname(source.file));
    const lacking = mayLackPaths ? undefined : paths.find((each) => !/[*?[{]/.test(each) && !exists(each));
    if (lacking !== undefined)
      throw new UserError(
        `${formatSource(source)}: The context ${name} names ${path.relative(folder, lacking)}, which does not exist.`,
        "Paths are relative to rolegraph.yaml.",
      );
    const matchers = paths.map((each) => matcherIn(folder, each));
    const gets = (file: string): boolean =>
      matchers.some((matches) => matches(file)) ||
      (file !== path.dirname(file) && file !== folder && gets(path.dirname(file)));
    return { name, gets };
  });
}
