/** What a piece of a template rests on: the variables, named templates, values and files that it reads. */
import { dig, withoutInertValues } from "@rolegraph/manifests";
import { getOrCreate, groupBy } from "@rolegraph/rbac";
import picomatch from "picomatch";
import { isInertName } from "../../file-kinds.ts";
import { type Chart, chartsIn, textOfFile } from "./chart.ts";
import type { Instance, ValuesFile } from "./instances.ts";
import type { Action, Leaf, Template } from "./template.ts";

const VARIABLE = /\$\w+/g;
const CHANGED_VARIABLE =
  /\$\w+(?=(?:\s*,\s*\$\w+)?\s*:?=)|(?<=\b(?:set|unset|(?:must)?[mM]erge(?:Overwrite)?)\s+\(?)\$\w+/g;
const CHANGES_VALUES =
  /\b(?:set|unset|(?:must)?[mM]erge(?:Overwrite)?)\s+\(?(?:index\s+)?(?:\$\w*)?(?:\.Values\b|\.\s|\s)/;
const INCLUDE = /\b(?:include|template)\s+(?:"([^"]+)"|\(print[^)]*BasePath\s+"\/?([^"]+)"\s*\)|\S)/g;
const VALUE_PATH = /(?:\b(index|get)\s+[$\w.]*?)?\.Values\b((?:\.\w+)*)((?:\s+"[^"]*")*)|"Values"/g;
const FILES = /\bFiles\b(?:\.\w+\s+"([^"]+)")?/g;

export function valuePathsIn(text: string): string[][] {
  return [...text.matchAll(VALUE_PATH)].map(([, indexes, dotted = "", quoted = ""]) => [
    ...dotted.split(".").slice(1),
    ...(indexes ? [...quoted.matchAll(/"([^"]*)"/g)].map(([, key = ""]) => key) : []),
  ]);
}

export function valuesAt(layers: readonly ValuesFile[], keys: readonly string[]): unknown[] {
  return layers
    .flatMap(({ values }) => [typeof values === "string" ? values : dig(values, ...keys)])
    .filter((each) => each !== undefined);
}

/** Those of the chart's files that `.Files` may read in this text. */
export function filesReadBy(text: string, { files }: Chart): string[] {
  return [...text.matchAll(FILES)].flatMap(([, pattern]) => {
    const matches =
      pattern === undefined ? (name: string) => !isInertName(name) : picomatch(pattern, { dot: true, bash: true });
    return [...files.keys()].filter(
      (name) => !/^(?:templates|charts|ci)\/|^(?:Chart\.|values[^/]*$)/.test(name) && matches(name),
    );
  });
}

export class Dependencies {
  private readonly all: readonly Template[];
  private readonly named: ReadonlyMap<string | undefined, readonly Template[]>;
  private readonly direct = new Map<Leaf, readonly Leaf[]>();
  private readonly valueChanges: readonly Leaf[];

  /** `wasRun` picks among the named templates of one name. */
  constructor(
    chart: Chart,
    private readonly wasRun: (template: Template) => boolean = () => false,
  ) {
    this.all = chartsIn(chart).flatMap(({ templates }) => [...templates.values()].flat());
    this.named = groupBy(this.all, ({ name }) => name);
    this.valueChanges = this.all.flatMap(({ leaves }) =>
      leaves.filter(
        (leaf) => leaf.type === "action" && CHANGES_VALUES.test(leaf.text) && leaf.text.includes(".Values"),
      ),
    );
  }

  readonly definitionsOf = (name: string): readonly Template[] => {
    const all = this.named.get(name) ?? [];
    return all.some(this.wasRun) ? all.filter(this.wasRun) : all;
  };

  /** The leaves themselves, and all that goes into them. The output of `calls` is outlined in place, so only their arguments count. */
  closureOf(leaves: readonly Leaf[], calls: readonly Action[] = []): Set<Leaf> {
    const found = new Set([
      ...leaves,
      ...calls.flatMap((call) => this.feedersIn(call.text.replace(/^\w+\s+"[^"]*"/, ""), call.template)),
    ]);
    for (const leaf of found) {
      const feeders = getOrCreate(this.direct, leaf, () => [
        ...leaf.branches.flatMap(({ conditions }) => conditions),
        ...(leaf.type === "action" ? this.feedersIn(leaf.text, leaf.template) : []),
      ]);
      for (const each of feeders) found.add(each);
    }
    for (const call of calls) found.add(call);
    return found;
  }

  /** The text of the leaves, and the values and files that they read. */
  describe(leaves: Iterable<Leaf>, { chart, layers }: Instance): string[] {
    const texts = new Set<string>();
    const read = new Set<string>();
    for (const leaf of leaves) {
      const place = leaf.branches.map(({ head }) => head.text).join(" > ");
      texts.add(`${leaf.template.name ?? ""} ${place}: ${leaf.text}`);
      if (leaf.type === "action") read.add(leaf.text);
    }
    const addData = (label: string, text: string): void => {
      texts.add(`${label}: ${text}`);
      // tpl renders a value or a file as a template.
      for (const [action] of text.replaceAll('\\"', '"').matchAll(/\{\{.*?\}\}/gs)) {
        read.add(action);
        for (const each of this.closureOf(this.feedersIn(action))) {
          texts.add(each.text);
          if (each.type === "action") read.add(each.text);
        }
      }
    };
    for (const text of read) {
      const isForeign = [...text.matchAll(INCLUDE)].some(([, name]) => name !== undefined && !this.named.has(name));
      for (const keys of isForeign ? [[]] : valuePathsIn(text))
        for (const value of valuesAt(layers, keys)) addData(keys.join("."), JSON.stringify(withoutInertValues(value)));
      for (const name of filesReadBy(text, chart)) addData(name, textOfFile(chart.files.get(name)));
      for (const [, field = ""] of text.matchAll(/\.Chart\.(\w+)/g))
        texts.add(
          `${field}: ${JSON.stringify(
            dig(
              chart.metadata,
              field.replace(/^./, (first) => first.toLowerCase()),
            ),
          )}`,
        );
    }
    for (const { entry, name } of chart.dependencies)
      if (dig(entry, "import-values"))
        texts.add(
          JSON.stringify([
            dig(entry, "import-values"),
            withoutInertValues(chart.subcharts.find((each) => each.name === name)?.values),
          ]),
        );
    return [...texts];
  }

  private feedersIn(text: string, template?: Template): Leaf[] {
    const variables = new Set(text.match(VARIABLE));
    variables.delete("$_");
    const assignments = (variables.size > 0 && template ? template.leaves : []).filter(
      (leaf) => leaf.type === "action" && leaf.text.match(CHANGED_VARIABLE)?.some((name) => variables.has(name)),
    );
    const included = [...text.matchAll(INCLUDE)].flatMap(([, name, file]) => {
      if (name !== undefined) return this.definitionsOf(name);
      return this.all.filter((each) =>
        file === undefined ? each.name !== undefined : each.file.endsWith(`templates/${file}`),
      );
    });
    const overlaps = (one: readonly string[], other: readonly string[]): boolean =>
      one.every((key, index) => (other[index] ?? key) === key);
    const changes = this.valueChanges.filter((change) =>
      valuePathsIn(text).some((keys) =>
        overlaps(
          keys,
          valuePathsIn(change.text.replace(/\bset\s+(?=\S*Values)/, "index "))[0]?.slice(0, keys.length) ?? [],
        ),
      ),
    );
    return [...assignments, ...included.flatMap(({ leaves }) => leaves), ...changes];
  }
}
