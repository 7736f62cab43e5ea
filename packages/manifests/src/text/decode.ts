/** Text from the bytes of a file: UTF-8, UTF-16 with or without its mark, or else Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) {
    return new TextDecoder("utf-16le").decode(bytes);
  }
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) {
    return new TextDecoder("utf-16be").decode(bytes);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return Array.from(bytes, (byte) => WINDOWS_1252[byte - 0x80] ?? String.fromCharCode(byte)).join("");
  }
}

/** Where it differs from Latin-1. Some releases of Node decode the one as the other. */
const WINDOWS_1252 = "€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";

/** Unifies line ends and drops what is invisible: byte order marks, zero-width spaces, terminal colours. */
export function normalize(text: string): string {
  if (!["\r", "\uFEFF", "\u200B", "\u001A", "\u001B"].some((char) => text.includes(char))) return text;
  // eslint-disable-next-line no-control-regex -- escape sequences are what it looks for
  return text.replace(/\r{1,2}\n|\r|[\uFEFF\u200B\u001A]|\u001B\[[0-9;]*[mK]/g, (found) =>
    found[0] === "\r" ? "\n" : "",
  );
}
