/** The results that a team has accepted, so that only new and worse ones fail. Every released version stays readable. */
import { dig } from "@rolegraph/manifests";
import { compareText, groupBy, keyOf, SEVERITIES, type Severity, unique, UserError } from "@rolegraph/rbac";
import * as z from "zod/mini";
import { fingerprintOfPath, isConditional, type Path, TARGETS } from "./escalations/paths.ts";
import type { SubjectRisk } from "./risks/binding-rule.ts";
import { ADMIN } from "./risks/risk-rule.ts";
import { fingerprintOf } from "./risks/risks.ts";

const FORMAT = "rolegraph-baseline";
const VERSION = 2;

/** How bad a risk or path is. */
interface Extent {
  readonly severity?: Severity;
  /** The risk is limited to named objects. */
  readonly named?: boolean;
  readonly steps?: number;
  /** A step of the path has a condition that RBAC does not show. */
  readonly conditional?: boolean;
}

/** One accepted risk or path, as it was then. An entry of version 1 has only its `id`. */
export interface BaselineEntry extends Extent {
  /** The fingerprint. */
  readonly id: string;
}

/** One file serves both commands. */
export type Baseline = Readonly<Record<"risks" | "escalations", readonly BaselineEntry[]>>;

export const EMPTY_BASELINE: Baseline = { risks: [], escalations: [] };

export function baselineEntrySchema(): z.ZodMiniType<BaselineEntry> {
  const flag = z.optional(z.boolean());
  return z.object({
    id: z.string(),
    severity: z.optional(z.enum(SEVERITIES)),
    named: flag,
    steps: z.optional(z.number()),
    conditional: flag,
  });
}

export function parseBaseline(text: string, name = "The baseline"): Baseline {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // Told below, like any other file that is no baseline.
  }
  if (dig(value, "format") !== FORMAT)
    throw new UserError(`${name} is not a Rolegraph baseline.`, "Make one with --write-baseline and a new file name.");
  const version = dig(value, "version");
  if (version !== 1 && version !== VERSION)
    throw new UserError(`A newer Rolegraph wrote ${name}.`, "Upgrade Rolegraph.");
  const schema = baselineEntrySchema();
  const section = (key: keyof Baseline): BaselineEntry[] =>
    [dig(value, key) ?? []].flat().flatMap((entry: unknown, index) => {
      if (typeof entry === "string") return { id: entry };
      const { data } = schema.safeParse(entry);
      if (data ?? version === 1) return data ?? [];
      throw new UserError(`${name} is damaged at entry ${index + 1} of ${key}.`, "Correct or remove that entry.");
    });
  return { risks: section("risks"), escalations: section("escalations") };
}

/** With an entry a line, in order, so that a change to the file is easy to review. */
export function formatBaseline({ risks, escalations }: Baseline): string {
  const section = (entries: readonly BaselineEntry[]): string => {
    const lines = entries.toSorted((a, b) => compareText(a.id, b.id)).map((entry) => `\n    ${JSON.stringify(entry)}`);
    return lines.length === 0 ? "[]" : `[${unique(lines).join(",")}\n  ]`;
  };
  return `{\n  "format": "${FORMAT}",\n  "version": ${VERSION},\n  "risks": ${section(risks)},\n  "escalations": ${section(escalations)}\n}\n`;
}

export function extentOfRisk({ severity, capability }: SubjectRisk): Extent {
  return { severity, named: capability?.isNamed || undefined };
}

export function extentOfPath(path: Path): Extent {
  return { steps: path.length, conditional: isConditional(path) || undefined };
}

export function entryOfRisk(risk: SubjectRisk): BaselineEntry {
  return { id: fingerprintOf(risk), ...extentOfRisk(risk) };
}

export function entryOfPath(path: Path): BaselineEntry {
  return { id: fingerprintOfPath(path), ...extentOfPath(path) };
}

/** More severe, no longer limited to names, shorter, or rid of its condition. */
export function isWorse(now: Extent, then: Extent): boolean {
  const rank = ({ severity = "error" }: Extent): number => SEVERITIES.indexOf(severity);
  return (
    rank(now) < rank(then) ||
    (now.steps ?? 0) < (then.steps ?? 0) ||
    (then.named === true && !now.named) ||
    (then.conditional === true && !now.conditional)
  );
}

export type Standing = "accepted" | "worse" | "new";

function standingAmong(entries: readonly BaselineEntry[] | undefined, now: () => Extent): Standing {
  return !entries ? "new" : entries.some((then) => !isWorse(now(), then)) ? "accepted" : "worse";
}

export function riskStandings({ risks }: Baseline): (risk: SubjectRisk) => Standing {
  const byId = groupBy(risks, ({ id }) => id);
  // A risk that was accepted cluster-wide and is now confined to a namespace has become better.
  const entriesFor = (risk: SubjectRisk): BaselineEntry[] | undefined =>
    byId.get(fingerprintOf(risk)) ?? byId.get(fingerprintOf({ ...risk, namespace: undefined }));
  return (risk) => standingAmong(entriesFor(risk), () => extentOfRisk(risk));
}

export function pathStandings({ risks, escalations }: Baseline): (path: Path) => Standing {
  const byId = groupBy(escalations, ({ id }) => id);
  const riskIds = new Set(risks.map(({ id }) => id));
  // Version 1 has no lengths. But an administrator had a cluster-admin risk, and no path to any other target.
  const wasNoAdmin = ({ subject }: Path): boolean =>
    !riskIds.has(`${ADMIN} ${keyOf(subject)} cluster-wide`) &&
    (riskIds.size > 0 ||
      Object.keys(TARGETS).some((target) => target !== ADMIN && byId.has(fingerprintOfPath({ target, subject }))));
  return (path) => {
    const entries = byId.get(fingerprintOfPath(path));
    const isPromoted =
      path.length === 0 && !path.fromDefaults && entries?.every(({ steps }) => steps === undefined) && wasNoAdmin(path);
    return isPromoted ? "worse" : standingAmong(entries, () => extentOfPath(path));
  };
}
