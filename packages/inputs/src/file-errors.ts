import { readFileSync } from "node:fs";
import { decodeText } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

const CAUSES = new Map([
  ["ENOENT", "it does not exist"],
  ["EACCES", "permission is denied"],
  ["EISDIR", "it is a folder"],
  ["ELOOP", "it is a link that leads back to itself"],
  ["ENOSPC", "the disk is full"],
  ["EDQUOT", "the disk quota is used up"],
  ["EFBIG", "the file would pass the limit on a file's size"],
  ["EROFS", "the file system is read-only"],
]);

export function causeOf(error: unknown): string {
  const code = codeOf(error) ?? "unknown error";
  return CAUSES.get(code) ?? code;
}

export function unreadable(file: string, error: unknown): UserError {
  return error instanceof UserError
    ? error
    : new UserError(`Cannot read ${file}: ${causeOf(error)}.`, "Check the path.");
}

/** Throws a UserError that names the file and the cause. */
export function readText(file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch (error) {
    throw unreadable(file, error);
  }
}

export function unwritable(file: string, error: unknown, hint = "Check the path, and the room there."): UserError {
  return new UserError(
    `Cannot write ${file}: ${codeOf(error) === "ENOENT" ? "its folder does not exist" : causeOf(error)}.`,
    hint,
  );
}
