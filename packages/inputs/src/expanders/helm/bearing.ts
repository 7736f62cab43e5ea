/** Which pieces of a template bear on access. */
import { GRANT_TEXT, readManifests } from "@rolegraph/manifests";
import { memoize } from "@rolegraph/rbac";
import { GRANTING_KIND, WORKLOAD_KIND } from "../relevance.ts";
import type { OutlinedObject, Piece } from "./outline.ts";
import type { Action } from "./template.ts";

/** Whether an object of this type is a gap of its own, as one that makes an operator grant access is. */
function isGenerator(apiVersion: string, kind: string): boolean {
  const type = { apiVersion: /[\w.-]+\.[\w.-]+\/\w+/.exec(apiVersion)?.[0], kind: /\w+/.exec(kind)?.[0] };
  const text = JSON.stringify({ ...type, metadata: { name: "a" }, spec: {} });
  return (
    type.apiVersion !== undefined &&
    readManifests([{ name: "", text }]).objects.gaps.some((gap) => gap.type !== "unreadable")
  );
}

const mayGrant = memoize(({ kind, apiVersion, open, pieces }: OutlinedObject): boolean => {
  const isUnknown = (key: string, text: string): boolean => open.has(key) || text.trim() === "";
  if (GRANTING_KIND.test(`${kind} ${apiVersion}`) || (isUnknown("kind", kind) && isUnknown("apiVersion", apiVersion)))
    return true;
  if (isGenerator(apiVersion, kind)) return true;
  return !kind.includes("CustomResourceDefinition") && pieces.some(({ text }) => GRANT_TEXT.test(text));
});

/** Whether the piece could write or alter an RBAC object. `holdsGrant` tells whether an action's values spell one out. */
export function bearsOnRbac(
  { leaf, text, object, keys, isInline }: Piece,
  holdsGrant: (action: Action) => boolean,
): boolean {
  // At the top, a value can start an object of its own.
  if (leaf.type === "action" && ((keys.length === 0 && !isInline) || GRANT_TEXT.test(text) || holdsGrant(leaf)))
    return true;
  if (!mayGrant(object) || keys[0] === "apiVersion") return false;
  const isRemark = keys[0] === "metadata" && (keys[1] === "labels" || keys[1] === "annotations");
  return !isRemark || /aggregat|rbac\./i.test(text);
}

/** Whether it decides who a workload runs as, or what a namespace admits. */
export function bearsOnWorkloads({ object: { kind, open }, keys, text }: Piece): boolean {
  if (/\bNamespace\b/.test(kind)) return true;
  if (!WORKLOAD_KIND.test(kind) && !open.has("kind")) return false;
  return /^(?:kind|metadata\.namespace)$|serviceAccount/i.test(keys.join(".")) || /serviceAccount/i.test(text);
}
