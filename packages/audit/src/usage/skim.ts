/** Tells that a line of the API server's own log is about somebody else, in a fraction of the time that parsing takes. */

/** In the order in which the API server writes them. */
const HEAD = /^\{"kind":"Event",(?:"\w+":"[\w./]*",){0,2}"auditID":"([\w-]+)","stage":"(\w+)",/;
const TIME_KEY = '"requestReceivedTimestamp":"';

/** All that such an event adds to an answer: it is counted, and may widen the time that the log covers. */
export type SkimmedEvent = Readonly<Record<"auditID" | "stage" | "requestReceivedTimestamp", string>>;

/** A part of a string keeps the whole alive, which here is a chunk of the log. */
function detached(text: string): string {
  return ` ${text}`.slice(1);
}

/** Only names that JSON writes as they are can be looked for in its text. */
export function isSearchable(name: string): boolean {
  return /^[\w:.@+-]+$/.test(name);
}

/** Undefined for a line that may name one of `names`, that may be torn or cut before its users, or that has another form. */
export function skimEvent(line: string, names: readonly string[]): SkimmedEvent | undefined {
  for (const name of names) if (line.includes(`${name}"`)) return undefined;
  const head = HEAD.exec(line);
  const time = line.lastIndexOf(TIME_KEY) + TIME_KEY.length;
  if (!head || !line.endsWith("}") || line.includes("\\u00") || line.includes('auditID":', head[0].length))
    return undefined;
  const user = line.indexOf('user":{"username":"', head[0].length);
  if (user < 0 || time < user) return undefined;
  return {
    auditID: detached(head[1] ?? ""),
    stage: head[2] ?? "",
    requestReceivedTimestamp: detached(line.slice(time, line.indexOf('"', time))),
  };
}
