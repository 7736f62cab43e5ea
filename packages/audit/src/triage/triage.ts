/** Risks and paths by subject and by add-on, the worst first, each in one sentence. */
import {
  capitalized,
  compareRefs,
  count,
  formatRef,
  groupBy,
  keyOf,
  Policy,
  SEVERITIES,
  type Severity,
  shortHash,
  type Subject,
  uncapitalized,
  unique,
} from "@rolegraph/rbac";
import { nounOf } from "../access-graph/nodes.ts";
import { isBroad } from "../default-policy.ts";
import { type Path, summaryOfPath, TARGETS } from "../escalations/paths.ts";
import { type SubjectRisk, titleOfRisk } from "../risks/binding-rule.ts";
import { ADMIN } from "../risks/risk-rule.ts";
import { RISK_RULES } from "../risks/subject-risks.ts";
import { addOnOf } from "./add-ons.ts";

const MAX_UNFOLDED = 3;
const RISKS_TOLD = 2;

export const TRIAGE_TYPES = ["add-on", "subject", "alike"] as const;

export interface TriageGroup {
  readonly key: string;
  /** An add-on's subjects, one subject of no add-on, or many with the same risks. */
  readonly type: (typeof TRIAGE_TYPES)[number];
  readonly title: string;
  /** The worst first. */
  readonly subjects: readonly SubjectTriage[];
}

export function weightOfRisk({ rule, severity }: SubjectRisk): number {
  return rule.coversAll ? 1e7 : ([1e4, 1, 0.01][SEVERITIES.indexOf(severity)] ?? 0);
}

const plainness = ({ rule }: SubjectRisk): number => Number(rule.isPlain === true);

/** Of equally severe risks, those that everyone understands are told first. */
function compareRisks(a: SubjectRisk, b: SubjectRisk): number {
  return (
    weightOfRisk(b) - weightOfRisk(a) ||
    Number(a.namespace !== undefined) - Number(b.namespace !== undefined) ||
    plainness(b) - plainness(a)
  );
}

const NUMBERS = new Map<unknown, number>(
  [...RISK_RULES.entries(), ...Object.keys(TARGETS).entries()].map(([number, each]) => [each, number]),
);

/** The worst severity's place, the whole weight, and as bits the rules that apply in some namespace and cluster-wide. */
function sumOf(risks: readonly SubjectRisk[]): Record<"level" | "sum" | "local" | "wide", number> {
  const found = { level: 2, sum: 0, local: 0, wide: 0 };
  risks.forEach((risk) => {
    found.level = Math.min(found.level, SEVERITIES.indexOf(risk.severity));
    found.sum += weightOfRisk(risk);
    if (risk.namespace === undefined) found.wide |= 1 << (NUMBERS.get(risk.rule) ?? 0);
    else found.local |= 1 << (NUMBERS.get(risk.rule) ?? 0);
  });
  return found;
}

/** Few subjects are shown, so their risks are put in order only then. */
export class SubjectTriage {
  readonly severity: Severity;
  /** Orders subjects: the higher, the worse. */
  readonly weight: number;
  /** Equal for subjects of one kind and severity, with risks of the same rules and paths to the same targets. */
  readonly look: string;
  private sorted?: readonly SubjectRisk[];

  constructor(
    readonly subject: Subject,
    readonly unorderedRisks: readonly SubjectRisk[],
    readonly paths: readonly Path[],
  ) {
    const { level: mildest, sum, local, wide } = sumOf(unorderedRisks);
    let [level, targets, reach] = [mildest, 0, isBroad(subject) ? 3 : 0];
    for (const { target, length } of paths) {
      level = Math.min(level, SEVERITIES.indexOf(TARGETS[target]?.severity ?? "note"));
      targets |= 1 << (NUMBERS.get(target) ?? 0);
      // Whoever can become an administrator unseen is worse than one who is known to be, and worst if that is everybody.
      if (target === ADMIN) reach += length > 0 ? 2 : 1;
    }
    this.severity = SEVERITIES[level] ?? "note";
    this.weight = (2 - level) * 1e11 + reach * 1e9 + Math.min(1e8, sum);
    this.look = `${subject.kind} ${level} ${local} ${wide} ${targets}`;
  }

