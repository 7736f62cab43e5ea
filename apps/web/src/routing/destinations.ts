/** Where each kind of thing is shown. */
import { PANEL_PARAMS, SOURCE_PARAMS, type ParamName, type ScreenName, type ViewParams } from "@rolegraph/links";
import { isSubject, userNameOf, type ObjectRef, type RbacObject, type Subject } from "@rolegraph/rbac";
import type { Destination, ParamChanges } from "./address.ts";

export function cleared(keys: readonly string[]): ParamChanges {
  return Object.fromEntries(keys.map((key) => [key, undefined]));
}

export const CLOSE_PANEL: Destination = { params: cleared(PANEL_PARAMS) };

type PanelParams = { [Name in ParamName as Name extends `p.${infer Own}` ? Own : never]?: ViewParams[Name] };

export function toPanel(panel: ViewParams["panel"], params: PanelParams = {}): Destination {
  const own = Object.fromEntries(Object.entries(params).map(([key, value]) => [`p.${key}`, value]));
  return { params: { ...CLOSE_PANEL.params, panel, ...own } };
}

export function withParams(destination: Destination, params: ParamChanges | undefined): Destination {
  return { ...destination, params: { ...destination.params, ...params } };
}

export function toSource(screen: ScreenName, params: ParamChanges): Destination {
  return withParams({ screen, params: cleared(SOURCE_PARAMS) }, params);
}

export function toYaml({ kind, name, namespace }: ObjectRef, rule?: number): Destination {
  return toPanel("yaml", { kind: kind as RbacObject["kind"], name, namespace, rule: rule?.toString() });
}

export function toRole({ name, namespace }: Omit<ObjectRef, "kind">, feeder?: string): Destination {
  return { screen: "roles", params: { role: name, namespace, feeder } };
}

export function paramsOfSubject(subject: Subject): Pick<ViewParams, "user" | "group"> {
  return subject.kind === "Group"
    ? { user: undefined, group: [subject.name] }
    : { user: userNameOf(subject), group: [] };
}

/** `namespace` is the scope to open; "" is cluster-wide. */
export function toSubject(subject: Subject, namespace?: string): Destination {
  return { screen: "subjects", params: { ...paramsOfSubject(subject), namespace } };
}

export function toGraphFrom(subject: Subject): Destination {
  return { screen: "access-graph", params: paramsOfSubject(subject) };
}

export function toObject(ref: ObjectRef): Destination {
  if (isSubject(ref)) return toSubject(ref);
  if (ref.kind === "Namespace") return { screen: "namespaces", params: { namespace: ref.name } };
  return ref.kind.endsWith("Role") ? toRole(ref) : toYaml(ref);
}
