/**
 * A long JSON List, as a series of short ones. Parsed whole, all its values would be alive at once, and copying them
 * from one generation of the heap to the next would take longer than parsing them.
 */
import { nestsTooDeeply } from "../limits.ts";
import { dig, type Document, Place } from "./document.ts";
import { MAX_CHECKED_CHARS, outlineOf } from "./json.ts";

const PIECE_CHARS = 100_000;
/** An item may hold the text that starts one, as an owner reference does. */
const CUTS_TRIED = 20;
/** Up to the bracket of the items, and from there to the end of the first item's first key. */
const START = /^(\s*\{(?:\s*"\w+"\s*:\s*"\w*"\s*,){0,2}\s*"items"\s*:\s*\[)(\s*\{\s*"\w+")/;

/** The text is not what it seemed at its start, and must be read again as a whole. */
export class NotInPieces extends Error {}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Undefined for any other text. A cut is sure once its piece parses: it then lies between two items. */
export function piecesOfList(text: string): Generator<Document, void> | undefined {
  const [, head = "", opening = ""] = (text.length > MAX_CHECKED_CHARS && START.exec(text)) || [];
  const end = text.lastIndexOf("]");
  const tail = text.slice(end);
  const envelope = head === "" ? undefined : parsed(head + tail);
  // A repeated key could put other items in the place of these.
  if (dig(envelope, "kind") !== "List" || /items|\\/.test(tail) || nestsTooDeeply(envelope)) return undefined;

  function* pieces(): Generator<Document, void> {
    for (let [from, firstLine] = [head.length, 1]; from < end;) {
      let [to, piece, value]: [number, string, unknown] = [from + PIECE_CHARS, "", undefined];
      for (let tried = 0; value === undefined; tried++) {
        if (tried === CUTS_TRIED || (tried > 0 && to === end)) throw new NotInPieces();
        const cut = text.indexOf(`,${opening}`, to + 1);
        to = cut < 0 || cut > end ? end : cut;
        value = parsed((piece = head + text.slice(from, to) + tail));
      }
      const outline = outlineOf(piece, firstLine);
      const offset = piece.indexOf("{");
      yield { value, place: new Place(outline, { node: offset, offset }), remarks: [], isPiece: true };
      firstLine += outline.lineAt(piece.length - tail.length) - outline.lineAt(head.length);
      from = to + 1;
    }
  }
  return pieces();
}
