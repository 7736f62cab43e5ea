/** Helm's `--set`, as far as gaps need it: which values it touches. Helm itself applies it. */

/** The keys of `a.b\.c[0].d`, up to its first list. */
export function keysOfPath(path: string): string[] {
  const keys = path.replace(/(?<!\\)\[.*/s, "").split(/(?<!\\)\./);
  return keys.map((key) => key.replace(/\\(.)/g, "$1"));
}

export function nested(keys: readonly string[], value: unknown): unknown {
  return keys.reduceRight((inner, key) => ({ [key]: inner }), value);
}

/** One map of values for each assignment in `a.b=c,d={e,f}`. */
export function valuesOfSet(expression: string): unknown[] {
  return (expression.match(/(?:\\.|\{[^}]*\}|[^,])+/gs) ?? []).map((assignment) => {
    const [path = ""] = assignment.split(/(?<!\\)=/, 1);
    return nested(keysOfPath(path), path.includes("[") ? assignment : assignment.slice(path.length + 1));
  });
}
