/** Finds the managed resources in each form of Terraform's JSON, and masks their sensitive and unknown values. */
import { listOf } from "../collect/granting-kinds.ts";
import { type Json, textOf } from "../collect/value-location.ts";
import { dig, type FieldPath, isRecord, textAt } from "../text/document.ts";
import { UNKNOWN_VALUE } from "./objects.ts";

export interface Instance {
  readonly address: string;
  readonly type: string;
  readonly name: string;
  /** In the document. */
  readonly path: FieldPath;
  /** With UNKNOWN_VALUE for each value that is sensitive or unknown. */
  readonly values: Json;
  /** With the sensitive values. */
  readonly raw: Json;
  /** On the side after a plan: whether the plan writes it. */
  readonly isChanging?: boolean;
  readonly isReplaced?: boolean;
}

/** `mask` has the value's shape, with `true` at each part to hide. An unknown part is missing from the value. */
function masked(value: unknown, mask: unknown): unknown {
  if (mask === true) return UNKNOWN_VALUE;
  if (typeof mask !== "object" || mask === null || !JSON.stringify(mask).includes("true")) return value;
  if (Array.isArray(mask)) {
    const items = listOf(value);
    return Array.from({ length: Math.max(items.length, mask.length) }, (_, at) => masked(items[at], mask[at]));
  }
  const hidden = Object.entries(mask).map(([key, each]) => [key, masked(dig(value, key), each)] as const);
  return { ...(isRecord(value) && value), ...Object.fromEntries(hidden.filter(([, each]) => each !== undefined)) };
}

function instanceOf(resource: unknown, path: FieldPath, raw: unknown, ...masks: unknown[]): Instance[] {
  if (!isRecord(raw) || dig(resource, "mode") === "data") return [];
  const [type, name] = [textOf(dig(resource, "type")), textOf(dig(resource, "name"))];
  const values = masks.reduce(masked, raw);
  const address = textAt(resource, "address") ?? `${type}.${name}`;
  return [{ address, type, name, path, raw, values: isRecord(values) ? values : {} }];
}

function inModule(module: unknown, path: FieldPath): Instance[] {
  return [
    ...listOf(dig(module, "resources")).flatMap((each, index) =>
      instanceOf(each, [...path, "resources", index], dig(each, "values"), dig(each, "sensitive_values")),
    ),
    ...listOf(dig(module, "child_modules")).flatMap((each, index) => inModule(each, [...path, "child_modules", index])),
  ];
}

/** A state file names each sensitive part by the steps that lead to it. */
function maskOfSteps([step, ...rest]: readonly unknown[]): unknown {
  if (step === undefined) return true;
  const key = dig(step, "value", "value") ?? dig(step, "value");
  if (typeof key === "string") return { [key]: maskOfSteps(rest) };
  // The items of a set have no index.
  return typeof key === "number" && key < 10_000
    ? [...Array<unknown>(Math.max(0, Math.floor(key))), maskOfSteps(rest)]
    : true;
}

function inStateFile(state: Json): Instance[] {
  return listOf(state.resources).flatMap((resource, index) =>
    listOf(dig(resource, "instances")).flatMap((instance, at) => {
      const key = dig(instance, "index_key");
      const names = ["module", "type", "name"].flatMap((part) => textAt(resource, part) ?? []);
      const address = names.join(".") + (key === undefined ? "" : `[${JSON.stringify(key)}]`);
      const masks = listOf(dig(instance, "sensitive_attributes")).map((steps) => maskOfSteps(listOf(steps)));
      const attributes = dig(instance, "attributes");
      // A value of no fixed type stands beside its type.
      const manifest = dig(attributes, "manifest", "value");
      const raw = isRecord(attributes) && manifest !== undefined ? { ...attributes, manifest } : attributes;
      return instanceOf(
        { ...(isRecord(resource) && resource), address },
        ["resources", index, "instances", at],
        raw,
        ...masks,
      );
    }),
  );
}

function inChanges(changes: readonly unknown[], side: "before" | "after"): Instance[] {
  return changes.flatMap((resource, index) => {
    const change = dig(resource, "change");
    const actions = listOf(dig(change, "actions"));
    // What Terraform forgets stays in the cluster.
    const own = actions.length === 1 && actions[0] === "forget" ? "before" : side;
    const masks = [dig(change, `${own}_sensitive`), own === "after" && dig(change, "after_unknown")];
    const isChanging = own === "after" && actions.some((each) => each !== "no-op") ? true : undefined;
    return instanceOf(resource, ["resource_changes", index], dig(change, own), ...masks).map((each) => ({
      ...each,
      isChanging,
      isReplaced: actions.includes("delete"),
    }));
  });
}

export function instancesIn(output: Json, side: "before" | "after"): Instance[] {
  if ("resources" in output) return inStateFile(output);
  if ("values" in output) return inModule(dig(output, "values", "root_module"), ["values", "root_module"]);
  const changes = listOf(output.resource_changes);
  const changed = new Set(changes.map((each) => dig(each, "address")));
  // A plan with -target lists no change for the other resources.
  const unlisted = (path: FieldPath): Instance[] =>
    inModule(dig(output, ...path.map(String)), path).filter(({ address }) => !changed.has(address));
  const prior = unlisted(["prior_state", "values", "root_module"]);
  const planned = side === "after" ? unlisted(["planned_values", "root_module"]) : [];
  const replaced = new Set(planned.map(({ address }) => address));
  return [...inChanges(changes, side), ...prior.filter(({ address }) => !replaced.has(address)), ...planned];
}
