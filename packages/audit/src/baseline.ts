/** The results that a team has accepted, so that only new and worse ones fail. Every released version stays readable. */
import { dig } from "@rolegraph/manifests";
import { compareText, groupBy, keyOf, SEVERITIES, type Severity, unique, UserError } from "@rolegraph/rbac";
import * as z from "zod/mini";
import { parseDay } from "./days.ts";
import { isBroad } from "./default-policy.ts";
import { fingerprintOfPath, isConditional, type Path, TARGETS } from "./escalations/paths.ts";
import { fingerprintOf, type SubjectRisk } from "./risks/binding-rule.ts";
import { ADMIN } from "./risks/risk-rule.ts";

const FORMAT = "rolegraph-baseline";
const VERSION = 4;

/** How bad a risk or path is. */
interface Impact {
  readonly severity?: Severity;
  /** The risk is limited to named objects. */
  readonly named?: boolean;
  /** Those objects or, for a risk of being open to a broad group, the role. `KIND/*` is every object of a kind. */
  readonly names?: readonly string[];
  readonly steps?: number;
  /** The risk, or a step of the path, has a condition that RBAC does not show. */
  readonly conditional?: boolean;
}

/** Why a result is accepted, by whom, and until when. */
export interface Acceptance {
  readonly reason?: string;
  readonly owner?: string;
  /** The last day on which it counts, as YYYY-MM-DD in UTC. */
  readonly expires?: string;
}

/** One accepted risk or path, as it was then. An entry of version 1 has only its `id`. */
export interface BaselineEntry extends Impact, Acceptance {
  /** The fingerprint. */
  readonly id: string;
}

/** One file serves both commands. */
export type Baseline = Readonly<Record<"risks" | "escalations", readonly BaselineEntry[]>>;

export const EMPTY_BASELINE: Baseline = { risks: [], escalations: [] };

