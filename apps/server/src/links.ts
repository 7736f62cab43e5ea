import { type LinkThread, type SharedLink } from "@rolegraph/runtime";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import path from "node:path";
import { updateFile, writeWhole } from "@rolegraph/inputs/write-file";
import { formatMebibytes } from "@rolegraph/manifests";
import { UserError } from "@rolegraph/rbac";
import express, { Router } from "express";
import pLimit from "p-limit";
import { accessOf, askerOf, userOf } from "./callers.ts";
import { limiter } from "./limits.ts";
import { MAX_BODY_BYTES } from "./questions.ts";

const UPLOADS_A_MINUTE = 30;
/** Small files take a block each, whatever their size. */
const BLOCK_BYTES = 4096;
const ID = /^[0-9a-f]{32}$/;

/** Beside a link that viewers stored: a hash of each one's name, a line each. */
const SENDERS = ".senders";

export interface LinkStore {
  readonly folder: string;
  readonly quotaBytes: number;
}

function idOf(data: string): string {
  return createHash("sha256").update(data).digest("hex").slice(0, 32);
}

async function bytesIn(folder: string): Promise<number> {
  const sizes = (await readdir(folder))
    .filter((name) => ID.test(path.basename(name, SENDERS)))
    .map(async (name) => Math.max(BLOCK_BYTES, (await stat(path.join(folder, name))).size));
  return (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0);
}

/** The writer's own message names the server's folder, which is nothing for a viewer. */
async function storing(write: () => void | Promise<void>): Promise<void> {
  try {
    await write();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    process.emitWarning(error.message);
    throw new UserError(
      "The server could not store the short link.",
      "Share an HTML file instead, or have the room in --data-dir checked.",
      "storage-full",
    );
  }
}

/** Nothing is ever evicted: a link that was handed out must keep working. */
async function store({ folder, quotaBytes }: LinkStore, data: string): Promise<void> {
  const file = path.join(folder, idOf(data));
  if (existsSync(file) && (await readFile(file, "utf8")) === data) return;
  if ((await bytesIn(folder)) + Math.max(BLOCK_BYTES, data.length) > quotaBytes) {
    throw new UserError(
      `The server's ${formatMebibytes(quotaBytes)} for short links are used up.`,
      "Share an HTML file instead, or have --data-quota raised.",
      "storage-full",
    );
  }
  await storing(() => writeWhole(file, data, { ownerOnly: "always" }));
}

async function isSender({ folder }: LinkStore, id: string, user: string): Promise<boolean> {
  const senders = await readFile(path.join(folder, id + SENDERS), "utf8").catch(() => "");
  return senders.split("\n").includes(idOf(user));
}

/** Servers may share a folder, so one that was narrowed to some contexts must not hand out the others'. */
function requireServed({ name }: { readonly name?: string }, contexts: readonly string[] | undefined): void {
  if (contexts && name !== undefined && name !== "demo" && !contexts.includes(name))
    throw new UserError(
      "This short link is about a context that this server does not serve.",
      "Use a server that was started for that context, or a full link.",
      "forbidden",
    );
}

/** Short links: the data of a link, stored under its hash. */
export function linksRouter(links: LinkStore, thread: LinkThread, onlyContexts?: readonly string[]): Router {
  const router = Router();
  // One upload at a time, or two could both find room.
  const inTurn = pLimit(1);

  router.post("/", limiter(UPLOADS_A_MINUTE), express.text({ limit: MAX_BODY_BYTES }), async (request, response) => {
    const data = typeof request.body === "string" ? request.body : "";
    const [id, user] = [idOf(data), userOf(request)];
    requireServed(await thread.open(id, data, askerOf(response)), onlyContexts);
    await inTurn(async () => {
      await store(links, data);
      if (user !== undefined && !(await isSender(links, id, user)))
        await storing(() =>
          updateFile(
            path.join(links.folder, id + SENDERS),
            (senders) => `${senders?.toString() ?? ""}${idOf(user)}\n`,
            { ownerOnly: "always" },
          ),
        );
    });
    response.status(201).json({ id });
  });

  router.get("/:id", async (request, response) => {
    const [{ id }, access] = [request.params, accessOf(request)];
    const data = ID.test(id) ? await readFile(path.join(links.folder, id), "utf8").catch(() => undefined) : undefined;
    if (data === undefined || idOf(data) !== id)
      throw new UserError("This server has no such short link.", "Open it on the server that made it.", "not-found");
    const open = (): Promise<SharedLink> => thread.open(id, data, askerOf(response));
    if (onlyContexts) requireServed(await open(), onlyContexts);
    const user = userOf(request);
    if (!(user !== undefined && (await isSender(links, id, user))) && !(await access.mayOpen(open)))
      throw new UserError(
        "This short link holds objects that you may not read.",
        "Ask its sender for a live link, which shows you the part that you may.",
        "forbidden",
      );
    response.json({ data });
  });
  return router;
}

export function refuseLinks(): never {
  throw new UserError(
    "This server stores no short links.",
    "Start the server with --data-dir FOLDER, or share a full link.",
    "not-found",
  );
}
