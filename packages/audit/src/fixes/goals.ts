/** What a plan is to close: the ways to targets, or the violations of checks. */
import type { ManifestFile } from "@rolegraph/manifests";
import {
  type Binding,
  formatSource,
  groupBy,
  type Match,
  type Policy,
  type Severity,
  type Subject,
  UserError,
} from "@rolegraph/rbac";
import { runChecks } from "../checks/run.ts";
import type { CheckEvaluation } from "../checks/violations.ts";
import { allPaths, edgesOf, type Path, TARGETS, withoutDefaultPaths } from "../escalations/paths.ts";
import type { Edge, Vertex } from "../escalations/vertex.ts";
import { ADMIN, toTarget } from "../risks/risk-rule.ts";
import type { Unwanted } from "./edit.ts";

export interface OpenWay {
  readonly subject: Subject;
  /** Absent where rules allow the subject's requests outright, and it takes no step. */
  readonly start?: Vertex;
  readonly matches: readonly Match[];
  firstStep(): Edge | undefined;
}

export interface Goal {
  /** A target, or a check. */
  readonly name: string;
  /** As in "ann can …". */
  readonly outcome: string;
  readonly severity: Severity;
  readonly ways: readonly OpenWay[];
  readonly ends: readonly Vertex[];
  readonly unwantedIn?: (binding: Binding) => Unwanted;
}

export interface Goals {
  /** The worst first. */
  in(policy: Policy): readonly Goal[];
  /** How many subjects lack access that they must have. No edit may add to that. */
  refusedIn?(policy: Policy): number;
}

/** What a note warns of comes with ordinary roles such as `edit`, and is planned for only on request. */
const WORST = Object.entries(TARGETS).flatMap(([name, { severity }]) => (severity === "note" ? [] : name));

export function goalsOfTargets(target: string | undefined, isAccepted: (path: Path) => boolean = () => false): Goals {
  return {
    in(policy) {
      const paths = groupBy(withoutDefaultPaths(allPaths(policy)), (each) => each.target);
      // Whoever is or can become an administrator reaches every target.
      return (target === undefined ? WORST : [...new Set([ADMIN, target])]).map((name) => {
        const own = (paths.get(name) ?? []).filter((each) => !isAccepted(each));
        const graph = own[0]?.graph;
        return {
          name,
          ...(TARGETS[name] ?? { outcome: name, severity: "error" }),
          ways: own.map((path) => ({
            subject: path.subject,
            start: path.start,
            matches: [],
            firstStep: () => edgesOf(path).find(({ capability }) => capability),
          })),
          ends: [name, ADMIN].flatMap((each) => graph?.find(toTarget(each)) ?? []),
        };
      });
    },
  };
}

function goalOfCheck({ check, set, violations, ways }: CheckEvaluation): Goal {
  return {
    name: check.name,
    outcome: `violate the check ${check.name}`,
    severity: "error",
    ways: violations.map(({ subject, matches, firstSteps = [] }) => ({
      subject,
      matches,
      start: firstSteps[0]?.from,
      firstStep: () => firstSteps[0],
    })),
    ends: ways ? [ways.goal] : [],
    unwantedIn: ({ namespace }) => ({ id: `check ${check.name}`, isMetBy: (rule) => set.isMetBy(rule, namespace) }),
  };
}

export function goalsOfChecks(files: readonly ManifestFile[]): Goals {
  const evaluationsIn = (policy: Policy): CheckEvaluation[] =>
    runChecks(policy, files).checks.flatMap(({ evaluation }) => evaluation ?? []);
  const isMust = ({ check }: CheckEvaluation): boolean => check.kind === "must";
  return {
    in: (policy) =>
      evaluationsIn(policy)
        .filter((each) => !isMust(each))
        .map(goalOfCheck),
    refusedIn: (policy) =>
      evaluationsIn(policy).reduce((sum, each) => sum + (isMust(each) ? each.violations.length : 0), 0),
  };
}

/** A check with an error matches nothing, so a plan for it would claim that nothing is to be done. */
export function refuseInvalidChecks(policy: Policy, files: readonly ManifestFile[]): void {
  const error = runChecks(policy, files).problems.find(({ severity }) => severity === "error");
  if (error)
    throw new UserError(
      `${error.source ? `${formatSource(error.source)}: ` : ""}${error.message}`,
      "Mend the policy file first.",
    );
}
