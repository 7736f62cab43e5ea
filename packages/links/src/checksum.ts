import { crc32 } from "@exodus/bytes/crc.js";

/** Eight hex digits that change with any one character of the text. It detects damage, not forgery. */
export function checksumOf(text: string): string {
  return (crc32(new TextEncoder().encode(text)) >>> 0).toString(16).padStart(8, "0");
}
