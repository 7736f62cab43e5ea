import { accessInWords, isRiskNeutral, rulesInWords } from "@rolegraph/audit";
import { causesOf, groupBy, memoize, type PolicyRule, refOf } from "@rolegraph/rbac";
import { pageOf } from "../page.ts";
import { paging } from "../params/common.ts";
import { question, requireComparison } from "../question.ts";
import { diff, DIFF_DEPENDS_ON, diffOf, diffParams } from "./diff.ts";

const MEMBERS_SHOWN = 10;

export const diffCauses = question({
  summary:
    "As `diff`, grouped by the role or binding whose change is the cause. Gains come first, the dangerous ones before the others.",
  params: diffParams,
  refinements: paging,
  cost: "slow",
  dependsOn: DIFF_DEPENDS_ON,
  answer(t) {
    const cause = t.object({
      object: t.object({ ...t.ref.shape, source: t.source }),
      side: t.oneOf(["gained", "lost"]),
      /** All that any of the members gains or loses through the object. */
      rules: t.rules,
      /** The first few, each once, with the scopes in which it gains or loses. Without `namespaces`, cluster-wide. */
      members: t.list(t.object({ subject: t.subject, namespaces: t.maybeTexts })),
      memberCount: t.number,
      /** For a binding: its role, and whether that is one of Kubernetes' own. */
      role: t.optional(t.object({ name: t.text, builtIn: t.boolean })),
      /** What is dangerous about `rules`, each in words that follow "can". */
      powers: t.texts,
    });
    return t.object({ ...diff.answer(t).shape, ...t.page(cause) });
  },
  handler(_, page, comparison) {
    const { before, after } = requireComparison(comparison);
    const { subjects, ...overview } = diffOf(requireComparison(comparison), page.namespace);
    const isDangerous = memoize(
      (rules: readonly PolicyRule[]) => !rules.every((rule) => isRiskNeutral(after.policy, rule)),
    );
    const ranked = causesOf(before.policy, after.policy, subjects).map((cause) => {
      const { side, members } = cause;
      const marks = [
        side === "gained",
        members.some((each) => isDangerous(each[side].rules)),
        members.some(({ namespace }) => namespace === undefined),
      ];
      return { cause, rank: marks.reduce((sum, mark) => sum * 2 + Number(mark), 0) };
    });
    ranked.sort((a, b) => b.rank - a.rank || b.cause.members.length - a.cause.members.length);
    const items = pageOf(ranked, page, ({ cause }) => {
      const bySubject = [...groupBy(cause.members, ({ subject }) => subject)].sort(
        ([, a], [, b]) => Number(a[0]?.namespace !== undefined) - Number(b[0]?.namespace !== undefined),
      );
      const members = bySubject.slice(0, MEMBERS_SHOWN).map(([subject, scopes]) => ({
        subject,
        namespaces: scopes.some(({ namespace }) => namespace === undefined)
          ? undefined
          : scopes.flatMap(({ namespace }) => namespace ?? []),
      }));
      const { policy } = cause.side === "gained" ? after : before;
      const binding = cause.object.kind.endsWith("Binding") ? policy.binding(cause.object) : undefined;
      const [role, rules] = [binding && policy.roleOf(binding), cause.rules()];
      return {
        role: role && { name: role.name, builtIn: role.builtIn === true && !role.source },
        powers: (binding && role
          ? accessInWords(policy, [{ binding, role }], binding.namespace !== undefined)
          : rulesInWords(rules)
        ).powers,
        object: { ...refOf(cause.object), source: cause.object.source },
        side: cause.side,
        rules,
        members,
        memberCount: bySubject.length,
      };
    });
    return { ...overview, ...items };
  },
});
