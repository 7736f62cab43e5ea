import {
  bindingsFor,
  describeGroups,
  describeOrigin,
  formatRef,
  isUrlRequest,
  joinResource,
  matchesName,
  matchesVerb,
  namespaceOf,
  type PolicyRule,
  ruleKey,
} from "@rolegraph/rbac";
import { isForeign, resourceMeant, serves } from "../../api-names.ts";
import { editOf, isEditable, placeOf, type RefusedRequest, type Remedy } from "../diagnosis.ts";

/** A rule that the subject holds was meant for the request, but names the resource wrongly or under the wrong group. */
export function misspeltRule({ policy, identity, request }: RefusedRequest): Remedy | undefined {
  if (isUrlRequest(request)) return undefined;
  const { catalog } = policy;
  const wanted = joinResource(request);
  const held = bindingsFor(policy, identity, namespaceOf(request)).flatMap(({ role }) =>
    role ? policy.rulesOf(role) : [],
  );
  for (const { rule, origins } of held) {
    const [origin] = origins;
    if (
      !origin ||
      !isEditable(origin.role) ||
      origin.role.selectors ||
      !matchesVerb(rule, request.verb) ||
      !matchesName(rule, request.name)
    )
      continue;
    const { apiGroups = [], resources = [] } = rule;
    if (apiGroups.some((group) => group === "*" || isForeign(catalog, group))) continue;
    const word = resources.find(
      (name) =>
        !apiGroups.some((group) => serves(catalog, group, name)) &&
        (name === wanted || resourceMeant(catalog, [request.group], name) === wanted),
    );
    if (word === undefined || !serves(catalog, request.group, wanted)) continue;
    const right = { ...rule, apiGroups: [request.group], resources: [wanted] };
    const correct = (each: PolicyRule): PolicyRule[] => {
      if (ruleKey({ ...each, resources }) !== ruleKey(rule) || !each.resources?.includes(word)) return [each];
      const others = each.resources.filter((name) => name !== word);
      return others.length > 0 ? [{ ...each, resources: others }, right] : [right];
    };
    return {
      cause: "misspelt-rule",
      message: `Rule ${origin.index + 1} of ${formatRef(origin.role)} names "${word}" in ${describeGroups(apiGroups)}, where there is no such resource.`,
      fix: `Make that part of the rule "${wanted}" in ${describeGroups([request.group])}.`,
      ...placeOf(describeOrigin(policy, origin)),
      edit: editOf(origin.role, (old) => ({ ...old, rules: old.rules.flatMap(correct) })),
      grantTo: "nobody",
    };
  }
  return undefined;
}
