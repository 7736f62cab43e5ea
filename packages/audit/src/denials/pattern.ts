/** Patterns for messages that a line break may have cut anywhere, even inside a word. */
import { unescapeBackslashes } from "./unwrap.ts";

export interface Pattern {
  readonly source: string;
}

export function regex(source: string): Pattern {
  return { source };
}

/** The template's own text is literal. */
export function wording(texts: TemplateStringsArray, ...parts: readonly Pattern[]): Pattern {
  const literal = (text: string): string =>
    text.replace(/./g, (char) => (char === " " ? String.raw`\s{1,4}` : `\\n?${char.replace(/[^\w"':,=-]/, "\\$&")}`));
  const source = texts.map((text, index) => literal(text) + (parts[index]?.source ?? "")).join("");
  return regex(source);
}

export function either(...choices: readonly Pattern[]): Pattern {
  return regex(`(?:${choices.map(({ source }) => source).join("|")})`);
}

export function maybe({ source }: Pattern): Pattern {
  return regex(`(?:${source})?`);
}

/** Text in quotes, as Go's `%q` writes it. Some programs turn the quotes into single ones. */
export function inQuotes(name: string): Pattern {
  return regex(String.raw`\n?(?<${name}>"(?:[^"\\]|\\\n?.){0,500}"|'[^'"]{0,500}')`);
}

/** Text without spaces. */
export function bareWord(name: string): Pattern {
  return regex(String.raw`(?<${name}>[\w:./*\n-]{1,300}?)`);
}

/** The value of a captured name, in which no space can occur. */
export function nameIn(captured: string | undefined): string | undefined {
  const joined = captured?.replaceAll("\n", "");
  return joined && /^["']/.test(joined) ? unescapeBackslashes(joined.slice(1, -1)) : joined;
}

/** A person's name may have spaces, so a break between two words of letters is taken for one. */
export function userIn(captured: string | undefined): string | undefined {
  const isPersonal = captured !== undefined && /^["']?[\p{L}. \n-]+["']?$/u.test(captured);
  return nameIn(isPersonal ? captured.replace(/(?<=\p{Ll})\n(?=\p{Lu})/gu, " ") : captured);
}

/** The texts of a list as Go prints it: `"a" "b"`. */
export function namesIn(list = ""): string[] {
  return [...list.matchAll(/"(?:[^"\\]|\\\n?.)*"/g)].map(([each]) => userIn(each) ?? "");
}
