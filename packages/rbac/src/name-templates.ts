/** User names such as `sso:{{SessionName}}`, each of which stands for many users. */
import { append } from "./collections.ts";
import { Glob } from "./glob.ts";

const TEMPLATE = /\{\{[^{}]*\}\}/;

/** The user names that a name stands for. Undefined for a plain name. */
export function templateOf(name: string): Glob | undefined {
  const parts = name.split(TEMPLATE);
  return parts.length > 1 ? new Glob(parts.map((part) => Glob.escape(part)).join("*")) : undefined;
}

/** Finds, among thousands of templates, those that fit a user. One that is nothing but a template could be anybody, and fits nobody. */
export class NameTemplates {
  /** By the text before the first template. */
  private readonly byStart = new Map<string, string[]>();
  private readonly lengths = new Set<number>();

  constructor(names: Iterable<string>) {
    for (const name of names) {
      const length = name.indexOf("{{");
      if (length < 0) continue;
      append(this.byStart, name.slice(0, length), name);
      this.lengths.add(length);
    }
  }

  fitting(user: string): string[] {
    const found: string[] = [];
    for (const length of this.lengths)
      for (const name of (length <= user.length && this.byStart.get(user.slice(0, length))) || []) {
        const glob = name === user ? undefined : templateOf(name);
        if (glob && !glob.matchesAll && glob.matches(user)) found.push(name);
      }
    return found;
  }
}
