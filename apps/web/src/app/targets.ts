/** Where each kind of thing is shown. */
import { isSubject, userNameOf, type ObjectRef, type Subject } from "@rolegraph/rbac";
import { SOURCE_PARAMS, type ParamChanges, type Destination } from "./address.ts";

const PANEL_PARAMS = [
  "panel",
  "p.kind",
  "p.name",
  "p.namespace",
  "p.rule",
  "p.verb",
  "p.group",
  "p.resource",
  "p.url",
  "p.selector",
  "p.aggregate",
];

export function cleared(keys: readonly string[]): ParamChanges {
  return Object.fromEntries(keys.map((key) => [key, undefined]));
}

export const CLOSE_PANEL: Destination = { params: cleared(PANEL_PARAMS) };

export function toPanel(panel: string, params: Readonly<Record<string, string | undefined>>): Destination {
  const own = Object.fromEntries(Object.entries(params).map(([key, value]) => [`p.${key}`, value]));
  return { params: { ...CLOSE_PANEL.params, panel, ...own } };
}

export function toSource(screen: string, params: ParamChanges): Destination {
  return { screen, params: { ...cleared(SOURCE_PARAMS), ...params } };
}

export function toYaml({ kind, name, namespace }: ObjectRef, rule?: number): Destination {
  return toPanel("yaml", { kind, name, namespace, rule: rule?.toString() });
}

export function toRole({ name, namespace }: Omit<ObjectRef, "kind">, feeder?: string): Destination {
  return { screen: "roles", params: { role: name, namespace, feeder } };
}

/** `namespace` is the scope to open; "" is cluster-wide. */
export function toSubject(subject: Subject, namespace?: string): Destination {
  const who = subject.kind === "Group" ? { group: subject.name } : { user: userNameOf(subject) };
  return { screen: "subjects", params: { ...who, namespace } };
}

export function toObject(ref: ObjectRef): Destination {
  if (isSubject(ref)) return toSubject(ref);
  return ref.kind.endsWith("Role") ? toRole(ref) : toYaml(ref);
}