export function baselineEntrySchema(): z.ZodMiniType<BaselineEntry> {
  const [flag, text] = [z.optional(z.boolean()), z.optional(z.string())];
  const impact = {
    severity: z.optional(z.enum(SEVERITIES)),
    named: flag,
    names: z.optional(z.array(z.string())),
    steps: z.optional(z.number()),
    conditional: flag,
  };
  return z.object({ id: z.string(), ...impact, reason: text, owner: text, expires: text });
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
  if (typeof version !== "number" || ![1, 2, 3, VERSION].includes(version))
    throw new UserError(`A newer Rolegraph wrote ${name}.`, "Upgrade Rolegraph.");
  const schema = baselineEntrySchema();
  const section = (key: keyof Baseline): BaselineEntry[] =>
    [dig(value, key) ?? []].flat().flatMap((entry: unknown, index) => {
      if (typeof entry === "string") return { id: entry };
      const { data } = schema.safeParse(entry);
      if (data?.expires !== undefined)
        return { ...data, expires: parseDay(data.expires, `${name}, entry ${index + 1} of ${key}: the expiry`) };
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

function sorted(names: readonly string[] | undefined): string[] | undefined {
  return names && unique(names).sort(compareText);
}

export function impactOfRisk({ severity, capability, subjectBinding: { subject, binding } }: SubjectRisk): Impact {
  const names = capability ? sorted(capability.names) : isBroad(subject) ? [binding.roleRef.name] : undefined;
  return {
    severity,
    named: capability?.isNamed || undefined,
    names,
    conditional: capability?.isConditional || undefined,
  };
}

/** The objects to which the subject's first steps are limited, if all that lead to the target are. */
function namesOfPath({ start, ways }: Path): string[] | undefined {
  if (!ways.get(start)?.capability?.outline.isLimited) return undefined;
  const steps = unique(start.out.flatMap(({ to, capability }) => (capability && ways.has(to) ? capability : [])));
  return steps.every(({ outline }) => outline.isLimited) ? sorted(steps.flatMap(({ names = [] }) => names)) : undefined;
}

export function impactOfPath(path: Path): Impact {
  return { steps: path.length, names: namesOfPath(path), conditional: isConditional(path) || undefined };
}

export function entryOfRisk(risk: SubjectRisk): BaselineEntry {
  return { id: fingerprintOf(risk), ...impactOfRisk(risk) };
}

export function entryOfPath(path: Path): BaselineEntry {
  return { id: fingerprintOfPath(path), ...impactOfPath(path) };
}

function hasMoreNames({ names }: Impact, { names: had }: Impact): boolean {
  if (!had) return false;
  const known = new Set(had);
  return names?.some((name) => !known.has(name) && !known.has(name.replace(/\/.*/, "/*"))) ?? true;
}

/** More severe, for more names, shorter, or rid of its condition. */
export function isWorse(now: Impact, then: Impact): boolean {
  const rank = ({ severity = "error" }: Impact): number => SEVERITIES.indexOf(severity);
  return (
    rank(now) < rank(then) ||
    (now.steps ?? 0) < (then.steps ?? 0) ||
    (then.named === true && !now.named) ||
    ((now.steps ?? 0) === (then.steps ?? 0) && hasMoreNames(now, then)) ||
    (then.conditional === true && !now.conditional)
  );
}

/** What a baseline says of a result, and the entry that says so. */
export type BaselineStatus =
  | { readonly status: "new" }
  | { readonly status: "accepted" | "worse" | "expired"; readonly entry: BaselineEntry };

const NEW: BaselineStatus = { status: "new" };

export function describeAcceptance({ reason, owner, expires }: Acceptance): string {
  return [reason, owner && `owner ${owner}`, expires && `until ${expires}`].filter(Boolean).join(", ");
}

export function hasExpired({ expires }: Acceptance, today: string): boolean {
  return expires !== undefined && expires < today;
}

function statusAmong(entries: readonly BaselineEntry[] | undefined, now: () => Impact, today: string): BaselineStatus {
  if (!entries?.[0]) return NEW;
  const fitting = entries.filter((then) => !isWorse(now(), then));
  const entry = fitting.find((each) => !hasExpired(each, today));
  return entry
    ? { status: "accepted", entry }
    : fitting[0]
      ? { status: "expired", entry: fitting[0] }
      : { status: "worse", entry: entries[0] };
}

function clusterWideId(id: string): string {
  return id.replace(/ \S+$/, " cluster-wide");
}

/** The ids of the risks that take the place of this one when it grows: the same cluster-wide, and cluster-admin. */
export function widerIds(id: string): string[] {
  return [clusterWideId(id), clusterWideId(id).replace(/^\S+/, ADMIN)].filter((each) => each !== id);
}

/** The entries that may accept the risk of this id. What is accepted cluster-wide is accepted in each namespace. */
export function entriesFor(byId: ReadonlyMap<string, readonly BaselineEntry[]>, id: string): BaselineEntry[] {
  return unique([id, clusterWideId(id)]).flatMap((each) => byId.get(each) ?? []);
}

export function riskStatuses({ risks }: Baseline, today: string): (risk: SubjectRisk) => BaselineStatus {
  const byId = groupBy(risks, ({ id }) => id);
  const milder = new Map(risks.flatMap((entry) => widerIds(entry.id).map((id) => [id, entry] as const)));
  return (risk) => {
    const id = fingerprintOf(risk);
    const [entries, entry] = [entriesFor(byId, id), milder.get(id)];
    return entries.length === 0 && entry
      ? { status: "worse", entry }
      : statusAmong(entries, () => impactOfRisk(risk), today);
  };
}

export function pathStatuses({ risks, escalations }: Baseline, today: string): (path: Path) => BaselineStatus {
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
    return isPromoted && entries?.[0]
      ? { status: "worse", entry: entries[0] }
      : statusAmong(entries, () => impactOfPath(path), today);
  };
}

/** `earlier` with these entries in the place of their namesakes. */
export function withEntries(earlier: readonly BaselineEntry[], entries: readonly BaselineEntry[]): BaselineEntry[] {
  const ids = new Set(entries.map(({ id }) => id));
  return [...earlier.filter(({ id }) => !ids.has(id)), ...entries];
}
