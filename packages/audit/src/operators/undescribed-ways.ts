/** Who may have dangerous access through an operator that nobody described. */
import {
  formatRef,
  type Gap,
  joinWords,
  keyOf,
  memoize,
  type Policy,
  type Role,
  splitResource,
  type Subject,
  unique,
} from "@rolegraph/rbac";
import { capabilitiesOf } from "../risks/capability-index.ts";
import { WRITE } from "../risks/permission.ts";
import { ADMIN } from "../risks/risk-rule.ts";
import { holdersIn, rolesAllowing } from "./custom-roles.ts";
import { undescribedOperatorsIn } from "./undescribed.ts";

interface DangerousOperator {
  readonly gap: Gap;
  readonly account: Subject;
  /** The rules of the severe risks that its account has. */
  readonly risks: readonly string[];
  /** Those that allow writing its resources. */
  readonly roles: readonly Role[];
}

function severeRisksOf(policy: Policy, subject: Subject): string[] {
  return unique(
    capabilitiesOf(policy)
      .ofSubject(subject)
      .flatMap(({ riskRule, confinedTo }) =>
        riskRule.severity === "error" && confinedTo === undefined ? riskRule.name : [],
      ),
  );
}

const dangerousOperatorsIn = memoize((policy: Policy): DangerousOperator[] =>
  undescribedOperatorsIn(policy).flatMap(({ description, gap }) => {
    const { resource: namespace, subresource: name } = splitResource(description.account ?? "");
    const account: Subject = { kind: "ServiceAccount", namespace, name: name ?? "" };
    const risks = name === undefined ? [] : severeRisksOf(policy, account);
    if (risks.length === 0) return [];
    const roles = description.steps
      .flatMap(({ write }) => write)
      .flatMap((each) =>
        (["name", "wildcard"] as const).flatMap((by) => rolesAllowing(policy, WRITE.split(" "), each, by)),
      );
    return { gap, account, risks, roles: unique(roles) };
  }),
);

/** The first who holds one of its roles and lacks one of its risks. */
function firstToGain(
  policy: Policy,
  { roles, risks }: DangerousOperator,
  holdersOf: (role: Role) => Iterable<Subject>,
): Subject | undefined {
  for (const role of roles)
    for (const writer of holdersOf(role)) {
      const own = severeRisksOf(policy, writer);
      if (!own.includes(ADMIN) && risks.some((each) => !own.includes(each))) return writer;
    }
  return undefined;
}

/** For a list of risks or paths, which lacks those that lead through such an operator. */
export const notesOnUndescribed = memoize((policy: Policy): string[] => {
  const names = unique(
    dangerousOperatorsIn(policy).flatMap((each) =>
      firstToGain(policy, each, (role) => holdersIn(policy)(role).values()) ? each.account.name : [],
    ),
  );
  return names.length > 0
    ? [
        `Nobody has described ${joinWords(names, 3)}. Whoever writes ${names.length > 1 ? "their" : "its"} custom resources may get dangerous access that is not listed here. Describe or ignore each operator in rolegraph.yaml.`,
      ]
    : [];
});

/** The gaps of the operators that a change gives a new writer, or a new severe risk. */
export function newWaysThroughUndescribed(before: Policy, after: Policy): Gap[] {
  const now = dangerousOperatorsIn(after);
  const idOf = ({ gap, account }: DangerousOperator): string => `${gap.group} ${keyOf(account)}`;
  const then = new Map((now.length > 0 ? dangerousOperatorsIn(before) : []).map((each) => [idOf(each), each]));
  const newHoldersOf = memoize((role: Role) => {
    const earlier = before.role(role.name, role.namespace);
    const known = earlier && holdersIn(before)(earlier);
    return [...holdersIn(after)(role)].flatMap(([key, subject]) => (known?.has(key) ? [] : subject));
  });
  return now.flatMap((operator): Gap | [] => {
    const earlier = then.get(idOf(operator));
    const old = earlier && operator.risks.every((each) => earlier.risks.includes(each)) ? earlier.roles : [];
    const oldKeys = new Set(old.map(keyOf));
    const writer = firstToGain(after, operator, (role) =>
      (oldKeys.has(keyOf(role)) ? newHoldersOf(role) : [...holdersIn(after)(role).values()]).filter(
        (subject) => !old.some((each) => holdersIn(before)(each).has(keyOf(subject))),
      ),
    );
    const { gap } = operator;
    return writer
      ? { ...gap, reason: `${gap.reason}, as ${formatRef(writer)} now may`, resource: "input", change: "new" }
      : [];
  });
}
