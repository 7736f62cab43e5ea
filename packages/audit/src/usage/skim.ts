/** Tells that a line of the API server's own log is about somebody else, in a fraction of the time that parsing takes. */

/** In the order in which the API server writes them. */
const HEAD =
  /^\{"kind":"Event",(?:"\w+":"[\w./]*",){0,2}"auditID":"([\w-]+)","stage":"(\w+)",(?:"\w+":"[^"]*",){0,2}"user":\{"username":/;

/** All that such an event adds to an answer: it is counted, and may widen the time that the log covers. */
export type SkimmedEvent = Readonly<Record<"auditID" | "stage" | "requestReceivedTimestamp", string>>;

/** A part of a string keeps the whole alive, which here is a chunk of the log. */
function detached(text: string): string {
  return ` ${text}`.slice(1);
}

/**
 * Gives a function that skims a line. That gives undefined for a line that may hold one of `names`, that may be torn or
 * cut off before its users, or that has another form. Only names that JSON writes as they are can be looked for.
 */
export function skimmerFor(names: readonly string[]): ((line: string) => SkimmedEvent | undefined) | undefined {
  if (!names.every((name) => /^[\w:.@+-]+$/.test(name))) return undefined;
  // One pass finds the time and each reason to parse the line: a name, a name in escapes, the start of another record.
  const reasons = [...names.map((name) => `${name.replace(/[.+]/g, "\\$&")}"`), String.raw`\\u00`, 'auditID":'];
  const marks = new RegExp(`ReceivedTimestamp":"([^"]*)|${reasons.join("|")}`, "g");
  return (line) => {
    const head = HEAD.exec(line);
    if (!head || !line.endsWith("}")) return undefined;
    marks.lastIndex = head[0].length;
    const time = marks.exec(line)?.[1];
    if (time === undefined || marks.test(line)) return undefined;
    return { auditID: detached(head[1] ?? ""), stage: head[2] ?? "", requestReceivedTimestamp: detached(time) };
  };
}
