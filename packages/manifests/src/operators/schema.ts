/** The shape of an operator's description, in rolegraph.yaml and in snapshots. */
import { OPERATOR_EFFECTS, type OperatorDescription, type OperatorTest } from "@rolegraph/rbac";
import * as z from "zod/mini";

export function operatorSchema(): z.ZodMiniType<OperatorDescription> {
  const [object, optional, array] = [z.strictObject, z.optional, z.array];
  const text = z.string();
  const told = (description: string): z.ZodMiniString<string> => z.string().check(z.describe(description));
  const [maybeText, texts, flag] = [optional(text), array(text), optional(z.boolean())];
  const resources = array(
    told("RESOURCE.GROUP, such as widgets.example.com.").check(
      z.regex(/^(?:configmaps|secrets|[a-z\d-]+\.[a-z\d.-]+(?:\/[a-z]+)?)$/),
    ),
  ).check(z.minLength(1));
  const test: z.ZodMiniType<OperatorTest> = z.lazy(() =>
    z.union([
      object({ flag: text, is: text }),
      object({ listedIn: text, flagOf: maybeText }),
      object({ watchedBy: text }),
      object({ ownNamespace: z.literal(true) }),
      object({ object: text, listsIn: text }),
      object({ objectHere: text, without: maybeText }),
      object({ any: array(test) }),
      object({ all: array(test) }),
      object({ not: test }),
    ]),
  );
  const step = object({
    write: resources,
    alsoWrite: optional(resources),
    existing: optional(z.union([z.literal(true), texts])),
    clusterWide: flag,
    gives: z.enum(OPERATOR_EFFECTS),
    action: maybeText,
    when: optional(array(test)),
    operatorCreates: maybeText,
    roleFlag: maybeText,
    accountOf: optional(object({ object: text, field: text, default: maybeText, unless: maybeText, here: flag })),
    condition: optional(told("What must also be true, and cannot be seen.")),
    closedBy: maybeText,
    closingFlag: optional(object({ flag: text, value: text, stops: maybeText })),
  });
  return object({
    name: text.check(z.regex(/\S/)),
    title: maybeText,
    containers: optional(
      array(
        object({
          image: told("An image's name, under any registry. * and ? are wildcards."),
          exceptImage: optional(texts),
          argument: maybeText,
          exceptArgument: optional(texts),
        }),
      ),
    ),
    account: optional(told("NAMESPACE/NAME, where no container tells it.").check(z.regex(/^[^/]+\/[^/]+$/))),
    withoutWorkload: flag,
    usually: optional(object({ namespace: maybeText, clusterRole: maybeText, workload: maybeText })),
    flags: optional(z.record(text, object({ env: maybeText, default: maybeText, list: flag }))),
    reads: optional(array(object({ group: text, version: text, kind: text, resource: text, fields: texts }))),
    harmless: optional(texts),
    steps: array(step),
  });
}

function testsIn(test: OperatorTest): OperatorTest[] {
  const inner = "any" in test ? test.any : "all" in test ? test.all : "not" in test ? [test.not] : [];
  return [test, ...inner.flatMap(testsIn)];
}

/** What the schema cannot tell. A step that can never count would pass for a closed one. */
export function faultOfOperator({
  containers = [],
  account,
  withoutWorkload,
  flags = {},
  reads = [],
  steps,
}: OperatorDescription): string | undefined {
  if (containers.length === 0 && account === undefined && !withoutWorkload)
    return "Say how the operator is recognised: with containers, account or withoutWorkload.";
  const tests = steps.flatMap(({ when = [] }) => when.flatMap(testsIn));
  const flag = [
    ...tests.map((each) =>
      "flag" in each
        ? each.flag
        : "watchedBy" in each
          ? each.watchedBy
          : "listedIn" in each && !each.flagOf
            ? each.listedIn
            : undefined,
    ),
    ...steps.flatMap(({ roleFlag, closingFlag }) => [roleFlag, closingFlag?.flag]),
  ].find((each) => each !== undefined && !Object.hasOwn(flags, each));
  if (flag !== undefined) return `A step uses the flag ${flag}, which is not under flags.`;
  const fields = [
    ...tests.flatMap((each) =>
      "object" in each ? [[each.object, each.listsIn]] : "objectHere" in each ? [[each.objectHere, each.without]] : [],
    ),
    ...steps.flatMap(({ accountOf: of }) =>
      of
        ? [
            [of.object, of.field],
            [of.object, of.unless],
          ]
        : [],
    ),
  ];
  const unread = fields.find(
    ([kind, field]) =>
      !reads.some((each) => each.kind === kind && (field === undefined || each.fields.includes(field))),
  );
  if (unread) return `A step uses ${unread.filter(Boolean).join("'s ")}, which is not under reads.`;
  if (steps.some(({ gives, roleFlag }) => gives === "cluster-role" && !roleFlag))
    return "A step that gives cluster-role needs roleFlag.";
  if (steps.some(({ gives, accountOf }) => gives === "object-account" && !accountOf))
    return "A step that gives object-account needs accountOf.";
  return undefined;
}
