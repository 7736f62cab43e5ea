import { groupBy, memoize } from "./collections.ts";
import { Glob } from "./glob.ts";

/** Edits (insert, delete, replace, swap) between two words, or `limit + 1` if there are more than `limit`. */
export function editDistance(first: string, second: string, limit: number): number {
  if (Math.abs(first.length - second.length) > limit) return limit + 1;
  // Names often share a long start or end, such as a domain, which costs no edit.
  let [start, end] = [0, 0];
  const shorter = Math.min(first.length, second.length);
  while (start < shorter && first[start] === second[start]) start++;
  while (start + end < shorter && first.at(-1 - end) === second.at(-1 - end)) end++;
  const [a, b] = [first.slice(start, first.length - end), second.slice(start, second.length - end)];
  let before: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const current = [i];
    let best = i;
    for (let j = 1; j <= b.length; j++) {
      let cost = Math.min(
        (previous[j] ?? 0) + 1,
        (current[j - 1] ?? 0) + 1,
        (previous[j - 1] ?? 0) + Number(a[i - 1] !== b[j - 1]),
      );
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) {
        cost = Math.min(cost, (before[j - 2] ?? 0) + 1);
      }
      current.push(cost);
      best = Math.min(best, cost);
    }
    if (best > limit) return limit + 1;
    [before, previous] = [previous, current];
  }
  return Math.min(previous[b.length] ?? 0, limit + 1);
}

/** The candidate that `word` is most likely a typo for: the same but for case, or an edit or two away. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  const lower = word.toLowerCase();
  let limit = word.length < 4 ? 0 : word.length < 8 ? 1 : 2;
  let best: string | undefined;
  for (const candidate of candidates) {
    if (candidate === word) continue;
    const distance = editDistance(lower, candidate.toLowerCase(), limit);
    if (distance > limit) continue;
    if (distance === 0) return candidate;
    best = candidate;
    limit = distance - 1;
  }
  return best;
}

export function closestName(word: string, objects: readonly { readonly name: string }[]): string | undefined {
  return closest(word, new Set(objects.map(({ name }) => name)));
}

const seriesOf = (name: string): string => name.replace(/\d+|(?<=^|-)[a-z](?=-|$)/g, "#");
/** One bit for each letter or digit in the text. An edit changes at most two, which rules out most names at a glance. */
function lettersOf(text: string): number {
  let bits = 0;
  for (const [letter] of text.toLowerCase().matchAll(/[a-z]|\d/g))
    bits |= 1 << (letter < "a" ? 26 + (Number(letter) % 5) : letter.charCodeAt(0) - 97);
  return bits;
}

function hasAtMost(bits: number, most: number): boolean {
  let rest = bits;
  for (let left = most; left > 0; left--) rest &= rest - 1;
  return rest === 0;
}

const byLetters = memoize((names: ReadonlySet<string>) =>
  Array.from(groupBy(names, lettersOf), ([letters, same]) => ({ letters, series: [...groupBy(same, seriesOf)] })),
);

/** Like `closest`, for names that come in series: `team-a` is no typo of `team-b`, nor `ns1` of `ns2`. */
export function closestOutsideSeries(word: string, candidates: ReadonlySet<string>): string | undefined {
  const [own, ownLetters] = [seriesOf(word), lettersOf(word)];
  const near: string[] = [];
  for (const { letters, series } of byLetters(candidates)) {
    if (!hasAtMost(letters & ~ownLetters, 2) || !hasAtMost(ownLetters & ~letters, 2)) continue;
    for (const [each, names] of series)
      if (each !== own) for (const name of names) if (Math.abs(name.length - word.length) <= 2) near.push(name);
  }
  return closest(word, near);
}

/** The names that have all letters of the pattern but for `missing`. No other can match it, or a pattern that many slips away. */
export function namesWithLettersOf({ text }: Glob, names: ReadonlySet<string>, missing = 0): string[] {
  const wanted = lettersOf(text);
  return byLetters(names)
    .filter(({ letters }) => hasAtMost(wanted & ~letters, missing))
    .flatMap(({ series }) => series.flatMap(([, each]) => each));
}

const NAME_CHARACTERS = Array.from("abcdefghijklmnopqrstuvwxyz0123456789-:._@");

/** The patterns that are one slip away, where `undefined` stands for any one character. */
function* slipsOf(text: string, isShort: boolean): Generator<readonly [string, string | undefined, string]> {
  yield [text.toLowerCase(), "", ""];
  const isPlain = (character = "*"): boolean => !"*?\\".includes(character);
  const isLetter = (character = ""): boolean => /[a-z]/i.test(character);
  for (let at = 0; at <= text.length; at++) {
    const [head, one, two] = [text.slice(0, at), text[at], text[at + 1]];
    if (isPlain(one) && isPlain(two)) yield [head, `${two}${one}`, text.slice(at + 2)];
    yield [head, undefined, text.slice(at)];
    // Without its dash, `prod-*` would match `products`. A letter by itself counts through a series.
    if (isShort || !isLetter(one) || !(isLetter(head.at(-1)) || isLetter(two))) continue;
    yield [head, "", text.slice(at + 1)];
    yield [head, undefined, text.slice(at + 1)];
  }
}

/** For a name or pattern that matches none of `names`: one that does, and that it is likely a typo for. */
export function closestPattern(glob: Glob, names: ReadonlySet<string>): string | undefined {
  const { text, literal } = glob;
  const letters = text.replace(/[^\p{L}\d]/gu, "").length;
  if (letters < 2 || text.length > 100) return undefined;
  if (literal === undefined ? namesWithLettersOf(glob, names).some((name) => glob.matches(name)) : names.has(literal))
    return undefined;
  const near = literal === undefined ? undefined : closestOutsideSeries(literal, names);
  if (near !== undefined) return Glob.escape(near);
  if (literal !== undefined && letters >= 4) return undefined;
  const [, start = ""] = /^([^*?\\]*)/.exec(text.toLowerCase()) ?? [];
  // One slip leaves the pattern's start nearly as it is.
  const startsAlike = (name: string): boolean =>
    [-1, 0, 1].some((more) => editDistance(start, name.slice(0, start.length + more).toLowerCase(), 1) <= 1);
  const all = namesWithLettersOf(glob, names, 1).filter(startsAlike);
  if (all.length === 0) return undefined;
  for (const [head, middle, tail] of slipsOf(text, letters < 4)) {
    const wide = new Glob(`${head}${middle ?? "?"}${tail}`);
    const found = all.filter((name) => wide.matches(name));
    for (const each of found.length === 0 ? [] : middle === undefined ? NAME_CHARACTERS : [middle]) {
      const meant = new Glob(head + each + tail);
      if (seriesOf(meant.text.replaceAll("*", "-")) === seriesOf(text.replaceAll("*", "-"))) continue;
      if (found.some((name) => meant.matches(name))) return meant.text;
    }
  }
  return undefined;
}
