/** Keeps an answer small enough for a model's context, and says what that left out. */
import { isRecord } from "@rolegraph/manifests";
import { count, UserError } from "@rolegraph/rbac";

/** About eight thousand tokens. */
const MAX_ANSWER_CHARS = 30_000;

/** A list inside an answer of which only the start is given. */
export interface Shortened {
  /** Such as `items[].grants`. */
  readonly field: string;
  readonly shown: number;
  /** Of the longest such list. */
  readonly total: number;
}

/** Lists whose start would say something else than the whole: a rule with fewer names or verbs is another rule. */
const WHOLE_LISTS = new Set([
  "verbs",
  "apiGroups",
  "resources",
  "resourceNames",
  "nonResourceURLs",
  "steps",
  "unread",
  "gaps",
]);

function fits(answer: object): boolean {
  return JSON.stringify(answer).length <= MAX_ANSWER_CHARS;
}

function withListsCut(answer: Readonly<Record<string, unknown>>, shown: number, isPaged: boolean): object {
  const cuts = new Map<string, Shortened>();
  const cut = (value: unknown, field: string, key: string): unknown => {
    if (isRecord(value))
      return Object.fromEntries(
        Object.entries(value).map(([name, each]) => [name, cut(each, field ? `${field}.${name}` : name, name)]),
      );
    if (!Array.isArray(value)) return value;
    const isKept = value.length <= shown || WHOLE_LISTS.has(key) || (isPaged && field === "items");
    if (!isKept) cuts.set(field, { field, shown, total: Math.max(value.length, cuts.get(field)?.total ?? 0) });
    return (isKept ? value : value.slice(0, shown)).map((each) => cut(each, `${field}[]`, ""));
  };
  return { ...(cut(answer, "", "") as object), partial: true, shortened: [...cuts.values()] };
}

/** A page first gives up items, which `nextOffset` leads to. Only then are other lists shortened, which makes it partial. */
export function truncateAnswer(answer: Readonly<Record<string, unknown>>): object {
  const { items, total, offset } = answer;
  const isPaged = Array.isArray(items) && typeof total === "number" && typeof offset === "number";
  let page = answer;
  for (let size = isPaged ? items.length : 0; isPaged; size = Math.floor(size / 2)) {
    page = { ...answer, items: items.slice(0, size), nextOffset: offset + size < total ? offset + size : undefined };
    if (size <= 1 || fits(page)) break;
  }
  if (fits(page)) return page;
  for (const shown of [100, 50, 20, 10, 5, 2, 1]) {
    const shortened = withListsCut(page, shown, isPaged);
    if (fits(shortened)) return shortened;
  }
  throw new UserError(
    `Even shortened, the answer has more than the limit of ${count(MAX_ANSWER_CHARS, "character")}.`,
    "Ask a narrower question, or use the command.",
  );
}
