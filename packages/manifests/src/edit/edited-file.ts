/** A file of manifests while operations are made in it, with its comments and layout kept. */
import type { ObjectRef } from "@rolegraph/rbac";
import { listAt } from "../operators/flags.ts";
import { containersOfPod } from "../operators/recognise.ts";
import { dig, type FieldPath, isRecord } from "../text/document.ts";
import { documentsOf } from "../text/documents.ts";
import { toYaml } from "../write.ts";
import { applyFix, objectInText } from "./apply-fix.ts";
import { type Edit, editValue, valueAt } from "./fix.ts";
import { type Operation, pathOfContainer } from "./operation.ts";

/** Sets the key at the end of `path`, and makes the maps above it that are missing. */
export function setting(value: unknown, path: FieldPath, to: unknown, block?: string): Edit {
  const [above, key] = [path.slice(0, -1), String(path.at(-1))];
  const parent = valueAt(value, above);
  if (!isRecord(parent) || Object.keys(parent).length === 0) return setting(value, above, { [key]: to });
  if (Object.hasOwn(parent, key)) return { op: "replace", path, value: to };
  return { op: "follow", path: [...above, Object.keys(parent).at(-1) ?? ""], key, value: to, block };
}

/** Adds an item to the list at `path`. `block` is the item in block style. */
export function appending(value: unknown, path: FieldPath, item: unknown, block = toYaml(item)): Edit {
  const list = valueAt(value, path);
  if (Array.isArray(list) && list.length > 0)
    return { op: "follow", path: [...path, list.length - 1], value: item, block };
  return setting(value, path, [item], `${String(path.at(-1))}:\n  - ${block.trimEnd().replaceAll("\n", "\n    ")}`);
}

/** Undefined where the text is not what the operation was planned for, as when a build has altered the object. */
function editsFor(operation: Operation, value: unknown): Edit[] | undefined {
  switch (operation.op) {
    case "label": {
      const [labels, path] = [dig(value, "metadata", "labels"), ["metadata", "labels", operation.key]];
      if (valueAt(value, path) !== operation.earlier) return undefined;
      if (operation.value !== undefined) return [setting(value, path, operation.value)];
      return [{ op: "remove", path: Object.keys(labels ?? {}).length > 1 ? path : path.slice(0, -1) }];
    }
    case "flag": {
      const { object, container, operator, flag, value: wanted } = operation;
      const path = pathOfContainer(object.kind, container);
      const edit = flag.startsWith("-")
        ? appending(value, [...path, "args"], `${flag}=${wanted}`)
        : appending(value, [...path, "env"], { name: flag, value: wanted });
      // A shell, or a `--`, may keep the new argument from the operator.
      const pod = valueAt(editValue(value, edit, ""), path.slice(0, -2));
      const seen = containersOfPod(pod, { name: object.name, namespace: object.namespace ?? "" }).operators?.find(
        ({ name }) => name === operator,
      );
      return (seen ? seen.flags?.[flag] === wanted : valueAt(value, path) !== undefined) ? [edit] : undefined;
    }
    case "subject": {
      const { index, subject, namespace } = operation;
      const path = ["subjects", index];
      if (valueAt(value, [...path, "name"]) !== subject.name) return undefined;
      return [namespace === undefined ? { op: "remove", path } : setting(value, [...path, "namespace"], namespace)];
    }
    case "rule": {
      const { index, earlier, rules } = operation;
      const path = ["rules", index];
      const isSame = (["verbs", "resources"] as const).every(
        (key) => listAt(valueAt(value, path), key).join() === (earlier[key] ?? []).join(),
      );
      return isSame ? [rules.length > 0 ? { op: "splice", path, values: rules } : { op: "remove", path }] : undefined;
    }
    case "rebind":
      return dig(value, "roleRef", "name") === dig(operation.earlier, "roleRef", "name")
        ? [
            { op: "replace", path: ["roleRef", "name"], value: operation.role },
            { op: "replace", path: ["metadata", "name"], value: operation.name },
          ]
        : undefined;
    case "move":
      return [setting(value, ["metadata", "namespace"], operation.namespace)];
    default:
      return [{ op: "remove", path: [] }];
  }
}

