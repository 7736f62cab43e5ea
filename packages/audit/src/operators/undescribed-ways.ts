/** Who may have dangerous access through an operator that nobody described. */
import {
  formatRef,
  type Gap,
  joinWords,
  keyOf,
  memoize,
  type Policy,
  splitResource,
  type Subject,
  unique,
  whoCanAnywhere,
} from "@rolegraph/rbac";
import { isDefaultBinding } from "../default-policy.ts";
import { capabilitiesOf } from "../risks/capability-index.ts";
import { WRITE } from "../risks/permission.ts";
import { targetOf } from "./installations.ts";
import { undescribedOperatorsIn } from "./undescribed.ts";

interface DangerousOperator {
  readonly gap: Gap;
  readonly account: Subject;
  /** The rules of the severe risks that its account has. */
  readonly risks: readonly string[];
  /** Those who write its resources and lack one of those risks. */
  readonly writers: readonly Subject[];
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
    const requests = description.steps
      .flatMap(({ write }) => write)
      .flatMap((each) => WRITE.split(" ").map((verb) => ({ verb, ...targetOf(each) })));
    const all = requests
      .flatMap((request) => whoCanAnywhere(policy, request).allowed)
      .filter(({ matches }) => matches.some(({ subjectBinding }) => !isDefaultBinding(policy, subjectBinding)));
    const writers = [...new Map(all.map(({ subject }) => [keyOf(subject), subject])).values()].filter((writer) => {
      const own = severeRisksOf(policy, writer);
      return !own.includes("cluster-admin") && risks.some((each) => !own.includes(each));
    });
    return writers.length > 0 ? { gap, account, risks, writers } : [];
  }),
);

/** For a list of risks or paths, which lacks those that lead through such an operator. */
export function notesOnUndescribed(policy: Policy): string[] {
  const accounts = unique(dangerousOperatorsIn(policy).map(({ account }) => account.name));
  return accounts.length > 0
    ? [
        `Nobody has described ${joinWords(accounts, 3)}. Whoever writes ${accounts.length > 1 ? "their" : "its"} custom resources may get dangerous access that is not listed here. Describe or ignore each operator in rolegraph.yaml.`,
      ]
    : [];
}

/** The gaps of the operators that a change gives a new writer, or a new severe risk. */
export function newWaysThroughUndescribed(before: Policy, after: Policy): Gap[] {
  const now = dangerousOperatorsIn(after);
  const then = now.length > 0 ? dangerousOperatorsIn(before) : [];
  return now.flatMap(({ gap, account, risks, writers }): Gap | [] => {
    const earlier = then.find((each) => each.gap.group === gap.group && keyOf(each.account) === keyOf(account));
    const known = new Set(
      earlier && risks.every((each) => earlier.risks.includes(each)) ? earlier.writers.map(keyOf) : [],
    );
    const added = writers.filter((each) => !known.has(keyOf(each)));
    const reason = `${gap.reason}, as ${joinWords(added.map(formatRef), 2)} now may`;
    return added.length > 0 ? { ...gap, reason, resource: "input", change: "new" } : [];
  });
}
