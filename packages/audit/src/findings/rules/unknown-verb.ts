import {
  adviceOnVerb,
  type ApiResource,
  type Catalog,
  isSpecialVerb,
  joinWords,
  type Policy,
  type PolicyRule,
  STANDARD_VERBS,
  URL_VERBS,
  WRITE_VERBS,
} from "@rolegraph/rbac";
import { formatSpareVerbs, spareVerbs } from "../../api-names.ts";
import { roleWith } from "../examples.ts";
import { type LintRule, type Report, respell, type WrittenRule, doubtfulRules } from "../rule.ts";

/** Undefined if the rule may reach resources whose verbs are not known: any verb may mean something there. */
function resourcesOf(catalog: Catalog, { apiGroups = [], resources = [] }: PolicyRule): ApiResource[] | undefined {
  if (!apiGroups.every((group) => catalog.builtInGroups.has(group) || group === "extensions")) return undefined;
  const found = resources.map((name) =>
    name === "*"
      ? apiGroups.flatMap((group) => catalog.inGroup(group))
      : apiGroups.flatMap((group) => catalog.find(group, name) ?? []),
  );
  return found.every(({ length }) => length > 0) ? found.flat() : undefined;
}

function* lacking(
  policy: Policy,
  { object, rule, source }: WrittenRule,
  targets: readonly ApiResource[],
): Generator<Report> {
  if (!rule.verbs.every((verb) => STANDARD_VERBS.includes(verb)) || rule.resources?.includes("*")) return;
  const useless = targets.filter(
    ({ verbs }) =>
      verbs.some((verb) => STANDARD_VERBS.includes(verb)) && !rule.verbs.some((verb) => verbs.includes(verb)),
  );
  for (const { name, verbs } of useless) {
    const message = `${name} has only ${joinWords(verbs)}, so this rule's verbs give nothing on ${name}.`;
    yield { object, source, severity: useless.length === targets.length ? "warning" : "note", message };
  }
  if (targets.every(({ verbs }) => rule.verbs.every((verb) => verbs.includes(verb)))) return;
  // Kubernetes' own roles give list and watch wherever they give get.
  const isUnusual = (verb: string): boolean =>
    WRITE_VERBS.includes(verb) || !targets.some(({ verbs }) => verbs.includes(verb));
  const spare = spareVerbs(policy, rule).filter(({ verbs }) => verbs.some(isUnusual));
  if (useless.length > 0 || spare.length === 0) return;
  const message = `${spare.slice(0, 3).map(formatSpareVerbs).join("; ")}. Such verbs give nothing, yet whoever installs the role must hold them too.`;
  yield { object, source, severity: "note", message };
}

export const unknownVerb: LintRule = {
  name: "unknown-verb",
  finds:
    "`GET`, `read`, a typo, or verbs that the resource lacks. `bind`, `escalate`, `impersonate`, `approve`, `sign`, `attest`, `use`, `proxy` and any lower-case verb on a custom resource are not reported.",
  bad: roleWith('apiGroups: [""], resources: [pods], verbs: [GET]'),
  good: roleWith('apiGroups: [""], resources: [pods], verbs: [get]'),
  ignoresBindings: true,
  *check(policy) {
    for (const written of doubtfulRules(policy)) {
      const { object, rule, source } = written;
      const isUrl = rule.nonResourceURLs !== undefined;
      const known = isUrl ? [...URL_VERBS, "options"] : STANDARD_VERBS;
      const targets = isUrl ? [] : resourcesOf(policy.catalog, rule);
      for (const verb of rule.verbs) {
        if (known.includes(verb) || verb.includes("*") || isSpecialVerb(verb)) continue;
        const lower = verb.toLowerCase();
        if (!targets && !known.includes(lower)) continue;
        const { meant, advice } = adviceOnVerb(verb, known);
        const harmless = meant === undefined ? isUrl && rule.verbs.includes("get") : rule.verbs.includes(meant);
        yield {
          object,
          source,
          severity: harmless ? "note" : "warning",
          message: `No request ${isUrl ? "for a URL " : ""}has the verb "${verb}", so that verb gives nothing.${advice ? ` ${advice}` : ""}`,
          fix: meant === undefined ? undefined : respell(written, "verbs", verb, meant),
        };
      }
      if (targets?.length) yield* lacking(policy, written, targets);
    }
  },
};
