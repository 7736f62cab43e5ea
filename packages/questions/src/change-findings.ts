/** What a change does that a gate can fail on, in the whole source and in each folder that may be deployed by itself. */
import {
  type Baseline,
  entryOfPath,
  entryOfRisk,
  fingerprintOf,
  fingerprintOfPath,
  isOfUnseenHolders,
  TARGETS,
  type UnknownBinding,
  unknownBindingsOf,
  type Usage,
} from "@rolegraph/audit";
import { gapsOverClouds } from "@rolegraph/clouds";
import type { ManifestFile } from "@rolegraph/manifests";
import { type Gap, keyOf, memoize, openGaps, roleRefOf } from "@rolegraph/rbac";
import type { Comparison, FolderComparison } from "@rolegraph/sources";
import { checkChangesOf } from "./answers/diff-checks.ts";
import { riskChangesOf } from "./answers/diff-risks.ts";
import { diffOf } from "./answers/diff.ts";
import { replayQuestion } from "./answers/replay.ts";
import type { Inputs } from "./inputs.ts";
import { remembering } from "./page.ts";
import { runQuestion } from "./run-question.ts";

/** `check` is a check of the policy that the change breaks, and `loosened` a rule that it makes less strict. */
export const GATE_CAUSES = ["gain", "loss", "risk", "break", "check", "loosened"] as const;
export type GateCause = (typeof GATE_CAUSES)[number];

export interface ChangeQuery {
  readonly namespace?: string;
  readonly baseline?: string;
  readonly policy?: readonly ManifestFile[];
}

export interface Findings {
  /** Absent for the whole source. */
  readonly folder?: FolderComparison;
  /** For each cause, a key for each subject, risk, request or check that it is about. A risk's starts with its severity. */
  readonly keys: ReadonlyMap<GateCause, ReadonlySet<string>>;
}

function keysOf(
  comparison: Comparison,
  { namespace, baseline, policy }: ChangeQuery,
  inputs: Inputs,
  hasFoundRisks = false,
): Findings["keys"] {
  const { subjects } = diffOf(comparison, namespace);
  const who = (side: "gained" | "lost"): string[] =>
    subjects.flatMap((each) => (each[side].rules.length > 0 ? `${keyOf(each.subject)}\n${each.namespace ?? ""}` : []));
  const { risks: opened, paths } = riskChangesOf(comparison, { namespace, baseline }).opened;
  // A folder alone may lack the holders of a role, whom the whole source has shown already.
  const risks = opened.filter((risk) => !(hasFoundRisks && isOfUnseenHolders(risk)));
  const checks = policy ? checkChangesOf(comparison, policy).lists : [];
  const breaks = inputs.auditLog ? runQuestion(replayQuestion, comparison, { namespace }, inputs).breaks : [];
  return new Map<GateCause, Set<string>>([
    ["gain", new Set(who("gained"))],
    ["loss", new Set(who("lost"))],
    [
      "risk",
      new Set([
        ...risks.map((risk) => `${risk.severity} ${fingerprintOf(risk)}`),
        ...paths.map((path) => `${TARGETS[path.target]?.severity ?? "error"} ${fingerprintOfPath(path)}`),
      ]),
    ],
    ["break", new Set(breaks.map(({ user, request }) => JSON.stringify([user, request])))],
    [
      "check",
      new Set(
        checks.flatMap(({ summary, violations }) =>
          violations.map(({ subject }) => `${summary.name}\n${keyOf(subject)}`),
        ),
      ),
    ],
  ]);
}

const NO_LOG = {};

function findAll(comparison: Comparison, query: ChangeQuery, inputs: Inputs): Findings[] {
  const findings: Findings[] = [{ keys: keysOf(comparison, query, inputs) }];
  for (const folder of comparison.folders?.() ?? []) {
    const isNew = (cause: GateCause, key: string): boolean => !findings.some(({ keys }) => keys.get(cause)?.has(key));
    const keys = new Map(
      [
        ...keysOf(
          folder.comparison,
          query,
          inputs,
          findings.some((each) => each.keys.get("risk")?.size),
        ),
      ].map(([cause, all]) => [cause, new Set([...all].filter((key) => isNew(cause, key)))]),
    );
    if ([...keys.values()].some(({ size }) => size > 0)) findings.push({ folder, keys });
  }
  return findings;
}

const withLog = memoize((log: object) =>
  remembering((comparison: Comparison, query: ChangeQuery) =>
    findAll(comparison, query, log === NO_LOG ? {} : { auditLog: log as Usage }),
  ),
);

/** First those of the whole source. A folder follows with what the others hide. */
export function findingsOf(comparison: Comparison, query: ChangeQuery, { auditLog }: Inputs): readonly Findings[] {
  return withLog(auditLog ?? NO_LOG)(comparison, query);
}

/** What a baseline needs in order to accept all that the change opens, in the whole source and in its folders. */
export function openedEntriesOf(comparison: Comparison, namespace: string | undefined): Baseline {
  const opened = [comparison, ...Array.from(comparison.folders?.() ?? [], (folder) => folder.comparison)].map(
    (each) => riskChangesOf(each, { namespace }).opened,
  );
  return {
    risks: opened.flatMap(({ risks }) => risks.map(entryOfRisk)),
    escalations: opened.flatMap(({ paths }) => paths.map(entryOfPath)),
  };
}

/** The gaps of the bindings that give a subject a role whose rules are unknown, and did not before. */
export function newUnknownBindingsOf({ before, after }: Comparison): Gap[] {
  const grantsOf = ({ binding }: UnknownBinding): string[] =>
    binding.subjects.map((subject) => [keyOf(roleRefOf(binding)), binding.namespace, keyOf(subject)].join("\n"));
  const known = new Set(unknownBindingsOf(before.policy).flatMap(grantsOf));
  const added = unknownBindingsOf(after.policy).filter((each) => grantsOf(each).some((grant) => !known.has(grant)));
  return openGaps(
    added.map(({ gap }): Gap => ({ ...gap, change: "new" })),
    after.policy.snapshot,
  );
}

/** What the clouds' exports lack after the change, and did not before. */
export function newGapsOverClouds({ before, after }: Comparison): Gap[] {
  const known = new Set(gapsOverClouds(before.policy).map(({ reason }) => reason));
  return gapsOverClouds(after.policy).flatMap((gap): Gap | [] =>
    known.has(gap.reason) ? [] : { ...gap, resource: "input", change: "new" },
  );
}
