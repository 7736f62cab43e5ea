/** Nodes are placed before they are drawn, so their text is broken into lines here and not by the browser. */

const MAX_LINES = 3;

/** Close to Inter's, and on the safe side. */
export function widthOf(text: string, size: number): number {
  const narrow = text.match(/[iljtfr.:,/ -]/g)?.length ?? 0;
  const wide = text.match(/[mwA-Z]/g)?.length ?? 0;
  return size * (0.6 * text.length - 0.25 * narrow + 0.25 * wide);
}

/** What does not fit stays on the last line, to be cut off there. */
export function wrap(text: string, room: number, size: number): string[] {
  const lines = [""];
  for (const word of text.split(/(?<=[-.:/ ])/)) {
    const line = lines.at(-1) ?? "";
    if (line !== "" && lines.length < MAX_LINES && widthOf(line + word, size) > room) lines.push(word);
    else lines[lines.length - 1] = line + word;
  }
  return lines;
}

/** A narrow node has no room for the count of rules beside its name. */
export function showsAmount(width: number): boolean {
  return width >= 180;
}

export function nameLines(name: string, width: number): string[] {
  return wrap(name, width - (showsAmount(width) ? 56 : 34), 12);
}

/** The prefix of a label's key is the same all over a graph, so it gets a line of its own. */
export function requirementLines(text: string, width: number): { prefix?: string; lines: string[] } {
  const [, not = "", prefix, rest = text] = /^(!?)([^\s=]+\/)(.*)$/.exec(text) ?? [];
  return { prefix, lines: wrap(not + rest, width - 10, 10.8) };
}
