/** What the worker does to a baseline's text. */
import {
  type Acceptance,
  acceptEntries,
  type Baseline,
  type BaselineEntry,
  EMPTY_BASELINE,
  formatBaseline,
  parseBaseline,
  withEntries,
} from "@rolegraph/audit";
import { ask } from "@rolegraph/questions";
import { keyOf, type Subject } from "@rolegraph/rbac";
import type { State } from "@rolegraph/sources";

/** A subject's risks of one rule, its path to one target or, with neither, all that it has. */
export interface Accepting {
  readonly subject: Subject;
  readonly rule?: string;
  readonly target?: string;
  readonly namespace?: string;
}

export const BASELINE_TASKS = {
  readBaseline: (_: unknown, text: string, name?: string): Baseline => parseBaseline(text, name),

  accept: (
    { state }: { state: State },
    text: string | undefined,
    { subject, rule, target, namespace }: Accepting,
    given: Acceptance,
  ): string => {
    const earlier = text === undefined ? EMPTY_BASELINE : parseBaseline(text);
    const section = (name: keyof Baseline, first: string | undefined): readonly BaselineEntry[] => {
      if ((rule ?? target) !== undefined && first === undefined) return earlier[name];
      const { entries = [] } = ask(state, name, {
        subject: keyOf(subject),
        namespace,
        builtIn: true,
        entries: true,
        limit: 0,
      });
      const chosen = entries.filter(({ id }) => first === undefined || id.startsWith(`${first} `));
      return withEntries(earlier[name], acceptEntries(earlier[name], chosen, given, true));
    };
    return formatBaseline({ risks: section("risks", rule), escalations: section("escalations", target) });
  },

  withoutEntries: (_: unknown, text: string, ids: readonly string[]): string => {
    const [{ risks, escalations }, gone] = [parseBaseline(text), new Set(ids)];
    return formatBaseline({
      risks: risks.filter(({ id }) => !gone.has(id)),
      escalations: escalations.filter(({ id }) => !gone.has(id)),
    });
  },

  /** For a link: what is accepted and until when, but not why or by whom. */
  bareBaseline: (_: unknown, text: string): string => {
    const { risks, escalations } = parseBaseline(text);
    const bare = ({ reason, owner, ...entry }: BaselineEntry): BaselineEntry => entry;
    return JSON.stringify(JSON.parse(formatBaseline({ risks: risks.map(bare), escalations: escalations.map(bare) })));
  },
};
