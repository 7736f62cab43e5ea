/** The values that a container gives to an operator's flags, as the operator's process receives them. */
import type { OperatorDescription, OperatorFlag, RecognisedOperator } from "@rolegraph/rbac";
import { dig, isRecord } from "../text/document.ts";

/** Undefined for a setting that is not made, and null for one whose value cannot be seen. */
type Setting = string | null | undefined;

/** The bare flags that are taken to be switches. Any other may swallow the next word as its value. */
const SWITCH = /^--?(?:(?:enable|disable|no|insecure|allow|skip|use|watch-all|leader-elect)\b|debug$|verbose$)/;
/** Names, numbers, globs and /regular expressions/. Nothing else is kept, since snapshots and links are shared. */
const ITEM = /^(?:-?[\w*?[][\w*?.:[\]!-]{0,252}|\/.*\/|)$/;

export function listAt(value: unknown, key: string): readonly unknown[] {
  const found = dig(value, key);
  return Array.isArray(found) ? found : [];
}

function variableOf(container: unknown, name: string, namespace: string): Setting {
  const entry = listAt(container, "env").findLast((each) => dig(each, "name") === name);
  if (!isRecord(entry)) return listAt(container, "envFrom").length > 0 ? null : undefined;
  if (isRecord(entry.valueFrom))
    return dig(entry.valueFrom, "fieldRef", "fieldPath") === "metadata.namespace" ? namespace : null;
  return [entry.value ?? ""].map(String).join("");
}

export function wordsOf(container: unknown): string[] {
  const words = [...listAt(container, "command"), ...listAt(container, "args")].map(String);
  const scriptAt = /(?:^|\/)(?:ba|a|da|z)?sh$/.test(words[0] ?? "")
    ? words.findIndex((each) => /^-\w*c$/.test(each)) + 1
    : 0;
  const script = scriptAt > 0 ? words[scriptAt] : undefined;
  if (script === undefined) return words;
  // The word after the script is its $0. The others reach the program only if the script hands them on.
  return script
    .replace(/(?:^|\s)#.*|\\\n/g, " ")
    .trim()
    .split(/\s+/)
    .flatMap((word) => (/^"?\$\{?[@*]\}?"?$/.test(word) ? words.slice(scriptAt + 2) : word.replace(/["']/g, "")));
}

/** As Go's programs read flags: with one dash or two, and up to a `--`. */
function givenValues(words: readonly string[], flag: string, switches: ReadonlySet<string>): (string | null)[] {
  const name = flag.replace(/^-+/, "");
  const end = words.indexOf(
    "--",
    words.findIndex((each) => /^--?\w/.test(each)),
  );
  return words.slice(0, end < 0 ? undefined : end).flatMap((word, index) => {
    const [, key, value] = /^--?([^=]+)(?:=([^]*))?$/.exec(word) ?? [];
    if (key !== name) return [];
    const earlier = words[index - 1] ?? "";
    if (/^--?\w[^=]+$/.test(earlier) && !SWITCH.test(earlier) && !switches.has(earlier)) return null;
    return value ?? (switches.has(flag) ? "true" : (words[index + 1] ?? ""));
  });
}

function settingOf(
  container: unknown,
  [flag, { env, list }]: readonly [string, OperatorFlag],
  switches: ReadonlySet<string>,
  namespace: string,
): Setting {
  const all = flag.startsWith("-") ? givenValues(wordsOf(container), flag, switches) : [];
  const given = list ? all : all.slice(-1);
  if (given.includes(null)) return null;
  const variable = flag.startsWith("-") ? env : flag;
  const written = given.length > 0 ? given.join(",") : variable && variableOf(container, variable, namespace);
  if (typeof written !== "string") return written;
  const value = written
    .replace(/\$\((\w+)\)/g, (whole, name: string) => variableOf(container, name, namespace) ?? whole)
    .replace(/^""$/, "");
  if (!value.split(",").every((item) => ITEM.test(item.trim()))) return null;
  return switches.has(flag) && value !== "" ? String(/^(?:1|t|true)$/i.test(value)) : value;
}

export function flagsOf(
  container: unknown,
  { name, flags = {} }: OperatorDescription,
  namespace: string,
): RecognisedOperator {
  const all = Object.entries(flags);
  const switches = new Set(all.flatMap(([flag, each]) => (/^(?:true|false)$/.test(each.default ?? "") ? flag : [])));
  const set = all.flatMap((entry) => {
    const value = settingOf(container, entry, switches, namespace);
    return value === undefined ? [] : [[entry[0], value] as const];
  });
  return { name, ...(set.length > 0 && { flags: Object.fromEntries(set) }) };
}