interface Chunk {
  /** In the file as it was read. */
  readonly firstLine: number;
  text: string;
  /** For each edit so far, the line of its object as it was read, and by how many lines the text grew. */
  readonly growth: [line: number, by: number][];
}

/** Each edit reads its whole document again. A larger one is a dump of a cluster, which nobody deploys from. */
const MAX_DOCUMENT_CHARS = 2 ** 20;

const countLines = (text: string): number => text.split("\n").length - 1;

export class EditedFile {
  /** One for each YAML document, so that an edit costs what its document holds. */
  private readonly chunks: Chunk[] = [];
  private readonly added: string[] = [];
  private readonly isJson: boolean;

  constructor(readonly original: string) {
    this.isJson = /^\uFEFF?\s*[[{]\s*["{]/.test(original);
    let firstLine = 1;
    for (const text of original.split(/^(?=---[ \t]*(?:#.*)?\r?$)/m)) {
      this.chunks.push({ firstLine, text, growth: [] });
      firstLine += countLines(text);
    }
  }

  get text(): string {
    const own = this.chunks.map(({ text }) => text).join("");
    const added = this.added
      .map((each, index) => (this.isJson || (index === 0 && !/^[^#]*\w/m.test(own)) ? each : `---\n${each}`))
      .join("");
    const lead = added === "" || own === "" || own.endsWith("\n") ? "" : "\n";
    return own + (this.original.includes("\r\n") ? (lead + added).replaceAll("\n", "\r\n") : lead + added);
  }

  add(manifest: Readonly<Record<string, unknown>>): void {
    const { rules, ...rest } = manifest;
    this.added.push(
      this.isJson ? `${JSON.stringify(manifest, undefined, 2)}\n` : toYaml(rest) + (rules ? toYaml({ rules }, 3) : ""),
    );
  }

  /** `line` is any line of the object in the file as it was read. False if the edits have no place, and then nothing changes. */
  edit(object: Partial<ObjectRef>, line: number, editsOf: (value: unknown) => readonly Edit[] | undefined): boolean {
    const chunk = this.chunks.findLast(({ firstLine }) => firstLine <= line);
    if (!chunk || chunk.text.length > MAX_DOCUMENT_CHARS) return false;
    const shift = chunk.growth.reduce((sum, [at, by]) => sum + (at < line ? by : 0), 0);
    const where = { object, source: { line: line - chunk.firstLine + 1 + shift } };
    const found = objectInText(chunk.text, where);
    const edits = found && editsOf(found.value);
    if (!edits) return false;
    const isDeleted = !found.isItem && edits[0]?.path.length === 0;
    const text = isDeleted ? withoutObject(chunk.text) : applyFix(chunk.text, { ...where, edits });
    if (text === undefined) return false;
    chunk.growth.push([line, countLines(text) - countLines(chunk.text)]);
    chunk.text = text;
    return true;
  }

  valueOf(object: Partial<ObjectRef>, line: number): unknown {
    let found: unknown;
    this.edit(object, line, (value) => void (found = value));
    return found;
  }

  make(operation: Operation, line: number): boolean {
    return this.edit(operation.object, line, (value) => editsFor(operation, value));
  }
}

/** The comments above the object stay. Undefined for a text that holds more than the one object. */
function withoutObject(text: string): string | undefined {
  const [head = ""] = /^\uFEFF?(?:(?:---)?[ \t]*(?:#.*)?\r?\n)*/.exec(text) ?? [];
  return Array.from(documentsOf(text, () => undefined)).length !== 1 ? undefined : head.includes("#") ? head : "";
}
