/** The parts that answers are made of. Each schema of an engine's type is checked against that type. */
import type { ChokePoint, Effect, Escalation, Finding, LogSummary, Risk } from "@rolegraph/audit";
import { type Edit, modelSchemas } from "@rolegraph/manifests";
import {
  type AccessPolicy,
  AUTHORIZERS,
  type DenialHint,
  type Grant,
  HINT_CAUSES,
  type Identity,
  type Membership,
  type Request,
  SEVERITIES,
} from "@rolegraph/rbac";
import * as z from "zod/mini";

type Schema<Type> = z.ZodMiniType<Type>;

function inferSchemas() {
  // Destructuring `z` would keep all of zod in the bundle.
  const [object, optional, oneOf] = [z.object, z.optional, z.enum];
  const [text, number, boolean] = [z.string(), z.number(), z.boolean()];
  const list = <Item extends z.ZodMiniType>(item: Item) => z.readonly(z.array(item));
  const page = <Item extends z.ZodMiniType>(item: Item) => ({ items: list(item), total: number, offset: number });
  const [maybeText, flag, texts] = [optional(text), optional(boolean), list(text)];
  const maybeTexts = optional(texts);
  const named = { name: text, namespace: maybeText };
  const [severity, verdict] = [oneOf(SEVERITIES), oneOf(["yes", "no", "unknown"])];
  const { location, rule, requirement, subject, workload, gap, problem } = modelSchemas();
  const [source, labels] = [optional(location), optional(z.record(text, text))];
  const [rules, workloads, gaps, problems] = [list(rule), list(workload), list(gap), list(problem)];

  /** Of a role or binding that stands for what another authorizer allows. */
  const authorizer = optional(oneOf(AUTHORIZERS));
  const ref = object({ kind: text, ...named, authorizer });
  const roleRef = object({ kind: oneOf(["Role", "ClusterRole"]), ...named, authorizer });
  const bindingRef = object({
    kind: oneOf(["RoleBinding", "ClusterRoleBinding"]),
    ...named,
    authorizer,
    pattern: maybeText,
  });

  const identity: Schema<Identity> = object({ user: maybeText, groups: texts });

  const request = z.union([
    object({ verb: text, path: text }),
    object({ verb: text, group: text, resource: text, subresource: maybeText, name: maybeText, namespace: maybeText }),
  ]) satisfies Schema<Request>;
  const origin = object({
    ...roleRef.shape,
    index: number,
    standing: oneOf(["written", "kept", "stored", "uncertain"]),
    source,
  });
  const route = object({ binding: object({ ...bindingRef.shape, source }), role: roleRef, chains: list(texts) });
  const grants: Schema<readonly Grant[]> = list(object({ subject, ...route.shape, moreChains: flag, origin, rule }));

  const hints: Schema<readonly DenialHint[]> = list(
    object({ cause: oneOf(HINT_CAUSES), message: text, object: ref, source }),
  );
  const path = list(z.union([text, number]));
  const outcome = oneOf(["created", "updated", "recreated", "deleted", "unchanged", "refused"]);
  const roleSummary = object({
    ...roleRef.shape,
    aggregated: boolean,
    builtIn: boolean,
    ruleCount: number,
    feederCount: number,
  });

  const affected = object({ count: number, first: list(object({ subject, namespace: maybeText, rules })) });
  const effect: Schema<Effect> = object({ gains: affected, losses: affected, sentence: text });
  // An edit's other fields depend on its `op`.
  const edit = z.looseObject({ op: text, path }) as Schema<unknown> as Schema<Edit>;
  const fix = optional(object({ title: text, object: ref, source, edits: list(edit) }));
  const finding: Schema<Finding & { effect?: Effect }> = object({
    rule: text,
    severity,
    object: ref,
    message: text,
    file: maybeText,
    line: optional(number),
    fix,
    effect: optional(effect),
  });
  const scoped = { subject, namespace: maybeText };
  const risk: Schema<Risk> = object({
    rule: text,
    severity,
    ...scoped,
    title: text,
    message: text,
    why: text,
    condition: maybeText,
    cis: maybeText,
    repair: text,
    cause: object({ ...ref.shape, source }),
    subjects: list(object(scoped)),
    subjectCount: number,
    workloads,
    grants,
  });
  const step = object({
    rule: text,
    action: text,
    namespace: maybeText,
    gives: text,
    object: optional(ref),
    condition: maybeText,
    operator: optional(object({ name: text, title: text, workload: optional(ref), closedBy: optional(text) })),
    grants,
  });
  const escalation: Schema<Escalation> = object({
    subject,
    target: text,
    title: text,
    summary: text,
    severity,
    length: number,
    steps: list(step),
    subjects: optional(list(subject)),
    subjectCount: optional(number),
  });
  const counts = z.record(severity, number);
  const located = object({ ...ref.shape, source });
  const chokePoint: Schema<ChokePoint> = object({
    object: located,
    index: optional(number),
    rule: optional(rule),
    action: text,
    count: number,
    indirect: number,
    subjects: list(subject),
  });
  const membership: Schema<Membership> = object({ user: text, group: text, source });
  const accessPolicy: Schema<AccessPolicy> = object({ name: text, namespaces: maybeTexts });

  const log: Schema<LogSummary> = object({
    from: maybeText,
    to: maybeText,
    requests: number,
    skipped: number,
    ignored: optional(number),
    cutOff: maybeTexts,
    lacksReads: flag,
  });

  const basics = { object, optional, oneOf, list, page, text, number, boolean, maybeText, flag, texts, maybeTexts };
  const objects = {
    ref,
    roleRef,
    bindingRef,
    roleSummary,
    subject,
    workloads,
    labels,
    requirement,
    rule,
    rules,
    source,
  };
  const access = { scoped, identity, request, verdict, origin, route, grants, gap, gaps, hints, outcome };
  return {
    ...basics,
    ...objects,
    ...access,
    problems,
    severity,
    counts,
    effect,
    finding,
    risk,
    step,
    escalation,
    located,
    chokePoint,
    membership,
    accessPolicy,
    log,
  };
}

export type Schemas = ReturnType<typeof inferSchemas>;

export const buildSchemas: () => Schemas = inferSchemas;
