import { type ExtraPermissions, getOrCreate, grantsOf, groupBy, keyOf, type Policy, type Route } from "@rolegraph/rbac";
import { pageOf } from "../page.ts";
import { paging } from "../params/common.ts";
import { question, requireComparison } from "../question.ts";
import { diff, DIFF_DEPENDS_ON, diffOf, diffParams } from "./diff.ts";

const MEMBERS_SHOWN = 50;
const ROUTES_SHOWN = 6;

function routesOf(policy: Policy, { matches }: ExtraPermissions): Route[] {
  const firstOfEach = matches.map(({ subjectBinding, rules }) => ({
    subjectBinding,
    rules: [...new Map(rules.map((each) => [each.origins[0]?.role, each])).values()].slice(0, ROUTES_SHOWN),
  }));
  const grants = new Map(
    grantsOf(policy, firstOfEach).map((grant) => [keyOf(grant.binding) + keyOf(grant.origin), grant]),
  );
  return [...grants.values()].slice(0, ROUTES_SHOWN).map(({ binding, role, chains }) => ({ binding, role, chains }));
}

export const diffGroups = question({
  summary:
    "As `diff`, with subjects who gain and lose the same grouped, and the first few chains by which they do. `members` caps each group.",
  params: diffParams,
  refinements: { members: paging.limit, ...paging },
  meanings: { members: "The most subjects to give for each group." },
  cost: "slow",
  dependsOn: DIFF_DEPENDS_ON,
  answer(t) {
    const members = t.list(t.object({ ...t.scoped, gainedBy: t.list(t.route), lostBy: t.list(t.route) }));
    const group = t.object({ gained: t.rules, lost: t.rules, memberCount: t.number, members });
    return t.object({ ...diff.answer(t).shape, ...t.page(group) });
  },
  handler(_, { members: shown = MEMBERS_SHOWN, ...page }, comparison) {
    const { before, after } = requireComparison(comparison);
    const { subjects, ...overview } = diffOf(requireComparison(comparison), page.namespace);
    const ids = new Map<object | string, number>();
    const idOf = ({ rules }: ExtraPermissions): number =>
      getOrCreate(ids, rules, () => getOrCreate(ids, JSON.stringify(rules), () => ids.size));
    const groups = groupBy(subjects, ({ gained, lost }) => `${idOf(gained)}/${idOf(lost)}`);
    const ordered = [...groups.values()].sort((a, b) => b.length - a.length);
    const items = pageOf(ordered, page, (members) => ({
      gained: members[0]?.gained.rules ?? [],
      lost: members[0]?.lost.rules ?? [],
      memberCount: members.length,
      members: members.slice(0, shown).map(({ subject, namespace, gained, lost }) => ({
        subject,
        namespace,
        gainedBy: routesOf(after.policy, gained),
        lostBy: routesOf(before.policy, lost),
      })),
    }));
    return { ...overview, ...items };
  },
});
