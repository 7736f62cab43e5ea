/** The SDK closes its transport at a message that is too long. This drops that one message, and the session goes on. */
import { Transform } from "node:stream";

const NEWLINE = 10;
const ID = String.raw`"id"\s*:\s*(\d+|"[^"\\]*")`;
/** Clients write the ID before the parameters, or last. */
const [ID_FIRST, ID_LAST] = [new RegExp(String.raw`^\s*\{[^{[]*?${ID}`), new RegExp(String.raw`${ID}[^{}[\]]*\}\s*$`)];
const END_BYTES = 500;

export function limitLines(maxBytes: number, onTooLong: (id: string | number | undefined) => void): Transform {
  let [parts, size, head]: [Buffer[], number, string | undefined] = [[], 0, undefined];
  const add = (part: Buffer): void => {
    parts.push(part);
    if ((size += part.length) <= maxBytes) return;
    const all = Buffer.concat(parts);
    head ??= all.toString("utf8", 0, END_BYTES);
    parts = [all.subarray(-END_BYTES)];
  };
  return new Transform({
    transform(chunk: Buffer, _encoding, done): void {
      let at = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, (at = end + 1))) {
        add(chunk.subarray(at, end + 1));
        const line = Buffer.concat(parts);
        if (head === undefined) this.push(line);
        else {
          const id = (ID_FIRST.exec(head) ?? ID_LAST.exec(line.toString()))?.[1];
          onTooLong(id?.startsWith('"') ? id.slice(1, -1) : id === undefined ? undefined : Number(id));
        }
        [parts, size, head] = [[], 0, undefined];
      }
      add(chunk.subarray(at));
      done();
    },
  });
}
