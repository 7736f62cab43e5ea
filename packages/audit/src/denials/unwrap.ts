/** Undoes what terminals, log collectors and serialisers do to a message. */
import { restoreQuotes } from "./restore-quotes.ts";
import { normalize } from "@rolegraph/manifests";

const FRAME = "│┃║╎╏┆┇|";
const TIMESTAMP = String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.,]{0,10}(?:Z|[+-]\d\d:?\d\d)?`;
/** What a CI log, `kubectl logs --prefix`, Compose, a box, a quotation or a comment puts before every line. */
const MARGIN = new RegExp(
  String.raw`^(?:[ \t\u00A0${FRAME}>#]+|${TIMESTAMP}|\[[\w./: -]{1,200}\](?= )|[\w.-]{1,60} +\|(?= )){0,12}`,
);
const ENTITIES = new Map(
  Object.entries({
    quot: '"',
    "#34": '"',
    "#x22": '"',
    apos: "'",
    "#39": "'",
    "#x27": "'",
    amp: "&",
    lt: "<",
    gt: ">",
  }),
);
const ESCAPES = new Map(Object.entries({ n: "\n", t: "\t", r: "" }));

function withoutMargins(line: string): string {
  const content = line.replace(MARGIN, "").trimEnd();
  return FRAME.includes(content.at(-1) ?? " ") ? content.slice(0, -1).trimEnd() : content;
}

/** The text without colours, frames and margins. A line break is left wherever a line may have been wrapped. */
export function unframe(text: string): string {
  return normalize(text)
    .replaceAll("\0", "")
    .replace(/«\s?|\s?»|[“”„‟″＂]/g, '"')
    .replace(/[‘’‚‛′]/g, "'")
    .split("\n")
    .map((line) => restoreQuotes(withoutMargins(line)))
    .join("\n");
}

/** Takes off one layer of backslash escapes, as Go, JSON, Python and YAML write them. */
export function unescapeBackslashes(text: string): string {
  // YAML folds a quoted text with a backslash at the line's end, and escapes the space that follows.
  return text.replace(/\\\n\\ |\\\n?(u[\da-f]{4}|x[\da-f]{2}|.)/gi, (_, escaped: string | undefined) => {
    if (escaped === undefined) return " ";
    return escaped.length > 1
      ? String.fromCharCode(parseInt(escaped.slice(1), 16) || 32)
      : (ESCAPES.get(escaped) ?? escaped);
  });
}

/** Takes off one layer of quoting: backslashes, HTML's entities, and the doubled quotes of CSV and YAML. */
export function unquote(text: string): string {
  return unescapeBackslashes(
    text.replace(/^.*(?:\s""[^\s",:}\]]|""""|\w"" ).*$/gm, (line) => line.replaceAll('""', '"')),
  )
    .replace(/&(#?\w{2,4});/g, (entity, name: string) => ENTITIES.get(name) ?? entity)
    .replace(/(?<=\w)''(?=\w)/g, "'");
}