  get risks(): readonly SubjectRisk[] {
    return (this.sorted ??= this.unorderedRisks.toSorted(compareRisks));
  }
}

function scopeOfRisks(same: readonly SubjectRisk[]): string {
  const namespaces = unique(same.map(({ namespace }) => namespace));
  if (same[0]?.rule.hasFixedPlace) return "";
  if (!same[0]?.capability && namespaces.includes(undefined)) return "";
  return namespaces.includes(undefined)
    ? " cluster-wide"
    : ` in ${namespaces.length > 2 ? count(namespaces.length, "namespace") : namespaces.join(" and ")}`;
}

/** To follow the subject's name: "Can become cluster-admin in 1 step, can read Secrets in shop, and has 3 more risks." */
export function sentenceOfTriage({ risks, paths }: Pick<SubjectTriage, "risks" | "paths">): string {
  const byTitle = [...groupBy(risks, titleOfRisk)];
  const path =
    paths.find(({ target, length }) => target === ADMIN && length > 0) ?? (risks.length === 0 ? paths[0] : undefined);
  const told = byTitle.slice(0, path ? RISKS_TOLD - 1 : RISKS_TOLD).map(([title, same]) => ({
    title: uncapitalized(title).replace(/^(?=open|bound)/, "is "),
    where: scopeOfRisks(same),
  }));
  const clauses = [...groupBy(told, ({ where }) => where)].map(
    ([where, same]) =>
      same
        .map(({ title }) => title)
        .join(" and ")
        .replace(/^(can .* and )can /, "$1") + where,
  );
  const more = byTitle.length - told.length;
  const parts = [
    ...(path ? [summaryOfPath(path)] : []),
    ...clauses,
    ...(more > 0 ? [`has ${count(more, "more kind of risk", "more kinds of risk")}`] : []),
  ];
  return `${capitalized(parts.length > 2 ? `${parts.slice(0, -1).join(", ")}, and ${parts.at(-1) ?? ""}` : parts.join(", and "))}.`;
}

/** Links name a group by the hash of this. */
function lookOf({ subject, risks, paths, severity }: SubjectTriage): string {
  return [
    subject.kind,
    severity,
    ...unique(risks.map(({ rule, namespace }) => rule.name + String(namespace === undefined))),
    ...paths.map(({ target }) => target),
  ].join();
}

export function triageSubjects(risks: readonly SubjectRisk[], paths: readonly Path[]): SubjectTriage[] {
  const [ofRisks, ofPaths] = [groupBy(risks, ({ subject }) => subject), groupBy(paths, ({ subject }) => subject)];
  return unique([...ofRisks.keys(), ...ofPaths.keys()])
    .map((subject) => new SubjectTriage(subject, ofRisks.get(subject) ?? [], ofPaths.get(subject) ?? []))
    .sort((a, b) => b.weight - a.weight || compareRefs(a.subject, b.subject));
}

/** Keeps the order: a group stands where its worst subject does. */
export function groupTriage(policy: Policy, subjects: readonly SubjectTriage[], byAddOn: boolean): TriageGroup[] {
  const alone = (each: SubjectTriage): TriageGroup => ({
    key: keyOf(each.subject),
    type: "subject",
    title: formatRef(each.subject),
    subjects: [each],
  });
  if (!byAddOn) return subjects.map(alone);
  const keyOfGroup = (each: SubjectTriage): string => {
    const addOn = addOnOf(policy, each.subject);
    return addOn === undefined ? each.look : `add-on/${addOn}`;
  };
  const groups = [...groupBy(subjects, keyOfGroup)].flatMap(([key, same]): TriageGroup[] => {
    if (key.startsWith("add-on/")) return [{ key, type: "add-on", title: key.slice("add-on/".length), subjects: same }];
    if (same.length <= MAX_UNFOLDED) return same.map(alone);
    return [
      {
        key: `alike/${shortHash(`alike/${lookOf(same[0] as SubjectTriage)}`)}`,
        type: "alike",
        title: count(same.length, nounOf(same[0]?.subject.kind ?? "User")),
        subjects: same,
      },
    ];
  });
  return groups.sort((a, b) => (b.subjects[0]?.weight ?? 0) - (a.subjects[0]?.weight ?? 0));
}
