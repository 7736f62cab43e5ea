/** The parts of the answers about a context's past. Times are RFC 3339. */
import type * as z from "zod/mini";
import type { Schemas } from "./schemas.ts";

// oxlint-disable-next-line typescript/explicit-module-boundary-types -- the schema is the type's declaration
export function historySchemas(t: Schemas) {
  const period = t.object({ from: t.text, to: t.text });
  // `role` is a binding's. `manager` is the field manager, which a deletion leaves none of. `user` comes from an audit log.
  const change = t.oneOf(["created", "changed", "deleted"]);
  const cause = t.object({ object: t.ref, change, role: t.maybeText, manager: t.maybeText, user: t.maybeText });
  // `after` is set if nothing was recorded from then until `time`, so that the change lies somewhere in between.
  const dated = { time: t.text, after: t.maybeText };
  return {
    cause,
    // `gaps` are the longest thousand stretches without a record. From each of `restarts` on, the context was another cluster.
    coverage: t.object({ ...period.shape, gaps: t.list(period), gapCount: t.number, restarts: t.texts }),
    // `unreadRole`: the subject gained or lost a role whose rules were not read. An event of that kind has no `rules`.
    item: t.object({
      ...{ ...dated, ...t.scoped, gained: t.rules, lost: t.rules },
      ...{ unreadRole: t.optional(t.oneOf(["gained", "lost"])), causes: t.list(cause) },
    }),
    // One for each cause, with the first few of those who gained or lost by it. `previous` is just before its record.
    event: t.object({
      ...{ ...dated, ...cause.shape, previous: t.text, side: t.oneOf(["gained", "lost"]), rules: t.rules },
      ...{ members: t.list(t.object(t.scoped)), memberCount: t.number },
    }),
  };
}

type Parts = ReturnType<typeof historySchemas>;
export type Coverage = z.output<Parts["coverage"]>;
export type Period = Coverage["gaps"][number];
export type HistoryCause = z.output<Parts["cause"]>;
export type HistoryItem = z.output<Parts["item"]>;
export type HistoryEvent = z.output<Parts["event"]>;
