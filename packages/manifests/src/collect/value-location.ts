import { type Deployer, RBAC_GROUP, type ObjectRef } from "@rolegraph/rbac";
import { dig, type FieldPath, type Place } from "../text/document.ts";

/** Most objects have this apiVersion, and a constant is quicker to compare than a slice. */
const RBAC_V1 = `${RBAC_GROUP}/v1`;

export type Json = Readonly<Record<string, unknown>>;

export interface ObjectType {
  readonly apiVersion: string;
  readonly group: string;
  readonly version: string;
  readonly kind: string;
}

/** A value's place, and what the list or template around it says about it. */
export interface ValueLocation {
  readonly file: string;
  readonly place: Place;
  readonly via?: Deployer;
  /** The value is a piece of a long list, and its items have yet to be held to the limit of nesting. */
  readonly isPiece?: boolean;
  readonly implied?: { readonly apiVersion: string; readonly kind: string };
  readonly template?: { readonly name: string; readonly unset: readonly string[] };
}

export function within(site: ValueLocation, path: FieldPath): ValueLocation {
  return { ...site, place: site.place.at(...path) };
}

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** The items of a RoleList and the like have no type of their own. */
export function typeOf(object: Json, { implied }: ValueLocation): ObjectType {
  const kind = textOf(object.kind) || (implied?.kind ?? "");
  const apiVersion = textOf(object.apiVersion) || (implied?.apiVersion ?? "");
  if (apiVersion === RBAC_V1) return { apiVersion, kind, group: RBAC_GROUP, version: "v1" };
  if (apiVersion === "v1") return { apiVersion, kind, group: "", version: "v1" };
  const slash = apiVersion.indexOf("/");
  return { apiVersion, kind, group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) };
}

/** What to call an object in a message, however broken it is. */
export function refOfRaw(object: Json, kind: string, defaultNamespace: string): ObjectRef {
  const name = textOf(dig(object, "metadata", "name")) || "(unnamed)";
  const clusterScoped = /^(Cluster(?!ServiceVersion)|Namespace$|CustomResourceDefinition$|Template$)/.test(kind);
  const namespace = textOf(dig(object, "metadata", "namespace")) || defaultNamespace;
  return clusterScoped ? { kind, name } : { kind, name, namespace };
}
