/** Files whose content cannot be seen as it is: archives and encrypted files. */
import { gunzipSync } from "node:zlib";
import { holdsGrantingManifest } from "@rolegraph/manifests";
import { digestOfFile, headOf, MAX_BYTES } from "./file-content.ts";
import { type Format, gapOfFile } from "./format.ts";

const MANIFEST_NAME = /\.(?:ya?ml|json|tf|tofu|jsonnet|cue|tgz|zip)/;

/** Tar and zip keep their files' names in clear. What cannot be looked through may hold anything. */
function mayHoldManifests(file: string): boolean {
  let bytes = headOf(file);
  if (bytes.length === MAX_BYTES || !/\.(?:tgz|gz|tar|zip)$/i.test(file)) return true;
  try {
    if (/gz$/i.test(file)) bytes = gunzipSync(bytes, { maxOutputLength: MAX_BYTES });
  } catch {
    return true;
  }
  const text = bytes.toString("latin1");
  return MANIFEST_NAME.test(text) || holdsGrantingManifest(text);
}

export const archives: Format = {
  fileName: /\.(?:tgz|tar|zip|txz|tbz2?|7z|(?:tar|ya?ml|json)\.(?:gz|xz|bz2|zst))$/i,
  gapsOf: (files) =>
    files
      .filter(({ path }) => mayHoldManifests(path))
      .map((file) => {
        const chart = /([^/\\:]+?)-v?\d+\.\d+\.\d+[^/\\]*\.tgz$/.exec(file.path)?.[1];
        return gapOfFile(file, {
          reason: chart ? "this packed chart is not rendered" : "this archive may hold manifests, and is not unpacked",
          hint: "Unpack it, or ignore the path in rolegraph.yaml.",
          names: chart ? [`chart:${chart}`] : undefined,
          content: digestOfFile(file.path),
        });
      }),
};

export function isEncrypted(head: Buffer): boolean {
  const text = head.toString("latin1");
  return (
    text.startsWith("\0GITCRYPT") ||
    /^(?:age-encryption\.org|\$ANSIBLE_VAULT|-----BEGIN (?:AGE|PGP MESSAGE))/.test(text)
  );
}

export const encrypted: Format = {
  fileName: /\.(?:ya?ml|json|tf|tofu|tfvars)\.(?:age|gpg|pgp|asc|enc|encrypted|sops|vault|secret)$/i,
  gapsOf: (files) =>
    files.map((file) =>
      gapOfFile(file, {
        type: "unreadable",
        reason: "this file is encrypted",
        hint: "Give it decrypted, or ignore the path in rolegraph.yaml.",
        content: digestOfFile(file.path),
      }),
    ),
};
