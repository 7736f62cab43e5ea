import { getBOMEncoding, legacyHookDecode, TextDecoder } from "@exodus/bytes/encoding-lite.js";

/** Text from the bytes of a file: UTF-16 if a byte order mark says so, and otherwise UTF-8. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, "utf-8");
}

/** The same for the chunks of one stream, in their order. */
export function streamDecoder(): (chunk: Uint8Array) => string {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  return (chunk) => (decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? "utf-8")).decode(chunk, { stream: true });
}

/** Unifies line ends, and drops terminal colours and the mark that ends a DOS file. YAML allows neither. */
export function withoutControls(text: string): string {
  if (!["\r", "\u001A", "\u001B"].some((char) => text.includes(char))) return text;
  // oxlint-disable-next-line no-control-regex -- escape sequences are what it looks for
  return text.replace(/\r{1,2}\n|\r|\u001A|\u001B\[[0-9;]*[mK]/g, (found) => (found[0] === "\r" ? "\n" : ""));
}

/** Also drops what is invisible: byte order marks and zero-width spaces. */
export function normalize(text: string): string {
  return withoutControls(text).replace(/[\uFEFF\u200B]/g, "");
}
