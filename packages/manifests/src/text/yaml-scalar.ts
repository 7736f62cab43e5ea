const words = <Value>(list: string, value: Value): [string, Value][] => list.split(" ").map((word) => [word, value]);

const WORDS = new Map<string, boolean | number | null>([
  ...words("y Y yes Yes YES on On ON true True TRUE", true),
  ...words("n N no No NO off Off OFF false False FALSE", false),
  ...words(" ~ null Null NULL", null),
  ...words(".inf .Inf .INF +.inf +.Inf +.INF -.inf -.Inf -.INF .nan .NaN .NAN", NaN),
]);

const NUMBER = /^[-+]?(?:0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+|(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?)$/;

/** What kubectl makes of an unquoted scalar. It reads YAML 1.1, but leaves dates and times as text. */
export function resolvePlain(text: string): string | number | boolean | null {
  const word = text.length <= 5 ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  if (text.charCodeAt(0) > 57) return text;
  const digits = text.replaceAll("_", "");
  if (!NUMBER.test(digits)) return text;
  const value = Number(digits.replace(/^[-+]/, "").replace(/^0(?=[0-7]+$)/, "0o"));
  if (value === Infinity) return text;
  return digits.startsWith("-") ? -value : value;
}
