/** Flux's substitution of `${VAR}`, which differs from a shell's: every operator with a default means "if it is empty". */

/** Gives undefined for a variable that has no value. */
export type Variables = (name: string) => string | undefined;

const START = /\$\$|\$\{/g;
const HEAD = /(#?)(\w+)(:[=?+-]|=|\^\^?|,,?|##?|%%?|\/[/#%]?|:|)/y;

function replaced(value: string, operator: string, argument: string): string | undefined {
  const [from = "", to, more] = argument.split("/");
  if (to === undefined || more !== undefined || from === "" || argument.includes("\\")) return undefined;
  if (operator === "//") return value.replaceAll(from, () => to);
  if (operator === "/#") return value.startsWith(from) ? to + value.slice(from.length) : value;
  if (operator === "/%") return value.endsWith(from) ? value.slice(0, -from.length) + to : value;
  return value.replace(from, () => to);
}

/** Undefined for a form that is not evaluated, such as a pattern with wildcards. */
function applied(value: string, operator: string, argument: string): string | undefined {
  if (/^[\^,]*$/.test(operator)) {
    const length = operator.length === 2 ? value.length : operator.length;
    const head = value.slice(0, length);
    return argument === ""
      ? (operator.startsWith("^") ? head.toUpperCase() : head.toLowerCase()) + value.slice(length)
      : undefined;
  }
  if (operator.startsWith("/")) return replaced(value, operator, argument);
  if (operator === ":") {
    const [, start, length] = /^(\d+)(?::(\d+))?$/.exec(argument) ?? [];
    return start === undefined
      ? undefined
      : value.slice(Number(start), length === undefined ? undefined : Number(start) + Number(length));
  }
  if (/[*?[\\]/.test(argument) || argument === "") return undefined;
  if (operator.startsWith("#")) return value.startsWith(argument) ? value.slice(argument.length) : value;
  return value.endsWith(argument) ? value.slice(0, -argument.length) : value;
}

/**
 * `unknown` gives the text for an expression whose value cannot be told, from its variable and its own text.
 * `isOpaque` tells of a value that no operator may be applied to it.
 */
export function envsubst(
  text: string,
  variables: Variables,
  unknown: (name: string, written: string) => string,
  isOpaque: (value: string) => boolean = () => false,
): string {
  /** The value of the expression that starts at `start`, and where it ends. */
  const expression = (start: number, depth: number): [string, number] => {
    HEAD.lastIndex = start + 2;
    const [head = "", isLength, name = "", operator = ""] = HEAD.exec(text) ?? [];
    let [argument, at] = ["", start + 2 + head.length];
    while (head !== "" && at < text.length && text[at] !== "}" && depth < 10) {
      const [part, next] = text.startsWith("${", at) ? expression(at, depth + 1) : [text.charAt(at), at + 1];
      [argument, at] = [argument + part, next];
    }
    if (head === "" || text[at] !== "}") return [unknown(name, "${"), start + 2];
    const value = variables(name);
    const result =
      /^(?::[=?+-]|=)$/.test(operator) && !isLength
        ? value || argument
        : value === undefined || isOpaque(value)
          ? value
          : isLength
            ? String(Buffer.byteLength(value))
            : applied(value, operator, argument);
    return [result ?? unknown(name, text.slice(start, at + 1)), at + 1];
  };
  let [result, at] = ["", 0];
  for (const { index, 0: token } of text.matchAll(START)) {
    if (index < at) continue;
    const [part, next] = token === "$$" ? ["$", index + 2] : expression(index, 0);
    [result, at] = [result + text.slice(at, index) + part, next];
  }
  return result + text.slice(at);
}
