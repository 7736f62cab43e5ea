/** Changes to a baseline, for the command and the browser. */
import { Glob, UserError } from "@rolegraph/rbac";
import {
  type Acceptance,
  acceptEntries,
  type Baseline,
  type BaselineEntry,
  EMPTY_BASELINE,
  formatBaseline,
  parseBaseline,
  withEntries,
} from "./baseline.ts";

export interface BaselineEdit {
  /** The ids of entries to remove. */
  readonly remove?: readonly string[];
  /** The entries of present results. They take the place of their namesakes. */
  readonly accept?: readonly BaselineEntry[];
  readonly acceptance?: Acceptance;
  /** An entry that still stands keeps its reason, owner and expiry, where `acceptance` would else replace them. */
  readonly keepsReasons?: boolean;
  /** The section ends up with the accepted entries alone. */
  readonly dropsOthers?: boolean;
}

function edited(entries: readonly BaselineEntry[], edit: BaselineEdit = {}): BaselineEntry[] {
  const removed = new Set(edit.remove);
  const kept = entries.filter(({ id }) => !removed.has(id));
  const accepted = acceptEntries(kept, edit.accept ?? [], edit.acceptance ?? {}, !edit.keepsReasons);
  return edit.dropsOthers ? accepted : withEntries(kept, accepted);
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

/** For a link: what is accepted and until when, but not why or by whom. */
export function bareBaseline(text: string): string {
  const { risks, escalations } = parseBaseline(text);
  const bare = ({ reason, owner, ...entry }: BaselineEntry): BaselineEntry => entry;
  return JSON.stringify(JSON.parse(formatBaseline({ risks: risks.map(bare), escalations: escalations.map(bare) })));
}
