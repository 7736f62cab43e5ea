/** What a plan does to one object, whatever text or cluster holds that object. */
import type { ObjectRef, PolicyRule, SourceLocation, Subject } from "@rolegraph/rbac";
import type { Json } from "../collect/value-location.ts";

/** In a list of these, those of one object come with the highest `index` first, so that each index stays true. */
export type Operation = { readonly object: ObjectRef & { readonly source?: SourceLocation } } &
  /** Sets a label or, without `value`, removes it. */
  (
    | { readonly op: "label"; readonly key: string; readonly value?: string; readonly earlier?: string }
    /** Gives a container an argument or, for a name without a dash, a variable. */
    | {
        readonly op: "flag";
        readonly operator: string;
        readonly container: number;
        readonly flag: string;
        readonly value: string;
      }
    /** Removes a subject or, with `namespace`, names the account in that one. */
    | { readonly op: "subject"; readonly index: number; readonly subject: Subject; readonly namespace?: string }
    | {
        readonly op: "rule";
        readonly index: number;
        readonly earlier: PolicyRule;
        readonly rules: readonly PolicyRule[];
      }
    /** A binding's role cannot change, so the binding gets another name too. */
    | {
        readonly op: "rebind";
        readonly name: string;
        readonly role: string;
        readonly earlier: Json;
        readonly manifest: Json;
      }
    | { readonly op: "move"; readonly namespace: string }
    | { readonly op: "delete"; readonly earlier: Json }
    /** The `source` is that of the object beside which the new one belongs. */
    | { readonly op: "create"; readonly manifest: Json }
  );

export type PatchStep = { readonly op: string; readonly path: string; readonly value?: unknown };

const pointer = (...keys: readonly (string | number)[]): string =>
  keys.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");

export function pathOfContainer(kind: string, container: number): (string | number)[] {
  const pod =
    kind === "Pod" ? [] : kind === "CronJob" ? ["spec", "jobTemplate", "spec", "template"] : ["spec", "template"];
  return [...pod, "spec", "containers", container];
}

/** As a JSON patch, which fails where the object is no longer as it was read. Undefined for what takes more than a patch. */
export function jsonPatchOf(operation: Operation): PatchStep[] | undefined {
  switch (operation.op) {
    case "label":
      return operation.value === undefined
        ? [{ op: "remove", path: pointer("metadata", "labels", operation.key) }]
        : undefined;
    case "flag": {
      const { object, container, flag, value } = operation;
      const [list, item] = flag.startsWith("-") ? ["args", `${flag}=${value}`] : ["env", { name: flag, value }];
      return [{ op: "add", path: pointer(...pathOfContainer(object.kind, container), list, "-"), value: item }];
    }
    case "subject": {
      const { index, subject, namespace } = operation;
      const path = pointer("subjects", index);
      const change =
        namespace === undefined ? { op: "remove", path } : { op: "add", path: `${path}/namespace`, value: namespace };
      return [{ op: "test", path: `${path}/name`, value: subject.name }, change];
    }
    case "rule": {
      const { index, earlier, rules } = operation;
      const path = pointer("rules", index);
      return [
        { op: "test", path: `${path}/verbs`, value: earlier.verbs },
        { op: "remove", path },
        ...rules.map((value, at) => ({ op: "add", path: pointer("rules", index + at), value })),
      ];
    }
    case "rebind":
      return [
        { op: "replace", path: "/metadata/name", value: operation.name },
        { op: "replace", path: "/roleRef/name", value: operation.role },
      ];
    case "move":
      return [{ op: "add", path: "/metadata/namespace", value: operation.namespace }];
    default:
      return undefined;
  }
}
