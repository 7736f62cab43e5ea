/** Tells what was meant as RBAC from what is simply another kind, so that a typo is never ignored in silence. */
import { closest, joinWords, RBAC_GROUP } from "@rolegraph/rbac";
import { InvalidField } from "../objects/fields.ts";
import { RBAC_KINDS } from "../objects/kinds.ts";
import { dig } from "../text/document.ts";
import type { ObjectProblem } from "./inventory.ts";
import { textOf, type Json, type ObjectType } from "./value-location.ts";

const RBAC_FIELDS = ["roleRef", "subjects", "aggregationRule"];

const FRAGMENT = leftOut(
  "This looks like part of an RBAC object but has no apiVersion, kind or metadata of its own, so it was left out.",
);

function leftOut(message: string): ObjectProblem {
  return { code: "invalid-object", severity: "error", message };
}

/** For a type that no reader takes: the RBAC kind that it probably stands for, and what is wrong with it. */
export function asMistypedRbac({ group, kind }: ObjectType): { kind: string; refusal: InvalidField } | undefined {
  const meant = RBAC_KINDS.includes(kind) ? kind : closest(kind, RBAC_KINDS);
  const nearGroup = group === "" || group.startsWith("rbac.authorization") || Boolean(closest(group, [RBAC_GROUP]));
  if (group !== RBAC_GROUP && !(meant && nearGroup)) return undefined;
  const refusal =
    meant === kind
      ? new InvalidField(["apiVersion"], `must be ${RBAC_GROUP}/v1`)
      : new InvalidField(["kind"], `must be ${meant ?? joinWords(RBAC_KINDS, 4, "or")}`);
  return { kind: meant ?? (kind || "Object"), refusal };
}

export function asBareRules(list: readonly unknown[]): ObjectProblem | undefined {
  const [first] = list;
  return dig(first, "verbs") && !dig(first, "kind") ? FRAGMENT : undefined;
}

export function asMisplacedRbac(object: Json, { kind }: ObjectType): ObjectProblem | undefined {
  if (kind === "List" && "items" in object)
    return leftOut("The items of this List are not a list, so it was left out.");
  if (kind !== "") return undefined;
  if (RBAC_FIELDS.some((key) => key in object) || (Array.isArray(object.rules) && asBareRules(object.rules)))
    return FRAGMENT;
  const indented = Object.values(object).some(
    (value) => RBAC_KINDS.includes(textOf(dig(value, "kind"))) && dig(value, "metadata"),
  );
  return indented ? leftOut("An RBAC object is indented under a key here, so it was left out.") : undefined;
}
