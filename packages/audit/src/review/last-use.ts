/** When each row of a review was last used, by an audit log. */
import {
  compareText,
  entriesOfUser,
  getOrCreate,
  groupBy,
  keyOf,
  namespaceOf,
  Policy,
  roleAllows,
  type Subject,
  userNameOf,
} from "@rolegraph/rbac";
import type { Actor, Usage, Used } from "../usage/log.ts";
import type { ReviewRow } from "./rows.ts";

/** A request counts for every role that allows it: the API server's choice among them depends on their order. */
export function withLastUse(policy: Policy, rows: readonly ReviewRow[], { actors }: Usage): ReviewRow[] {
  const byUser = groupBy(actors, ({ user }) => user);
  const byGroup = groupBy(
    actors.flatMap((actor) => actor.groups.map((group) => ({ group, actor }))),
    ({ group }) => group,
  );
  const usedBy = new Map<string, ReadonlyMap<string | undefined, Used[]>>();
  const actorsFor = (subject: Subject): readonly Actor[] => {
    if (subject.kind === "Group") return byGroup.get(subject.name)?.map(({ actor }) => actor) ?? [];
    const name = userNameOf(subject);
    // A name with a template stands for every user whom it fits.
    return (
      byUser.get(name) ??
      (name.includes("{{") ? actors.filter(({ user }) => entriesOfUser(policy, user)[0]?.name === name) : [])
    );
  };
  return rows.map((row) => {
    const { subject, namespace } = row;
    const role = row.role.kind.endsWith("Role") ? policy.role(row.role.name, row.role.namespace) : undefined;
    if (!role) return row;
    const scopes = getOrCreate(usedBy, keyOf(subject), () =>
      groupBy(
        actorsFor(subject).flatMap(({ used }) => used),
        ({ request }) => namespaceOf(request),
      ),
    );
    const allows = ({ request, names }: Used): boolean =>
      (names?.length ? names.map((name) => ({ ...request, name })) : [request]).some((each) =>
        roleAllows(policy, role, each),
      );
    const used = (namespace === undefined ? [...scopes.values()].flat() : (scopes.get(namespace) ?? [])).filter(allows);
    return {
      ...row,
      lastUse:
        used.length === 0
          ? "never"
          : used
              .map(({ last = "" }) => last)
              .sort(compareText)
              .at(-1) || "at an unknown time",
    };
  });
}
