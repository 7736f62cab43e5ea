/** Schemas of the engine's plain data, for snapshot files and for answers. They are built on demand. */
import {
  type Gap,
  GAP_CHANGES,
  GAP_TYPES,
  type Hook,
  type PolicyRule,
  type Problem,
  type Requirement,
  SEVERITIES,
  type SourceLocation,
  type Subject,
  withGapType,
  type Workload,
} from "@rolegraph/rbac";
import * as z from "zod/mini";

type Schemas<Types> = { readonly [Name in keyof Types]: z.ZodMiniType<Types[Name]> };

interface Model {
  location: SourceLocation;
  rule: PolicyRule;
  requirement: Requirement;
  subject: Subject;
  hook: Hook;
  workload: Workload;
  gap: Gap;
  storedGap: Gap;
  problem: Problem;
}

export function modelSchemas(): Schemas<Model> {
  // Destructuring `z` would keep all of zod in the bundle.
  const [object, optional, array] = [z.object, z.optional, z.array];
  const [text, number] = [z.string(), z.number()];
  const [maybeText, flag, list] = [optional(text), optional(z.boolean()), optional(array(text))];
  const [named, place] = [
    { name: text, namespace: maybeText },
    { file: text, line: number },
  ];
  const location = object({ ...place, via: optional(object({ name: text, source: optional(object(place)) })) });
  const field = optional(object({ path: array(z.union([text, number])), meant: maybeText, unquoted: flag }));
  const [ref, severity, source] = [object({ kind: text, ...named }), z.enum(SEVERITIES), optional(location)];
  const gap = object({
    type: z.enum(GAP_TYPES),
    resource: text,
    group: text,
    readIn: list,
    reason: text,
    source,
    hint: maybeText,
    digest: maybeText,
    names: list,
    roles: list,
    change: optional(z.enum(GAP_CHANGES)),
  });
  const hook = object({ events: array(text), weight: number });
  return {
    location,
    hook,
    rule: object({ apiGroups: list, resources: list, resourceNames: list, nonResourceURLs: list, verbs: array(text) }),
    requirement: object({ key: text, operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist"]), values: list }),
    subject: object({ kind: z.enum(["User", "Group", "ServiceAccount"]), ...named }),
    workload: z.extend(ref, {
      namespace: text,
      source,
      derivedFrom: maybeText,
      serviceAccount: text,
      noToken: flag,
      ownToken: flag,
      hook: optional(hook),
      ignore: list,
      images: list,
      operators: optional(
        array(
          object({ name: text, flags: optional(z.record(text, z.nullable(text))), container: optional(z.number()) }),
        ),
      ),
    }),
    gap,
    storedGap: z.pipe(
      z.partial(gap, { type: true }),
      z.transform((stored) => withGapType(stored)),
    ),
    problem: object({ code: text, severity, message: text, source, object: optional(ref), field }),
  };
}
