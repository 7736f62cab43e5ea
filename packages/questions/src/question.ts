import { UserError, type Gap, type Policy } from "@rolegraph/rbac";
import type { Comparison, Focus, State } from "@rolegraph/sources";
import * as z from "zod/mini";
import type { InputName, Inputs } from "./inputs.ts";
import { buildSchemas, type Schemas } from "./schemas.ts";

type Shape = z.core.$ZodShape;
type Input<Params extends Shape> = NoInfer<z.output<z.ZodMiniObject<Params>>>;

/** The lists that a snapshot is made of. `workloads` stands for all kinds that run pods. */
export const ROLE_LISTS = ["clusterroles", "roles"] as const;
export const RBAC_LISTS = [...ROLE_LISTS, "clusterrolebindings", "rolebindings"] as const;
export const OBJECT_LISTS = [...RBAC_LISTS, "namespaces", "serviceaccounts", "workloads"] as const;
/** What the audits rest on. */
export const AUDIT_LISTS = [...OBJECT_LISTS, "members", "operator"] as const;
export const ALL_LISTS = [...OBJECT_LISTS, "members", "discovery"] as const;
export type ListName = (typeof ALL_LISTS | typeof AUDIT_LISTS)[number] | "access-policy";

/** One call of a question. */
export interface Call<Params = unknown> {
  readonly policy: Policy;
  readonly params: Params;
  readonly comparison?: Comparison;
}

/** All that Rolegraph knows about a question. Its route, OpenAPI schema, thread and cache key follow from this. */
export interface Question<
  Params extends Shape = Shape,
  Refinements extends Shape = Shape,
  Answer extends z.ZodMiniType<object> = z.ZodMiniType<object>,
  Needed extends InputName = InputName,
> {
  readonly summary: string;
  /** What is asked about. */
  readonly params: Params;
  /** Parameters that narrow, order or page the answer. A screen keeps the last answer while only these change. */
  readonly refinements?: Refinements;
  /** What its parameters mean, where json-schema.ts does not tell. */
  readonly meanings?: Readonly<Record<string, string>>;
  /** The inputs without which there is no answer. */
  readonly needs?: readonly Needed[];
  /** The inputs that add to the answer if they are given. */
  readonly takes?: readonly InputName[];
  /** Whether the inputs alone answer this call. No source need be read then, and the handler gets an empty State. */
  isStateless?(params: Input<Params & Refinements>): boolean;
  /** A slow question looks at the whole cluster, and is answered on a thread of its own. */
  readonly cost: "quick" | "slow";
  /** A flag that makes a quick question a slow one. */
  readonly slowWith?: string;
  readonly dependsOn: {
    readonly lists: readonly ListName[];
    /** The answer is about what differs between two States, so only the gaps of the input that the change touches bear on it. */
    readonly isAboutChange?: boolean;
    /** Whether a gap in one of `lists` could change this very answer. By default every such gap could. */
    isAffectedBy?(gap: Gap, call: Call<Input<Params & Refinements>>, answer: NoInfer<z.output<Answer>>): boolean;
    /** The namespace that the answer is about, if a misspelling of it would make the answer look like an all-clear. */
    namespace?(params: Input<Params & Refinements>, answer: NoInfer<z.output<Answer>>): string | undefined;
    /** The patterns that pick which namespaces are reported, with commas between. */
    namespacePatterns?(params: Input<Params & Refinements>): string | undefined;
    /** The objects that the answer rests on, if they are few enough for a slice. Without it, slices refuse the question. */
    focus?(policy: Policy, params: Input<Params & Refinements>): Focus | undefined;
  };
  /** Parameters to ask with while nobody waits, so that the first real call finds its indexes built. */
  warmUp?(policy: Policy): object | undefined;
  /** The answer's schema. It is built on demand, since only types, OpenAPI and tests need it. */
  answer(schemas: Schemas): Answer;
  /** Under a Comparison, `state` is the State after. The result may add to `partial` and `unread`. */
  handler(
    state: State,
    params: Input<Params & Refinements>,
    comparison: Comparison | undefined,
    inputs: Inputs & Required<Pick<Inputs, NoInfer<Needed>>>,
  ): NoInfer<z.output<Answer>>;
}

export function question<
  Params extends Shape,
  Answer extends z.ZodMiniType<object>,
  Refinements extends Shape = Record<never, never>,
  Needed extends InputName = never,
>(definition: Question<Params, Refinements, Answer, Needed>): Question<Params, Refinements, Answer, Needed> {
  return definition;
}

export function requireComparison(comparison: Comparison | undefined): Comparison {
  if (comparison) return comparison;
  throw new UserError(
    "No change is proposed.",
    "Give one with --change or --delete, on the Changes screen, or to a tool or POST as change or delete.",
  );
}

/** The schema of what `ask` returns for a question. */
export function answerSchemaOf(question: Question, t = buildSchemas()): z.ZodMiniObject {
  return z.extend(question.answer(t) as z.ZodMiniObject, {
    partial: t.boolean,
    unread: t.gaps,
    closedGaps: t.optional(t.number),
    unchangedGaps: t.optional(t.number),
  });
}
