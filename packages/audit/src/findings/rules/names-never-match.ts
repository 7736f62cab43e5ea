import { joinWords, ruleAllows, STANDARD_VERBS } from "@rolegraph/rbac";
import { roleWith } from "../examples.ts";
import { doubtfulRules, type LintRule } from "../rule.ts";

export const namesNeverMatch: LintRule = {
  name: "names-never-match",
  finds:
    "`resourceNames` with `create` or `deletecollection`, whose requests carry no name. With `list` and `watch` it is a note: they carry a name only with a field selector. A create on a subresource carries one, and is not reported.",
  bad: roleWith('apiGroups: [""], resources: [configmaps], resourceNames: [lock], verbs: [get, create]'),
  good: roleWith(
    'apiGroups: [""], resources: [configmaps], resourceNames: [lock], verbs: [get]',
    'apiGroups: [""], resources: [configmaps], verbs: [create]',
  ),
  ignoresBindings: true,
  *check(policy) {
    for (const { object, rule, source } of doubtfulRules(policy)) {
      const { apiGroups = [], resources = [], resourceNames, verbs } = rule;
      if (!resourceNames || resourceNames.includes("")) continue;
      const whole = resources.filter((name) => !name.includes("/"));
      const refused = (verb: string): boolean =>
        whole.some(
          (resource) =>
            !apiGroups.some((group) => object.rules.some((other) => ruleAllows(other, { verb, group, resource }))),
        );
      const among = (...wanted: string[]): string[] =>
        STANDARD_VERBS.filter((verb) => wanted.includes(verb) && verbs.includes(verb));

      const nameless = whole.length > 0 ? among("create", "deletecollection") : [];
      if (nameless.length > 0) {
        const matters = nameless.some(refused);
        const advice = matters
          ? `Give the verb in a rule without resourceNames, or drop the verb.${nameless.includes("create") ? " Only a server-side apply creates by name." : ""}`
          : "Another rule of the role allows the request.";
        const message = `A ${joinWords(nameless, 2, "or")} request carries no name, so this rule never allows one on ${joinWords(whole, 3)}. ${advice}`;
        yield { object, source, severity: matters ? "warning" : "note", message };
      }
      const listing = among("list", "watch").filter(refused);
      if (listing.length === 0) continue;
      const message = `With resourceNames, ${joinWords(listing)} on ${joinWords(whole, 3)} is allowed only with --field-selector metadata.name=NAME.`;
      yield { object, source, severity: "note", message };
    }
  },
};
