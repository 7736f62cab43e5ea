/** Finds Kubernetes' refusals in any text: a terminal's output, an event, a JSON log. */
import { KYVERNO_MESSAGES } from "./messages/kyverno.ts";
import { getOrCreate, memoize } from "@rolegraph/rbac";
import type { Denial } from "./denial.ts";
import { FORBIDDEN, type Captures, type Message, type ParsedDenial } from "./message.ts";
import { ADMISSION_MESSAGES } from "./messages/admission.ts";
import { AUTHORIZER_MESSAGES } from "./messages/authorizer.ts";
import { ESCALATION_MESSAGES } from "./messages/escalation.ts";
import { regex } from "./pattern.ts";
import { unframe, unquote } from "./unwrap.ts";

/** A log of a log of a JSON body has three. */
const MAX_QUOTING = 5;
/** How much of a message is tried for the meaning of its line breaks. */
const MAX_BREAKS = 60;

/** Tried last, on what no other message has taken. */
const UNRECOGNISED: readonly Message[] = [
  {
    pattern: regex(
      String.raw`(?<=orbidden:\s+)(?:[Uu]ser ["']|attempt to grant)[^\n\0]{0,200}|\b[Uu]ser "[^"\n]{1,300}" cannot [^\n\0]{0,200}`,
    ),
    read: () => ({
      kind: "unknown",
      explanation: "This starts as a denial from RBAC, but the message is cut off. Give the whole message.",
    }),
  },
  {
    pattern: regex(String.raw`(?<= is\sforbidden:\s)\w[^\n:"\0]{0,120}`),
    read: () => ({
      kind: "unknown",
      explanation:
        "Rolegraph does not know this wording. It may come from an admission plugin, which may or may not have asked RBAC.",
    }),
  },
];

const MESSAGES = [
  ...ESCALATION_MESSAGES,
  ...AUTHORIZER_MESSAGES,
  ...KYVERNO_MESSAGES,
  ...ADMISSION_MESSAGES,
  ...UNRECOGNISED,
];
const compiled = memoize(({ pattern }: Message) => new RegExp(pattern.source, "gm"));
const PREFIX = new RegExp(`(?<=(?<prefix>${FORBIDDEN.source}))`, "y");

interface Occurrence {
  readonly start: number;
  readonly end: number;
  readonly captures: Captures;
}

/** Looking back from the wording is far quicker than trying every word of a log for the start of a message. */
function* occurrencesOf(message: Message, text: string): Generator<Occurrence> {
  for (const { 0: found, index, groups } of text.matchAll(compiled(message))) {
    PREFIX.lastIndex = index;
    const { prefix = "", ...object } = PREFIX.exec(text)?.groups ?? {};
    yield { start: index - prefix.length, end: index + found.length, captures: { ...object, ...groups } };
  }
}

/** The message on one line. A break stood for a space if the message means the same with one. */
function onOneLine(message: Message, wrapped: string, parsed: ParsedDenial): string {
  const meansTheSame = (text: string): boolean => {
    const [found] = occurrencesOf(message, text);
    return found?.end === text.length && JSON.stringify(message.read(found.captures)) === JSON.stringify(parsed);
  };
  // The rules of an escalation have a line each.
  const [first = "", ...rest] = wrapped.split(/\n(?!\{)/);
  if (rest.length > MAX_BREAKS) return wrapped;
  return rest.reduce(
    (text, line, index) => text + (meansTheSame(`${text} ${rest.slice(index).join("\n")}`) ? " " : "") + line,
    first,
  );
}

/** Each distinct denial, in the order of the text. */
export function parseDenials(raw: string): Denial[] {
  const numbers = new Map<string, number>();
  const denials: Denial[] = [];
  // A message that has been read leaves its number behind, so that it keeps its place and is not unquoted again.
  const takeOut = (text: string, message: Message): string => {
    let [rest, done] = ["", 0];
    for (const { start, end, captures } of occurrencesOf(message, text)) {
      const wrapped = text
        .slice(Math.max(start, done), end)
        .replace(/\0\d+\0/g, "")
        .trimStart();
      const number = getOrCreate(numbers, wrapped, () => {
        const parsed = message.read(captures);
        return denials.push({ text: onOneLine(message, wrapped, parsed), ...parsed }) - 1;
      });
      rest += `${text.slice(done, Math.max(start, done))}\0${number}\0`;
      done = end;
    }
    return rest + text.slice(done);
  };
  const quoting = MESSAGES.filter(({ hasQuotes }) => hasQuotes);
  let text = unframe(raw);
  for (let layer = 0, before = ""; layer <= MAX_QUOTING && text !== before; layer++) {
    before = quoting.reduce(takeOut, text);
    text = unquote(before);
  }
  text = MESSAGES.filter(({ hasQuotes }) => !hasQuotes).reduce(takeOut, text);
  const found = [...text.matchAll(/\0(\d+)\0/g)].flatMap(([, number]) => denials[Number(number)] ?? []);
  return [...new Map(found.map((denial) => [denial.text, denial])).values()];
}

/** The messages in a log, and nothing else of it. */
export function bareDenials(raw: string): string {
  return parseDenials(raw)
    .map(({ text }) => text)
    .join("\n");
}
