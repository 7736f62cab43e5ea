/** Finds rolegraph.yaml, from the folder that is read up to the repository's root. */
import { existsSync, statSync } from "node:fs";
import path from "node:path";
import { type Config, CONFIG_FILE, readConfig } from "@rolegraph/manifests";
import { unique, UserError } from "@rolegraph/rbac";
import { readText } from "./file-errors.ts";
import { textsAtRevision } from "./git/revision.ts";

/** The nearest first. Outside a repository only the folder itself counts, so that no stranger's file above it does. */
function foldersAbove(given: string): string[] {
  const start = path.resolve(statSync(given, { throwIfNoEntry: false })?.isFile() ? path.dirname(given) : given);
  const folders = [start];
  for (let folder = start; !existsSync(path.join(folder, ".git")); folders.push((folder = path.dirname(folder))))
    if (folder === path.dirname(folder))
      return folders.filter((each) => each === start || !path.relative(process.cwd(), each).startsWith(".."));
  return folders;
}

function textOf(file: string): string | undefined {
  return existsSync(file) ? readText(file) : undefined;
}

/** The rules of the nearest file of each path, each path as an absolute pattern. */
export function configFor(paths: readonly string[], revision?: string): Config {
  const given = paths.filter((each) => each !== "-" && !each.startsWith("/dev/"));
  const candidates = given.map((each) => foldersAbove(each).map((folder) => path.join(folder, CONFIG_FILE)));
  const files = unique(candidates.flat());
  const texts = revision === undefined ? files.map(textOf) : textsAtRevision(revision, given[0] ?? ".", files);
  const textIn = (file: string): string | undefined => texts[files.indexOf(file)];
  const configs = unique(candidates.flatMap((own) => own.find((file) => textIn(file) !== undefined) ?? [])).flatMap(
    (file) => {
      const name = path.relative(process.cwd(), file);
      const absolute = (pattern: string): string => path.join(path.dirname(file), pattern.replaceAll("\\", "/"));
      try {
        const { contexts, ignore, operators } = readConfig({ name, text: textIn(file) ?? "" });
        return {
          operators,
          contexts: contexts.map((rule) => ({ ...rule, paths: rule.paths.map(absolute) })),
          ignore: ignore.map((rule) =>
            rule.target === "path" ? { ...rule, pattern: path.join(path.dirname(file), rule.pattern) } : rule,
          ),
        };
      } catch (error) {
        // A change must be able to mend the file. Until then, the broken one closes nothing.
        if (revision !== undefined && error instanceof UserError) return [];
        throw error;
      }
    },
  );
  return {
    contexts: configs.flatMap(({ contexts }) => contexts),
    ignore: configs.flatMap(({ ignore }) => ignore),
    operators: configs.flatMap(({ operators }) => operators),
  };
}
