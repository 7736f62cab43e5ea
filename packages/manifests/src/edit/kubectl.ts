/** Operations as commands for a live cluster, each with the commands that take it back. */
import { formatCommand, keyOf, type ObjectRef, RBAC_GROUP } from "@rolegraph/rbac";
import { jsonPatchOf, type Operation, type PatchStep } from "./operation.ts";

function undoingPatch(operation: Operation & { op: "subject" | "rule" }): PatchStep[] {
  const path = `/${operation.op}s/${operation.index}`;
  if (operation.op === "rule")
    return [...operation.rules.map(() => ({ op: "remove", path })), { op: "add", path, value: operation.earlier }];
  const { subject, namespace } = operation;
  return namespace === undefined
    ? [{ op: "add", path, value: subject.kind === "ServiceAccount" ? subject : { apiGroup: RBAC_GROUP, ...subject } }]
    : [{ op: "replace", path: `${path}/namespace`, value: subject.namespace }];
}

function commandsFor(operation: Operation, flags: readonly string[]): [run: string[], undo: string[]] {
  const on = ({ kind, name, namespace }: ObjectRef, verb: string, ...rest: string[]): string =>
    formatCommand(
      "kubectl",
      ...flags,
      ...verb.split(" "),
      `${kind.toLowerCase()}/${name}`,
      ...(namespace === undefined ? [] : [`--namespace=${namespace}`]),
      ...rest,
    );
  const create = (manifest: unknown): string =>
    `${formatCommand("printf", "%s", JSON.stringify(manifest))} | ${formatCommand("kubectl", ...flags, "create", "-f", "-")}`;
  const { object } = operation;
  const patch = (steps: readonly PatchStep[] | undefined): string =>
    on(object, "patch", "--type=json", "-p", JSON.stringify(steps));
  switch (operation.op) {
    case "label": {
      const label = (value: string | undefined): string[] => [
        on(object, "label", "--overwrite", value === undefined ? `${operation.key}-` : `${operation.key}=${value}`),
      ];
      return [label(operation.value), label(operation.earlier)];
    }
    case "flag":
      return [[patch(jsonPatchOf(operation))], [on(object, "rollout undo")]];
    case "subject":
    case "rule":
      return [[patch(jsonPatchOf(operation))], [patch(undoingPatch(operation))]];
    case "rebind": {
      const renamed = { ...object, name: operation.name };
      return [
        [create(operation.manifest), on(object, "delete")],
        [create(operation.earlier), on(renamed, "delete")],
      ];
    }
    case "move": {
      // A workload cannot change its namespace, and the old account is harmless once it is in no binding.
      const { namespace } = operation;
      const account = { apiVersion: "v1", kind: object.kind, metadata: { name: object.name, namespace } };
      return object.kind === "ServiceAccount"
        ? [[create(account)], [on({ ...object, namespace }, "delete")]]
        : [[], []];
    }
    case "delete":
      return [[on(object, "delete")], [create(operation.earlier)]];
    case "create":
      return [
        [create(operation.manifest)],
        [on(object, "delete", ...(object.kind === "Namespace" ? ["--wait=false"] : []))],
      ];
  }
}

/** For a POSIX shell. Both lists are to be run in their order. */
export function kubectlCommandsOf(
  operations: readonly Operation[],
  context?: string,
): { commands: string[]; undo: string[] } {
  // The new binding is made with the subjects that stay.
  const rebound = new Set(operations.flatMap(({ op, object }) => (op === "rebind" ? keyOf(object) : [])));
  const all = operations
    .filter(({ op, object }) => op !== "subject" || !rebound.has(keyOf(object)))
    .map((each) => commandsFor(each, context === undefined ? [] : [`--context=${context}`]));
  return { commands: all.flatMap(([run]) => run), undo: all.toReversed().flatMap(([, undo]) => undo) };
}
