/** A loop in a shell prints YAML outputs one after another, with no separator. Read as one, the last would hide the others. */

/** Each of these is the only key of its output. */
const SOLE_KEYS = new Set(["accessEntry", "cluster"]);

/** Each output, with the number of lines before it. Any other text is one output. */
export function outputsIn(text: string): { readonly text: string; readonly offset: number }[] {
  const outputs = [{ start: 0, offset: 0 }];
  const isOther = /^\s*[{[]/.test(text) || /^apiVersion:/m.test(text);
  const keys = new Set<string>();
  for (const { 0: start, 1: key, index } of isOther ? [] : text.matchAll(/^(?:(\w+):|---)/gm)) {
    const last = outputs.at(-1) ?? { start: 0, offset: 0 };
    if (key !== undefined && keys.size > 0 && (keys.has(key) || [key, ...keys].some((each) => SOLE_KEYS.has(each)))) {
      outputs.push({ start: index, offset: last.offset + text.slice(last.start, index).split("\n").length - 1 });
      keys.clear();
    }
    if (start === "---") keys.clear();
    else keys.add(key ?? "");
  }
  return outputs.map(({ start, offset }, at) => ({ text: text.slice(start, outputs[at + 1]?.start), offset }));
}
