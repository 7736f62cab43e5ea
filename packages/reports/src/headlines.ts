/** A change as a reviewer would tell it: who gets which role where, and what that lets them do. */
import { type Escalation, type Risk } from "@rolegraph/audit";
import { type AnswerOf, type ItemOf } from "@rolegraph/questions";
import { compareSeverities, count, isImplicitGroup, joinWords, keyOf, qualifiedName } from "@rolegraph/rbac";
import { markdownCode } from "./tables.ts";

type Cause = ItemOf<"diff-causes">;

const MEMBERS_NAMED = 3;
/** These risks lie in who holds a role, which its name does not tell. */
const OF_THE_HOLDER = new Set(["anonymous-access", "everyone-access", "claimable-name", "default-account"]);

/** A standard role in one namespace, for people or for that namespace's own accounts. One line says all of it. */
export function isRoutine({ role, object, members, memberCount }: Cause): boolean {
  return (
    role?.builtIn === true &&
    object.namespace !== undefined &&
    memberCount === members.length &&
    members.every(({ subject }) =>
      subject.kind === "Group"
        ? !isImplicitGroup(subject.name)
        : (subject.namespace ?? object.namespace) === object.namespace,
    )
  );
}

/** Whether the lines of the routine ones among `causes` have told the risk already. */
function isToldBy(causes: readonly Cause[], { rule, subjects, subjectCount, grants }: Risk): boolean {
  const routine = causes.filter(isRoutine);
  return (
    !OF_THE_HOLDER.has(rule) &&
    subjectCount <= subjects.length &&
    grants.some(({ binding }) => routine.some(({ object }) => keyOf(object) === keyOf(binding))) &&
    subjects.every(({ subject, namespace }) =>
      routine.some(
        ({ object, members }) =>
          object.namespace === namespace && members.some((each) => keyOf(each.subject) === keyOf(subject)),
      ),
    )
  );
}

type Results = AnswerOf<"diff-risks">["opened"];

/** Without the risks that a routine line has told. Of the paths that such a binding opens, only the worst is kept. */
export function withoutTold({ risks, paths }: Results, all: readonly ItemOf<"diff-causes">[], side: string): Results {
  const causes = all.filter((each) => each.side === side);
  const routine = new Set(causes.filter(isRoutine).map(({ object }) => keyOf(object)));
  const seen = new Set<string>();
  const isWorthTelling = ({ subject, steps }: Escalation): boolean =>
    !steps[0]?.grants.some(({ binding }) => routine.has(keyOf(binding))) ||
    (side === "gained" && seen.size < seen.add(keyOf(subject)).size);
  const keeping = <Page extends { items: readonly Item[]; total: number }, Item>(page: Page, items: Item[]): Page => ({
    ...page,
    items,
    total: page.total - page.items.length + items.length,
  });
  return {
    risks: keeping(
      risks,
      risks.items.filter((risk) => !isToldBy(causes, risk)),
    ),
    paths: keeping(
      paths,
      paths.items.toSorted((a, b) => compareSeverities(a.severity, b.severity)).filter(isWorthTelling),
    ),
  };
}

function whoOf({ members, memberCount }: Cause, code: (text: string) => string): string {
  const named = members.slice(0, MEMBERS_NAMED).map(({ subject }) => `${subject.kind} ${code(qualifiedName(subject))}`);
  return joinWords(memberCount > named.length ? [...named, count(memberCount - named.length, "other")] : named);
}

export interface Headline {
  readonly text: string;
  /** The gain, and the loss of those whom it replaces. */
  readonly causes: readonly Cause[];
}

/** One for each binding among the causes. */
export function headlinesOf(causes: readonly Cause[], code = markdownCode): Headline[] {
  const replaced = new Set<Cause>();
  return causes.flatMap((cause) => {
    const { role, object, side, powers, memberCount } = cause;
    if (!role || replaced.has(cause)) return [];
    const former = causes.find(
      (each) =>
        side === "gained" &&
        each.side === "lost" &&
        !replaced.has(each) &&
        each.role?.name === role.name &&
        each.object.namespace === object.namespace,
    );
    if (former) replaced.add(former);
    const [who, ending, name] = [whoOf(cause, code), memberCount === 1 ? "s" : "", code(role.name)];
    const place = (word: string): string =>
      object.namespace === undefined ? "cluster-wide" : `${word} ${code(object.namespace)}`;
    if (side === "lost") return { text: `${who} lose${ending} ${name} ${place("in")}.`, causes: [cause] };
    const deed = former
      ? `replace${ending} ${whoOf(former, code)} as ${name} ${place("of")}`
      : `get${ending} ${name} ${place("in")}`;
    const text = `${who} ${deed}${powers.length > 0 ? `: they can ${joinWords(powers)}` : ""}.`;
    return { text, causes: former ? [cause, former] : [cause] };
  });
}
