import { TARGETS } from "@rolegraph/audit";
import * as z from "zod/mini";
import { flag, NAMESPACE_PATTERNS, repeated, whole } from "./params/common.ts";
import type { Question } from "./question.ts";
import type { Schemas } from "./schemas.ts";

/** The table of questions in JSON Schema, for OpenAPI and for MCP. */

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export interface ObjectSchema extends JsonSchema {
  readonly type: "object";
  readonly properties: Record<string, JsonSchema>;
}

/** What a parameter means unless a question has `meanings` of its own. */
const MEANINGS: Readonly<Record<string, string>> = {
  user: "A user name. An account is system:serviceaccount:NAMESPACE:NAME.",
  group: "Groups that the subject is in.",
  verb: "Such as get, list, create or delete.",
  resource: "As kubectl takes it: pods, deployments.apps, secrets/NAME or /url.",
  subresource: "Such as exec or log.",
  name: "The name of the object that the request is about.",
  namespace: "One namespace. Without it, cluster-wide.",
  role: "A ClusterRole's name or, with a namespace, a Role's.",
  q: "Keeps the items that hold all of these words.",
  failOn: "Adds a verdict, which fails on a result of this severity or above.",
  offset: "How many items to skip.",
  limit: "The most items to give.",
  severity: "Keeps the results of exactly this severity.",
  builtIn: "Includes Kubernetes' own subjects and grants.",
  hideBuiltIn: "Leaves out Kubernetes' own.",
  subject: "Keeps the results that name this very subject, as KIND/NAMESPACE/NAME. A user is User//NAME.",
  entries: "Adds the baseline entry of every result.",
  ignore: "The names of rules whose results to leave out.",
  target: `Where the paths lead: ${Object.keys(TARGETS).join(", ")}.`,
  chokePoints: "False spares the ranking of the bindings and rules whose removal ends most paths.",
  since: "From this time on: RFC 3339, or 7d for a week ago.",
  until: "Up to this time.",
  file: "The name of each policy file, for messages.",
  check: "Keeps the violations of the check with this name.",
  each: "The most violations to give for each check.",
  context: "The cluster to ask about. The default is the current one.",
  removeExtraPermissions: "With the method reconcile: removes the rules that the change does not have.",
  removeExtraSubjects: "With the method reconcile: removes the subjects that the change does not have.",
  policy: "The text of a policy file, or of several.",
  baseline: "The text of a baseline, whose accepted risks are left out.",
  change:
    "Manifests to apply first, as YAML or JSON text. The answer is then about the state after. Nothing is written.",
  delete: "Roles and bindings to delete first, as KIND/NAME or KIND/NAMESPACE/NAME.",
  method: "How the change is written. The default is apply.",
  defaultNamespace: "Where objects of the change that name no namespace go.",
};

/** These also take a query string's text, which is no business of a typed client. */
const TYPED = new Map<unknown, JsonSchema>([
  [flag, { type: "boolean" }],
  [repeated, { type: "array", items: { type: "string" } }],
  [whole, { type: "integer", minimum: 0 }],
]);

/** As input, an object may have more fields, which later releases add. */
export function jsonSchemaOf(schema: z.ZodMiniObject): ObjectSchema {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return rest as ObjectSchema;
}

/** A question's parameters, and those that a front end adds. */
export function paramsJsonSchemaOf(question: Partial<Question>, added: z.core.$ZodShape = {}): ObjectSchema {
  const shape = { ...question.params, ...question.refinements, ...added };
  const meanings: Readonly<Record<string, string>> = {
    ...MEANINGS,
    ...("role" in shape && { namespace: "The namespace of the role, if that is a Role." }),
    ...(question.dependsOn?.namespacePatterns && { namespace: NAMESPACE_PATTERNS }),
    ...question.meanings,
  };
  const schema = jsonSchemaOf(z.object(shape));
  const properties = Object.entries(shape).map(([name, field]) => {
    const typed = TYPED.get(field) ?? (field instanceof z.ZodMiniOptional ? TYPED.get(field.def.innerType) : undefined);
    return [name, { ...(typed ?? schema.properties[name]), description: meanings[name] }] as const;
  });
  return { ...schema, properties: Object.fromEntries(properties), additionalProperties: false };
}

/** What a server adds to an answer about a context as it is now. */
export function statusSchemas(t: Schemas): z.core.$ZodShape {
  return {
    revision: t.text,
    stale: t.optional(t.object({ since: t.text, detail: t.text, hint: t.text })),
    polled: t.flag,
  };
}
