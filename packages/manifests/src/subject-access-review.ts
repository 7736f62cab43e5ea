import type { Request } from "@rolegraph/rbac";
import { type Identity, UserError } from "@rolegraph/rbac";
import { dig, isRecord } from "./text/document.ts";

export const REVIEW_SHAPE =
  'Each line is the spec of a SubjectAccessReview: {"user":…,"groups":[…],"resourceAttributes":{…}}';

function text(value: unknown, field: string): string {
  const found = dig(value, field) ?? "";
  if (typeof found === "string") return found;
  throw new UserError(`${field} must be a string`, REVIEW_SHAPE);
}

/** Nothing is added or resolved: no implicit group, no short name, and a namespace counts wherever it is given. */
export function readSubjectAccessReview(line: string): { identity: Identity; request: Request } {
  const parsed: unknown = JSON.parse(line);
  const spec = dig(parsed, "spec") ?? parsed;
  const [user, groups] = [text(spec, "user"), dig(spec, "groups") ?? []];
  if (!Array.isArray(groups) || !groups.every((group) => typeof group === "string"))
    throw new UserError("groups must be a list of strings", REVIEW_SHAPE);
  if (user === "" && groups.length === 0) throw new UserError("it names neither a user nor a group", REVIEW_SHAPE);
  const [resource, url] = [dig(spec, "resourceAttributes"), dig(spec, "nonResourceAttributes")];
  if (isRecord(resource) === isRecord(url))
    throw new UserError("it needs either resourceAttributes or nonResourceAttributes", REVIEW_SHAPE);
  const request = isRecord(url)
    ? { verb: text(url, "verb"), path: text(url, "path") }
    : {
        verb: text(resource, "verb"),
        group: text(resource, "group"),
        resource: text(resource, "resource"),
        subresource: text(resource, "subresource"),
        name: text(resource, "name"),
        namespace: text(resource, "namespace"),
      };
  return { identity: { user, groups }, request };
}
