/** The part of a permalink that carries data: `v2.`, a checksum, a dot, and JSON, deflated, in base64url. */
import {
  formatMebibytes,
  LIMITS,
  parseSnapshotFile,
  SnapshotError,
  type SnapshotFile,
  writeSnapshotFile,
} from "@rolegraph/manifests";
import { type Change, METHODS, type Snapshot, UserError } from "@rolegraph/rbac";
import { withoutMemberLists } from "@rolegraph/sources";
import { deflateSync, Inflate } from "fflate";
import * as z from "zod/mini";
import { checksumOf } from "./checksum.ts";
import { withoutLocalPaths } from "./local-paths.ts";

/** Deflate expands at most about a thousandfold, which bounds what one step can add beyond the limit. */
const STEP_BYTES = 4096;

function damaged(
  cause: string,
  hint = "Links are often cut off by chat and mail programs. Ask for it again, whole.",
): UserError {
  return new UserError(`This link cannot be opened. ${cause}`, hint);
}

export function packText(text: string): string {
  const bytes = deflateSync(new TextEncoder().encode(text), { level: 9 });
  let binary = "";
  for (let at = 0; at < bytes.length; at += STEP_BYTES)
    binary += String.fromCharCode(...bytes.subarray(at, at + STEP_BYTES));
  const encoded = btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replace(/=+$/, "");
  return `v2.${checksumOf(encoded)}.${encoded}`;
}

/** The base64url in the data. Version 1 has no checksum. */
function encodedIn(data: string): string {
  if (data.startsWith("v1.")) return data.slice("v1.".length);
  if (data.startsWith("v2.")) {
    const encoded = data.slice("v2.01234567.".length);
    if (data.startsWith(`v2.${checksumOf(encoded)}.`)) return encoded;
    throw damaged("The link's data is damaged or incomplete: its checksum does not match.");
  }
  throw /^v\d+\./.test(data)
    ? damaged("A newer Rolegraph made it.", "Upgrade Rolegraph.")
    : damaged("The link's data does not start as Rolegraph's does.");
}

/** Throws a UserError for anything that `packText` did not make, or that inflates beyond the limit. */
export function unpackJson(data: string, maxBytes: number = LIMITS.browserBytes): unknown {
  const encoded = encodedIn(data);
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let [text, size] = ["", 0];
  try {
    const bytes = Uint8Array.from(atob(encoded.replaceAll("-", "+").replaceAll("_", "/")), (char) =>
      char.charCodeAt(0),
    );
    const inflate = new Inflate((chunk, final) => {
      size += chunk.length;
      if (size > maxBytes)
        throw damaged(
          `The link holds more than the limit of ${formatMebibytes(maxBytes)}.`,
          "Ask for a snapshot file, and open it with rolegraph -f.",
        );
      text += decoder.decode(chunk, { stream: !final });
    });
    for (let at = 0; at < bytes.length; at += STEP_BYTES)
      inflate.push(bytes.subarray(at, at + STEP_BYTES), at + STEP_BYTES >= bytes.length);
    return JSON.parse(text);
  } catch (error) {
    throw error instanceof UserError ? error : damaged("The link's data is damaged or incomplete.");
  }
}

function shareable(snapshot: Snapshot, withMembers: boolean): Snapshot {
  return withoutLocalPaths(withMembers ? snapshot : withoutMemberLists(snapshot));
}

/** Only the snapshot goes in, never the text that it was read from, and member lists only on request. */
export function encodeLinkData(file: SnapshotFile, withMembers = false): string {
  return packText(writeSnapshotFile({ ...file, snapshot: shareable(file.snapshot, withMembers) }));
}

export function decodeLinkData(data: string): SnapshotFile {
  return snapshotIn(unpackJson(data));
}

function snapshotIn(value: unknown): SnapshotFile {
  try {
    return parseSnapshotFile(value);
  } catch (error) {
    throw error instanceof SnapshotError ? damaged(error.message, "Ask its sender for a new link.") : error;
  }
}

export function encodeChange({ snapshot, annotations, ...rest }: Change, withMembers = false): string {
  const objects: unknown = JSON.parse(writeSnapshotFile({ snapshot: shareable(snapshot, withMembers) }));
  return packText(JSON.stringify({ ...rest, annotated: [...(annotations?.keys() ?? [])], objects }));
}

export function decodeChange(data: string): Change {
  const flag = z.optional(z.boolean());
  const parsed = z
    .object({
      method: z.enum(METHODS),
      removeExtraPermissions: flag,
      removeExtraSubjects: flag,
      order: z.array(z.string()),
      deletions: z.array(z.object({ kind: z.string(), name: z.string(), namespace: z.optional(z.string()) })),
      otherKinds: z.optional(z.array(z.string())),
      annotated: z.optional(z.array(z.string())),
      objects: z.unknown(),
    })
    .safeParse(unpackJson(data));
  if (!parsed.success) throw damaged("The proposed change in the link is damaged.");
  const { objects, annotated = [], ...rest } = parsed.data;
  return {
    ...rest,
    annotations: new Map(annotated.map((key) => [key, undefined])),
    snapshot: snapshotIn(objects).snapshot,
  };
}
