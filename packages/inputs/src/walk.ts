/** Lists all that lies below a folder. Nothing is passed over in silence: each entry is a file, is skipped for a reason, or is a gap. */
import { readlinkSync, realpathSync, type Stats, statSync } from "node:fs";
import path from "node:path";
import { compareText, count, groupBy, UserError } from "@rolegraph/rbac";
import { entriesIn, type FolderEntry } from "./disk.ts";
import { causeOf, codeOf } from "./file-errors.ts";
import { isInertName } from "./file-kinds.ts";
import { isWithin, type PathGap, type Tree, withheldAround } from "./tree.ts";

/** Links to folders with links in them multiply. */
const MAX_LINKED_ENTRIES = 200_000;

export interface WalkedFile {
  /** Through the links that led to it. */
  readonly path: string;
  readonly real: string;
}

export interface Skip {
  readonly reason: string;
  readonly isClosed?: boolean;
}

export interface Walked {
  /** In kubectl's order, which decides who wins when an object is defined twice. */
  readonly files: WalkedFile[];
  readonly skipped: (Skip & WalkedFile)[];
  readonly gaps: PathGap[];
  /** The real path of each folder that was listed. */
  readonly folders: string[];
}

export function unreadableGap(file: string, reason: string, content = reason): PathGap {
  return { type: "unreadable", path: file, reason, content, hint: "Mend it, or ignore its path in rolegraph.yaml." };
}

/** Where a link leads, or why it is not followed. */
function follow(link: string, tree: Tree, above: readonly string[]): { real: string } | { fault: string } {
  try {
    const real = realpathSync.native(link);
    if (above.includes(real)) return { fault: "the link leads back to a folder that holds it" };
    if (tree.root === undefined || tree.isIgnored(link)) return { real };
    // An absolute link leads elsewhere in every other checkout.
    if (!isWithin(tree.root, real) || path.isAbsolute(readlinkSync(link)))
      return { fault: "the link leads out of the repository" };
    return tree.isCompared && tree.isIgnored(real) ? { fault: "the link leads to a path that git ignores" } : { real };
  } catch (error) {
    return { fault: codeOf(error) === "ELOOP" ? "the link leads back to itself" : "the link leads nowhere" };
  }
}

/** `start` is a real path. */
export function walk(start: string, tree: Tree, skip: (entry: WalkedFile) => Skip | undefined): Walked {
  const walked: Walked = { files: [], skipped: [], gaps: [], folders: [] };
  const withheld = groupBy(tree.withheld, (each) => path.dirname(each.path));
  let linked = 0;

  const isSkipped = (entry: WalkedFile): boolean => {
    const isPackages = entry.path.endsWith(`${path.sep}node_modules`) && !tree.tracksFilesIn(entry.real);
    const why = skip(entry) ?? (isPackages ? { reason: "it holds installed packages" } : undefined);
    if (why) walked.skipped.push({ ...entry, ...why });
    return why !== undefined;
  };

  const visit = (entry: WalkedFile, type: FolderEntry | Stats, above: readonly string[]): void => {
    if (entry.path !== entry.real && ++linked > MAX_LINKED_ENTRIES)
      throw new UserError(
        `Links lead to more than the limit of ${count(MAX_LINKED_ENTRIES, "file")}.`,
        "Leave the links out with --exclude.",
      );
    try {
      if (type.isFile()) walked.files.push(entry);
      else if (type.isDirectory()) list(entry, [...above, entry.real]);
      else if (type.isSymbolicLink()) {
        const end = follow(entry.real, tree, above);
        if ("real" in end) return visit({ ...entry, ...end }, statSync(end.real), above);
        const target = path.resolve(path.dirname(entry.real), readlinkSync(entry.real));
        const behind = withheldAround(tree, target).map(({ content }) => content);
        if (isInertName(entry.path)) walked.skipped.push({ ...entry, reason: end.fault });
        else walked.gaps.push(unreadableGap(entry.path, end.fault, [readlinkSync(entry.real), ...behind].join("\n")));
      } else walked.gaps.push(unreadableGap(entry.path, "it is a pipe, a socket or a device"));
    } catch (error) {
      if (error instanceof UserError) throw error;
      walked.gaps.push(unreadableGap(entry.path, causeOf(error)));
    }
  };

  const list = (folder: WalkedFile, above: readonly string[]): void => {
    // Not through path.join, which shows in a large repository.
    const [given, real] = [folder.path, folder.real].map((each) =>
      each.endsWith(path.sep) ? each : each + path.sep,
    ) as [string, string];
    const entryOf = (name: string): WalkedFile => ({ path: given + name, real: real + name });
    walked.folders.push(folder.real);
    for (const gap of withheld.get(folder.real) ?? []) {
      const entry = entryOf(path.basename(gap.path));
      if (!isSkipped(entry)) walked.gaps.push({ ...gap, path: entry.path });
    }
    for (const each of entriesIn(folder.real).sort((a, b) => compareText(a.name, b.name))) {
      const entry = entryOf(each.name);
      if (each.name !== ".git" && !isSkipped(entry)) visit(entry, each, above);
    }
  };

  list({ path: start, real: start }, [start]);
  return walked;
}
