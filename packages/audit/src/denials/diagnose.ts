/** Looks for what is really wrong before any role is offered. */
import { otherLetterCase } from "./causes/letter-case.ts";
import { otherNamespace } from "./causes/other-namespace.ts";
import {
  formatResource,
  isUrlRequest,
  joinResource,
  joinWords,
  type PolicyRule,
  requestsOf,
  type Subject,
  subjectOfIdentity,
  unique,
} from "@rolegraph/rbac";
import { groupsServing, namesNothing, resourceMeant } from "../api-names.ts";
import { isAnonymous } from "../default-policy.ts";
import { isGeneratedName } from "../generated-names.ts";
import { aggregationLabel } from "./causes/aggregation-label.ts";
import { defaultAccountRemedy, otherAccount } from "./causes/default-account.ts";
import { misnamedRole } from "./causes/missing-role.ts";
import { misspeltRule } from "./causes/misspelt-rule.ts";
import { otherSubject } from "./causes/other-subject.ts";
import { isSweeping, type Need, type RefusedRequest, type Remedy } from "./diagnosis.ts";

/** The first that finds something has the word. */
const NEAR_MISSES = [otherSubject, otherNamespace, misnamedRole, misspeltRule, aggregationLabel, otherAccount];

const ANONYMOUS_REMEDY: Remedy = {
  cause: "anonymous",
  message:
    "The client sent no credentials, so the API server took it for system:anonymous. A grant to that user would open this to anyone who can reach the server.",
  fix: "Give the client a token or a certificate: check its kubeconfig, its provider's settings, and that no proxy drops the Authorization header.",
  grantTo: "nobody",
};

export interface Prescription {
  readonly remedies: readonly Remedy[];
  /** The rules of a new role, and who gets it. Absent where a remedy takes its place. */
  readonly grant?: { readonly subject: Subject; readonly rules: readonly PolicyRule[] };
}

function noSuchResource({ policy, rules, request, isOfProxy }: Need): Remedy | undefined {
  const absent = isOfProxy ? [] : unique(rules.flatMap((rule) => namesNothing(policy, rule)));
  if (absent.length === 0) return undefined;
  const message = `No such resource exists: ${joinWords(absent, 8)}.`;
  const diagnosis = { cause: "no-such-resource", message } as const;
  if (!request || isUrlRequest(request)) {
    const fix =
      "These give nothing, and can go from the role that is being applied. They mostly come from one rule that pairs several groups with several resources. Only if that role cannot be changed does the writer need them.";
    return { ...diagnosis, fix };
  }
  const { catalog } = policy;
  const name = joinResource(request);
  const [home] = catalog.builtInGroups.has(request.group) ? groupsServing(catalog, name) : [];
  const meant = home === undefined ? resourceMeant(catalog, [request.group], name) : formatResource(home, name);
  return meant === undefined
    ? { ...diagnosis, fix: "Install what defines the resource, or the request will fail with 404 once it is allowed." }
    : { ...diagnosis, fix: `No role can make this request work. Have the client ask for ${meant}.`, grantTo: "nobody" };
}

function administrator({ rules, request }: Need): Remedy | undefined {
  if (request || !isSweeping(rules)) return undefined;
  return {
    cause: "administrator",
    message:
      "What is being applied gives wildcard access, as cluster-admin does. To let this user apply it is to hand over that access.",
    fix: "Have an administrator apply it, or bind a role that lists what is needed.",
    grantTo: "nobody",
  };
}

function generatedName({ request }: Need): Remedy | undefined {
  if (!request || isUrlRequest(request) || !request.name || !isGeneratedName(request, request.name)) return undefined;
  return {
    cause: "passing-name",
    message: `The name "${request.name}" is likely to be another next time, so a role that named it would soon stop working.`,
    fix: `The role below has no resourceNames, and so covers all ${joinResource(request)} in its scope.`,
  };
}

function firstNearMiss(refused: RefusedRequest): Remedy | undefined {
  for (const find of NEAR_MISSES) {
    const remedy = find(refused);
    if (remedy) return remedy;
  }
  return undefined;
}

/** For a need that is not met. */
export function diagnose(need: Need): Prescription {
  const { policy, identity, namespace, request } = need;
  const subject = subjectOfIdentity(identity);
  if (isAnonymous(subject)) return { remedies: [ANONYMOUS_REMEDY] };
  const misspelt = otherLetterCase(need);
  if (misspelt) return { remedies: [misspelt] };
  const unfit = [administrator(need), noSuchResource(need)].filter((each) => each !== undefined);
  if (unfit.some(({ grantTo }) => grantTo)) return { remedies: unfit.filter(({ grantTo }) => grantTo) };
  const [first = request] = request || !need.rules[0] ? [] : requestsOf(need.rules[0], namespace, 1);
  const refused = first && { policy, identity, subject, request: first };
  const isDefault = subject.kind === "ServiceAccount" && subject.name === "default";
  const cause = refused && (isDefault ? defaultAccountRemedy(refused) : request && firstNearMiss(refused));
  if (cause?.grantTo === "nobody") return { remedies: [...unfit, cause] };
  const generated = generatedName(need);
  const rules = need.rules.map((rule) => (generated ? { ...rule, resourceNames: undefined } : rule));
  return {
    remedies: [...unfit, cause ?? [], generated ?? []].flat(),
    grant: { subject: cause?.grantTo ?? subject, rules },
  };
}
