/** The value of a chart that switches an aggregation label off, if its template shows one. */

const IF_VALUE = /^\s*\{\{-?\s*if\s+\$?\.Values\.([\w.]+)\s*-?\}\}\s*$/;
const END = /^\s*\{\{-?\s*end\s*-?\}\}\s*$/;

/** Only a value that guards labels and nothing else. `line` is where the role starts in the template. */
export function valueSwitchingOff(template: string, line: number, key: string): string | undefined {
  const lines = template.split(/\r?\n/).slice(line - 1);
  const end = lines.findIndex((each) => /^(?:rules:|---)/.test(each));
  const at = lines.slice(0, end < 0 ? undefined : end).findIndex((each) => each.includes(`${key}:`));
  const isOther = (each: string): boolean => !/aggregate-to-[\w.-]+["']?:/.test(each);
  const [above = "", below = ""] = [lines.slice(0, Math.max(at, 0)).findLast(isOther), lines.slice(at).find(isOther)];
  return at >= 0 && END.test(below) ? IF_VALUE.exec(above)?.[1] : undefined;
}
