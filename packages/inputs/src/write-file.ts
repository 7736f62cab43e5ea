/** The one way in which Rolegraph writes a file. Afterwards the file is whole, or else untouched. */
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ChangedFile } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import { codeOf, unwritable } from "./file-errors.ts";

const OWNER_ONLY = 0o600;
const LOCK_WAIT_MS = 10_000;
const LOCK_RETRY_MS = 25;

export interface WriteOptions {
  /** `if-new`: a new file is its owner's alone. `always`: so is one that others could read before. */
  readonly ownerOnly?: "if-new" | "always";
}

/** Where the content belongs, behind any symbolic links. That file need not exist yet. */
function targetOf(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
    const folder = fs.realpathSync.native(path.dirname(file));
    return fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()
      ? targetOf(path.resolve(folder, fs.readlinkSync(file)))
      : path.join(folder, path.basename(file));
  }
}

/** Writes the content beside the target, and gives that copy's path. */
function prepare(target: string, content: string | Buffer, { ownerOnly }: WriteOptions): string {
  const old = fs.statSync(target, { throwIfNoEntry: false });
  if (old && !old.isFile()) throw new UserError(`Cannot write ${target}: it is no regular file.`, "Name a file.");
  // A rename asks for the folder's permission alone, and would replace a read-only file.
  if (old) fs.accessSync(target, fs.constants.W_OK);
  const bytes = Buffer.from(content);
  const copy = path.join(path.dirname(target), `.rolegraph-${randomBytes(8).toString("hex")}.tmp`);
  const descriptor = fs.openSync(copy, "wx", (old ?? ownerOnly) ? OWNER_ONLY : 0o666);
  try {
    try {
      fs.writeFileSync(descriptor, bytes);
      if (old) keepAttributes(descriptor, target, old, ownerOnly === "always" ? OWNER_ONLY : old.mode & 0o7777);
      // Some file systems tell of a full disk only here.
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
    if (!fs.readFileSync(copy).equals(bytes))
      throw new UserError(`Cannot write ${target}: the disk did not keep what was written.`, "Check the room there.");
    return copy;
  } catch (error) {
    fs.rmSync(copy, { force: true });
    throw error;
  }
}

function replace(target: string, content: string | Buffer, options: WriteOptions): void {
  const copy = prepare(target, content, options);
  try {
    fs.renameSync(copy, target);
  } finally {
    fs.rmSync(copy, { force: true });
  }
}

function keepAttributes(descriptor: number, target: string, { uid, gid }: fs.Stats, mode: number): void {
  const own = fs.fstatSync(descriptor);
  try {
    if (own.uid !== uid || own.gid !== gid) fs.fchownSync(descriptor, uid, gid);
  } catch {
    throw new UserError(
      `Cannot write ${target}: it would lose its owner or group.`,
      "Run the command as the file's owner, or name another file.",
    );
  }
  if ((own.mode & 0o7777) !== mode) fs.fchmodSync(descriptor, mode);
}

function explained(file: string, error: unknown): unknown {
  return error instanceof UserError || codeOf(error) === undefined
    ? error
    : unwritable(file, error, "Nothing was changed. Check the path, and the room there.");
}

/** Keeps the file's mode and owner, and a symbolic link to it. Of two writers, the later one's content stands. */
export function writeWhole(file: string, content: string, options: WriteOptions = {}): void {
  try {
    replace(targetOf(file), content, options);
  } catch (error) {
    throw explained(file, error);
  }
}

/**
 * Writes all files or none. It refuses if one no longer holds `before`, or was touched after the time `readAt`, at which
 * the reading of what the change rests on began.
 */
export function writeAll(files: readonly ChangedFile[], readAt: number): void {
  const prepared: { file: ChangedFile; target: string; copy: string }[] = [];
  let [done, current] = [0, ""];
  try {
    for (const file of files) {
      const target = targetOf((current = file.name));
      prepared.push({ file, target, copy: prepare(target, file.after, {}) });
    }
    for (const { file, target } of prepared) {
      const touched = fs.statSync(target, { throwIfNoEntry: false })?.ctimeMs;
      const text = touched === undefined ? undefined : fs.readFileSync(target, "utf8");
      if (text !== file.before || (touched !== undefined && touched > readAt && touched <= Date.now()))
        throw new UserError(
          `${file.name} has changed since it was read.`,
          "Nothing was written. Run the command again.",
        );
    }
    for (const { file, target, copy } of prepared) {
      current = file.name;
      fs.renameSync(copy, target);
      done++;
    }
  } catch (error) {
    for (const { file, target } of prepared.slice(0, done)) {
      if (file.before === undefined) fs.rmSync(target);
      else replace(target, file.before, {});
    }
    throw explained(current, error);
  } finally {
    for (const { copy } of prepared) fs.rmSync(copy, { force: true });
  }
}

/** Runs `work` if all locks are free. Otherwise gives the one that is taken. */
function withLocks([lock, ...others]: readonly string[], work: () => void): string | void {
  if (lock === undefined) return work();
  try {
    fs.closeSync(fs.openSync(lock, "wx", OWNER_ONLY));
  } catch (error) {
    if (codeOf(error) === "EEXIST") return lock;
    throw error;
  }
  try {
    return withLocks(others, work);
  } finally {
    fs.rmSync(lock, { force: true });
  }
}

/**
 * Reads, changes and writes a file under FILE.lock, which is also how kubectl locks a kubeconfig. `change` gets
 * undefined for a file that is not there, and gives undefined to leave the file alone.
 */
export async function updateFile(
  file: string,
  change: (content: Buffer | undefined) => string | Buffer | undefined,
  options: WriteOptions = {},
): Promise<void> {
  try {
    const target = targetOf(file);
    // kubectl locks the name that it was given, and another writer may come by another link.
    const names = fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() ? [target, file] : [target];
    const locks = names.map((name) => `${name}.lock`);
    for (let waited = 0; ; waited += LOCK_RETRY_MS) {
      const taken = withLocks(locks, () => {
        const content = change(
          fs.statSync(target, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(target) : undefined,
        );
        if (content !== undefined) replace(target, content, options);
      });
      if (taken === undefined) return;
      if (waited >= LOCK_WAIT_MS)
        throw new UserError(
          `Cannot write ${file}: another program has locked it.`,
          `Try again. If no other program is writing it, remove ${taken}.`,
        );
      await sleep(LOCK_RETRY_MS);
    }
  } catch (error) {
    throw explained(file, error);
  }
}

/** For output that the shell has sent to a file. A pipe or a terminal is left alone. */
export function restrictToOwner(descriptor: number): void {
  try {
    if (fs.fstatSync(descriptor).isFile()) fs.fchmodSync(descriptor, OWNER_ONLY);
  } catch {
    throw new UserError(
      "The output holds personal data, and its file cannot be made private.",
      "Write to a file of your own.",
    );
  }
}
