/** Changes to a baseline, for the command and the browser. */
import { Glob, unique, UserError } from "@rolegraph/rbac";
import {
  type Acceptance,
  type Baseline,
  type BaselineEntry,
  describeAcceptance,
  EMPTY_BASELINE,
  formatBaseline,
  hasExpired,
  isWorse,
  parseBaseline,
  withEntries,
} from "./baseline.ts";
import { today } from "./days.ts";

export interface BaselineEdit {
  /** The ids of entries to remove. */
  readonly remove?: readonly string[];
  /** The entries of present results. They take the place of their namesakes. */
  readonly accept?: readonly BaselineEntry[];
  readonly acceptance?: Acceptance;
  /** The ids for which `acceptance` was given. Any other entry keeps the reason, owner and expiry that it has. */
  readonly renew?: readonly string[];
  /** The section ends up with the accepted entries alone. */
  readonly dropsOthers?: boolean;
  /** The results come from a source with gaps, so no entry is known to be stale, or to have become milder. */
  readonly isPartial?: boolean;
}

function trimmed({ reason, owner, expires }: Acceptance): Acceptance {
  if (reason?.trim() === "") throw new UserError("The reason is blank.", "Say why this is accepted.");
  if (owner?.trim() === "") throw new UserError("The owner is blank.", "Name who answers for it.");
  return { reason: reason?.trim(), owner: owner?.trim(), expires };
}

/** What was given for many entries only fills in blanks, and replaces an expiry that has passed. */
function acceptanceOf(then: Acceptance, given: Acceptance, isRenewed: boolean): Acceptance {
  const [first, second] = isRenewed ? [given, then] : [then, given];
  // Whoever gave a reason and no expiry accepted for good.
  const takesExpiry = isRenewed || hasExpired(then, today()) || describeAcceptance(then) === "";
  return {
    reason: first.reason ?? second.reason,
    owner: first.owner ?? second.owner,
    expires: takesExpiry ? (given.expires ?? then.expires) : then.expires,
  };
}

function edited(entries: readonly BaselineEntry[], edit: BaselineEdit = {}): BaselineEntry[] {
  const [removed, renewed, given] = [new Set(edit.remove), new Set(edit.renew), trimmed(edit.acceptance ?? {})];
  const kept = entries.filter(({ id }) => !removed.has(id));
  const byId = new Map(kept.map((entry) => [entry.id, entry]));
  const accepted = (edit.accept ?? []).map((entry) => {
    const then = byId.get(entry.id);
    const impact = edit.isPartial && then && !isWorse(entry, then) ? then : entry;
    return { ...impact, ...acceptanceOf(then ?? {}, given, renewed.has(entry.id)) };
  });
  return edit.dropsOthers && !edit.isPartial ? accepted : withEntries(kept, accepted);
}

/** The text of a baseline, or of a new one, after an edit of each section. `name` is for messages. */
export function editBaseline(
  text: string | undefined,
  edits: Partial<Record<keyof Baseline, BaselineEdit>>,
  name?: string,
): string {
  const { risks, escalations } = text === undefined ? EMPTY_BASELINE : parseBaseline(text, name);
  return formatBaseline({ risks: edited(risks, edits.risks), escalations: edited(escalations, edits.escalations) });
}

/** The entries with these ids, or patterns of ids. */
export function entriesMatching(entries: readonly BaselineEntry[], patterns: readonly string[]): BaselineEntry[] {
  return patterns.flatMap((pattern) => {
    // An id has an empty namespace in Group//NAME, which everywhere else is typed as Group/NAME.
    const globs = [pattern, pattern.replace(/(?<=^|[ *])(User|Group)\/(?!\/)/, "$1//")].map((text) => new Glob(text));
    const found = entries.filter(({ id }) => id === pattern || globs.some((glob) => glob.matches(id)));
    if (found.length > 0) return found;
    throw new UserError(
      `No result has the id "${pattern}".`,
      entries[0] ? `An id looks like "${entries[0].id}". -o wide shows each.` : "There is no result to accept.",
    );
  });
}

/** The ids that one of the patterns picks out alone. */
export function idsNamedBy(entries: readonly BaselineEntry[], patterns: readonly string[]): string[] {
  return patterns.flatMap((pattern) => {
    const ids = unique(entriesMatching(entries, [pattern]).map(({ id }) => id));
    return ids.length === 1 ? ids : [];
  });
}

/** For a link: what is accepted and until when, but not why or by whom. */
export function bareBaseline(text: string): string {
  const { risks, escalations } = parseBaseline(text);
  const bare = ({ reason, owner, ...entry }: BaselineEntry): BaselineEntry => entry;
  return JSON.stringify(JSON.parse(formatBaseline({ risks: risks.map(bare), escalations: escalations.map(bare) })));
}
