/** The token that keeps other users of the machine out of a server on loopback. */
import { randomBytes } from "node:crypto";
import {
  chmodSync,
  linkSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { codeOf } from "@rolegraph/inputs";

const PRIVATE_FILE = { mode: 0o600, flag: "wx" } as const;

export function newSecret(): string {
  return randomBytes(32).toString("hex");
}

/** A relative XDG_CONFIG_HOME is ignored, as its specification says. */
function configFolder({ XDG_CONFIG_HOME, APPDATA }: NodeJS.ProcessEnv): string {
  const named = [XDG_CONFIG_HOME, process.platform === "win32" ? APPDATA : undefined];
  return path.join(named.find((each) => each && path.isAbsolute(each)) ?? path.join(homedir(), ".config"), "rolegraph");
}

/** Windows has neither owners nor modes here: the profile's access list guards the folder. */
function isOwn({ uid, mode }: Stats, forbiddenModes = 0): boolean {
  return !process.getuid || (uid === process.getuid() && (mode & forbiddenModes) === 0);
}

/** Undefined if there is none, or none that is still a secret. */
function tokenIn(file: string, stats: Stats | undefined): string | undefined {
  if (!stats?.isFile() || !isOwn(stats, 0o077)) return undefined;
  return /^[\w-]{16,}$/.exec(readFileSync(file, "utf8").trim())?.[0];
}

function storedToken(folder: string): string | undefined {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!isOwn(statSync(folder))) return undefined;
  if (!isOwn(statSync(folder), 0o077)) chmodSync(folder, 0o700);
  const file = path.join(folder, "token");
  const stats = lstatSync(file, { throwIfNoEntry: false });
  const known = tokenIn(file, stats);
  if (known !== undefined) return known;
  if (stats) rmSync(file, { force: true });
  const pending = `${file}.${randomBytes(6).toString("hex")}`;
  try {
    writeFileSync(pending, `${newSecret()}\n`, PRIVATE_FILE);
    // Unlike a rename, a link fails if another start came first. Both then use that one's token.
    linkSync(pending, file);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  } finally {
    rmSync(pending, { force: true });
  }
  return tokenIn(file, lstatSync(file));
}

/** The token in the user's configuration folder, which is made at first use. Where it cannot be kept, one for this run. */
export function userToken(env: NodeJS.ProcessEnv = process.env): string {
  try {
    return storedToken(configFolder(env)) ?? newSecret();
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    return newSecret();
  }
}

/**
 * What to hand a browser so that it opens `address`. Every user can read a command line, so an address with a token goes
 * into a private page that leads there, and that lasts as long as this process.
 */
export function browserTarget(address: string): string {
  if (!new URL(address).searchParams.has("token")) return address;
  const folder = mkdtempSync(path.join(tmpdir(), "rolegraph-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const file = path.join(folder, "open.html");
  const head = `<meta charset="utf-8"><meta http-equiv="refresh" content="0;url=${address}"><title>Rolegraph</title>`;
  writeFileSync(file, `<!doctype html>${head}<a href="${address}">Open Rolegraph</a>\n`, PRIVATE_FILE);
  return pathToFileURL(file).href;
}
