import {
  type Denial,
  DENIAL_KINDS,
  type DenialContext,
  diagnose,
  diagnoseAbsentAccount,
  DIAGNOSIS_CAUSES,
  effectOfObjects,
  manifestsFor,
  namesNothing,
  parseDenials,
  type Prescription,
  resolveDenial,
  resolveRequest,
  risksOfGrant,
} from "@rolegraph/audit";
import {
  count,
  denialHints,
  type Gap,
  hidesIn,
  listOfGap,
  type Request,
  requestsOf,
  ruleFor,
  subjectOfUser,
  unique,
} from "@rolegraph/rbac";
import { type State, verdictIn } from "@rolegraph/sources";
import * as z from "zod/mini";
import { identityParams, optional } from "../params/common.ts";
import { checkNamespace } from "../params/namespace.ts";
import { type Call, question, RBAC_LISTS } from "../question.ts";
import type { Schemas } from "../schemas.ts";
import { affectsRules } from "../unread.ts";

const MAX_DENIALS = 500;
/** The requests of one denial that are judged. */
const MAX_REQUESTS = 200;

const explained = (t: Schemas) =>
  t.object({
    ...{ text: t.text, kind: t.oneOf(DENIAL_KINDS), explanation: t.maybeText },
    ...{ user: t.maybeText, namespace: t.maybeText, request: t.optional(t.request), rules: t.rules },
    /** Neither the message nor the parameters name the namespace. `namespace` is then the one for which `yaml` is written. */
    namespaceUnknown: t.flag,
    /** In this State, which may be newer than the message. Absent if the message leaves too much open. */
    verdict: t.optional(t.verdict),
    /** What is really wrong, and the fix at that cause. */
    diagnoses: t.list(
      t.object({
        cause: t.oneOf(DIAGNOSIS_CAUSES),
        message: t.text,
        fix: t.maybeText,
        object: t.optional(t.ref),
        source: t.source,
        commands: t.maybeTexts,
      }),
    ),
    nearMisses: t.hints,
    /** What had to be assumed or is still needed, and the risks that the new role brings. */
    notes: t.texts,
  });

type Explained = z.output<ReturnType<typeof explained>>;

function explainOne(
  state: State,
  denial: Denial,
  context: DenialContext,
): { item: Explained; prescription?: Prescription } {
  const { policy } = state;
  const { text, kind, explanation, alternatives = [] } = denial;
  const item = { text, kind, explanation, rules: [], diagnoses: [], nearMisses: [], notes: [] };
  if (denial.absentAccount)
    return { item: { ...item, diagnoses: diagnoseAbsentAccount(policy, denial.absentAccount) } };
  if (kind === "other" || kind === "unknown" || kind === "invalid") return { item };
  const need = resolveDenial(policy, denial, context);
  const { identity, namespace, namespaceUnknown, request, rules } = need;
  const notes = [...need.notes];
  const resolved = { ...item, user: identity.user, namespace, namespaceUnknown, request, rules, notes };
  if (identity.user === undefined || rules.length === 0) return { item: resolved };

  const isRefused = (each: Request): boolean => verdictIn(state, identity, each) !== "yes";
  const requests = request ? [request] : rules.flatMap((rule) => requestsOf(rule, namespace, MAX_REQUESTS));
  const refused = alternatives.every(isRefused) ? requests.filter(isRefused) : [];
  const verdict = namespaceUnknown ? undefined : refused[0] ? verdictIn(state, identity, refused[0]) : "yes";
  if (verdict === "yes") {
    notes.push("The request is allowed here. The message may be older, or from another cluster.");
    return { item: { ...resolved, verdict } };
  }
  if (
    request?.verb === "list" &&
    subjectOfUser(identity.user).kind === "ServiceAccount" &&
    isRefused({ ...request, verb: "watch" })
  )
    notes.push("If this is a controller's informer, it also needs watch, which it asks for next.");
  const prescription = diagnose(need);
  const risks = risksOfGrant(policy, prescription.grant?.rules ?? [], namespace);
  if (risks.length > 0) notes.push(`The new role brings ${count(risks.length, "risk")}: ${risks.join("; ")}.`);
  const misses = (namespaceUnknown ? [] : refused)
    .filter((each) => namesNothing(policy, ruleFor(each)).length === 0)
    .slice(0, 10)
    .flatMap((each) => denialHints(policy, identity, each));
  const nearMisses = [...new Map(misses.map((each) => [each.message, each])).values()];
  const diagnoses = prescription.remedies.map(({ cause, message, fix, object, source, commands }) => ({
    cause,
    message,
    fix,
    object,
    source,
    commands,
  }));
  return { item: { ...resolved, verdict, diagnoses, nearMisses }, prescription };
}

/** Beside the verdict, a diagnosis rests on accounts, on workloads, and on who else is bound to a role. */
function affectsDenials(gap: Gap, _: Call, answer: { items: readonly Explained[] }): boolean {
  return answer.items.some(({ kind, user = "", rules, verdict, namespace, diagnoses }) => {
    // The account of a pod that was not created.
    if (kind === "other") return diagnoses.length > 0 && listOfGap(gap) === "workloads";
    if (verdict === "yes" || !(rules.length > 0 || kind === "hidden")) return false;
    const home = subjectOfUser(user).namespace;
    const list = listOfGap(gap);
    if (gap.type === "discovery") return affectsRules(gap, rules);
    if (list === "serviceaccounts" || list === "workloads") return home !== undefined && hidesIn(gap, home);
    return hidesIn(gap, namespace);
  });
}

export const explain = question({
  summary:
    "Why the denials in `text` happened, and the fix for each at its cause. The other parameters fill in what a message leaves out.",
  params: { text: z.string(), ...identityParams, namespace: optional, owner: optional },
  meanings: {
    text: "The error messages, or a log that holds them.",
    namespace: "The namespace, for a message that names none.",
    owner: "The resource of the owner, for a message about blockOwnerDeletion.",
  },
  cost: "quick",
  dependsOn: {
    lists: [...RBAC_LISTS, "serviceaccounts", "workloads", "discovery", "members"],
    isAffectedBy: affectsDenials,
  },
  answer: (t) =>
    t.object({
      items: t.list(explained(t)),
      /** The manifests to apply: objects that a fix changes, and new roles for what is still refused. */
      yaml: t.maybeText,
      /** To run after that. */
      commands: t.texts,
      /** Who gains and loses by the roles and bindings in `yaml` and `commands`. */
      effect: t.optional(t.effect),
      /** How many denials are beyond the limit, and not among `items`. */
      omitted: t.number,
    }),
  handler(state, { text, owner, ...context }) {
    const { policy } = state;
    if (context.namespace !== undefined) checkNamespace(policy, context.namespace);
    const ownerRule =
      owner === undefined
        ? undefined
        : ruleFor(resolveRequest(policy, { verb: "update", resource: owner, subresource: "finalizers" }).request);
    const denials = parseDenials(text);
    const results = denials.slice(0, MAX_DENIALS).map((denial) => explainOne(state, denial, { ...context, ownerRule }));
    const items = results.map(({ item }) => item);
    const { yaml, patches, objects } = manifestsFor(
      policy,
      results.flatMap(({ item, prescription }) => (prescription ? { ...prescription, namespace: item.namespace } : [])),
    );
    return {
      items,
      yaml,
      commands: unique([
        ...patches,
        ...items.flatMap(({ diagnoses }) => diagnoses.flatMap(({ commands = [] }) => commands)),
      ]),
      effect: objects.length > 0 ? effectOfObjects(policy, objects) : undefined,
      omitted: denials.length - items.length,
    };
  },
});
