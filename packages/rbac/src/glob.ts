const [ANY_TEXT, ANY_CHARACTER] = [0, 1];

/** A pattern for names: `*` is any text, `?` any one character, and a backslash makes the next character plain. */
export class Glob {
  /** The one name that matches, if the pattern has no wildcard. */
  readonly literal: string | undefined;
  private readonly parts: readonly (string | number)[];
  /** The text before the star, if that is the only wildcard and the end, as in most patterns. */
  private readonly prefix: string | undefined;

  constructor(readonly text: string) {
    this.parts = (text.match(/\\[*?\\]|[^]/g) ?? []).map((part) =>
      part === "*" ? ANY_TEXT : part === "?" ? ANY_CHARACTER : part.slice(-1),
    );
    this.literal = this.parts.every((part) => typeof part === "string") ? this.parts.join("") : undefined;
    const head = this.parts.slice(0, -1);
    this.prefix =
      this.parts.at(-1) === ANY_TEXT && head.every((part) => typeof part === "string") ? head.join("") : undefined;
  }

  /** The text of a pattern that matches this name alone. */
  static escape(name: string): string {
    return name.replace(/[*?]|\\(?=[*?\\])/g, "\\$&");
  }

  get matchesAll(): boolean {
    return this.parts.length > 0 && this.parts.every((part) => part === ANY_TEXT);
  }

  /** Not by a regular expression, whose backtracking grows with the power of the number of stars. */
  matches(name: string): boolean {
    if (this.literal !== undefined) return name === this.literal;
    if (this.prefix !== undefined) return name.startsWith(this.prefix);
    let [part, at, star, resumed] = [0, 0, -1, 0];
    while (at < name.length) {
      const wanted = this.parts[part];
      if (wanted === ANY_TEXT) [star, resumed] = [part++, at];
      else if (wanted === ANY_CHARACTER || wanted === name[at]) [part, at] = [part + 1, at + 1];
      else if (star < 0) return false;
      else [part, at] = [star + 1, ++resumed];
    }
    while (this.parts[part] === ANY_TEXT) part++;
    return part === this.parts.length;
  }

  /** A name that both patterns match, if there is one. */
  commonWith(other: Glob): string | undefined {
    const [mine, theirs] = [this.parts, other.parts];
    // For each pair of places in the two patterns, a text that leads there.
    const texts = new Map<string, readonly [number, number, string]>([["0,0", [0, 0, ""]]]);
    const reach = (here: number, there: number, text: string): void => {
      if (!texts.has(`${here},${there}`)) texts.set(`${here},${there}`, [here, there, text]);
    };
    for (const [here, there, text] of texts.values()) {
      const [one, two] = [mine[here], theirs[there]];
      if (one === undefined && two === undefined) return text;
      const filled = one === ANY_TEXT && two === ANY_TEXT ? `${text}new` : text;
      if (one === ANY_TEXT) reach(here + 1, there, filled);
      if (two === ANY_TEXT) reach(here, there + 1, filled);
      const letters = [one, two].filter((part) => typeof part === "string");
      if (one !== undefined && two !== undefined && letters.every((each) => each === letters[0]))
        reach(here + Number(one !== ANY_TEXT), there + Number(two !== ANY_TEXT), text + (letters[0] ?? "0"));
    }
    return undefined;
  }

  /** A name that matches and is not taken, if there is one. */
  instance(isTaken: (name: string) => boolean = () => false): string | undefined {
    const singles = this.parts.filter((part) => part === ANY_CHARACTER).length;
    const limit = this.parts.includes(ANY_TEXT) ? Infinity : 36 ** singles;
    for (let attempt = 0; attempt < limit; attempt++) {
      const digits = Array.from(attempt.toString(36));
      const name = this.parts
        .map((part) =>
          part === ANY_TEXT ? `new${attempt || ""}` : part === ANY_CHARACTER ? (digits.pop() ?? "0") : part,
        )
        .join("");
      if (!isTaken(name)) return name;
    }
    return undefined;
  }
}
