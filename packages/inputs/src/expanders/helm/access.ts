/** The parts of a chart that bear on access, and the text that a gap holds of them. */
import { dig, GRANT_TEXT, textAt } from "@rolegraph/manifests";
import { getOrCreate, unique } from "@rolegraph/rbac";
import { bearsOnRbac, bearsOnWorkloads } from "./bearing.ts";
import { type Dependency, textOfFile } from "./chart.ts";
import { Dependencies, valuePathsIn, valuesAt } from "./dependencies.ts";
import type { Instance } from "./instances.ts";
import { isPartial } from "./instrument.ts";
import { outline, type Piece } from "./outline.ts";
import type { Action, Leaf, Template } from "./template.ts";

/** A value that goes out as text, and spells out an object of its own. */
const isInjected = (value: unknown): boolean =>
  typeof value === "string" && value.includes("\n") && GRANT_TEXT.test(value);

export class ChartAccess {
  private readonly outlines = new Map<Template, readonly Piece[]>();

  constructor(readonly dependencies: Dependencies) {}

  /** The templates that write objects. */
  templatesOf({ chart }: Instance): Template[] {
    if (textAt(chart.metadata, "type") === "library") return [];
    return [...chart.templates].flatMap(([name, [body]]) => (isPartial(name) ? [] : body));
  }

  rbacIn(template: Template, { layers }: Instance): Piece[] {
    const holdsGrant = ({ text }: Action): boolean =>
      valuePathsIn(text).some((keys) => valuesAt(layers, keys).some(isInjected));
    return this.outlineOf(template).filter((piece) => bearsOnRbac(piece, holdsGrant));
  }

  workloadsIn(template: Template): Piece[] {
    return this.outlineOf(template).filter(bearsOnWorkloads);
  }

  /** The actions that decide whether the pieces are written and what they say, with all that goes into those. */
  leavesBehind(pieces: readonly Piece[]): Set<Leaf> {
    const own = pieces.flatMap(({ leaf, branches }) => [
      ...(leaf.type === "action" ? [leaf] : []),
      ...branches.flatMap(({ conditions }) => conditions),
    ]);
    return this.dependencies.closureOf(own, unique(pieces.flatMap(({ calls }) => calls)));
  }

  contentOf(pieces: readonly Piece[], instance: Instance): string {
    const own = pieces.map(({ branches, keys, text, isItem }) =>
      [...branches.map(({ head }) => head.text), keys.join("."), isItem, text].join(" > "),
    );
    return pieces.length === 0
      ? ""
      : [...own, ...this.dependencies.describe(this.leavesBehind(pieces), instance)].join("\n");
  }

  /** Of a chart that was not rendered. Empty if it can grant nothing. */
  wholeContentOf(instance: Instance, withWorkloads: boolean): string {
    const pieces = this.templatesOf(instance).flatMap((each) => [
      ...this.rbacIn(each, instance),
      ...(withWorkloads ? this.workloadsIn(each) : []),
    ]);
    // Helm applies whatever lies in crds/.
    const plain = [...instance.chart.files].flatMap(([name, file]) =>
      name.startsWith("crds/") && /^\s{0,2}["']?kind["']?:.*(?:Role|List)/m.test(textOfFile(file))
        ? textOfFile(file)
        : [],
    );
    const content = [this.contentOf(pieces, instance), ...plain].join("");
    return content && [content, ...switchesOf(instance.dependency, instance.parent)].join("\n");
  }

  private outlineOf(template: Template): readonly Piece[] {
    return getOrCreate(this.outlines, template, () => outline(template, this.dependencies.definitionsOf));
  }
}

/** What turns a dependency on, and the charts above it. */
export function switchesOf(dependency: Dependency | undefined, parent: Instance | undefined): string[] {
  if (!parent) return [];
  const [condition = "", tags] = [textAt(dependency?.entry, "condition"), dig(dependency?.entry, "tags")];
  const values = condition
    .split(",")
    .filter(Boolean)
    .map((each) => valuesAt(parent.layers, each.trim().split(".")));
  let top = parent;
  while (top.parent) top = top.parent;
  const own = JSON.stringify([dependency?.key, condition, values, tags, tags && valuesAt(top.layers, ["tags"])]);
  return [own, ...switchesOf(parent.dependency, parent.parent)];
}
