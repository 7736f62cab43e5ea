/** A plan of fixes in words, for the terminal and the app alike. */
import { periodOf } from "@rolegraph/audit";
import type { AnswerOf, ItemOf } from "@rolegraph/questions";
import { count, formatRef, formatRequest, joinWords, type Subject } from "@rolegraph/rbac";

type Plan = AnswerOf<"fix">;

function whoAmong(subjects: readonly Subject[], total: number): string {
  const names = subjects.slice(0, total > 3 ? 2 : 3).map(formatRef);
  return joinWords(total > names.length ? [...names, count(total - names.length, "other")] : names);
}

export function describeClosed(closes: Plan["closes"]): string[] {
  return closes.map(({ subjects, count: total, outcome }) => `${whoAmong(subjects, total)} can no longer ${outcome}.`);
}

/** One edit may close only one of several ways. */
export function describeNeed({ closes = [] }: ItemOf<"fix">): string[] {
  return closes.map(
    ({ subjects, count: total, outcome }) => `Without it, ${whoAmong(subjects, total)} can ${outcome}.`,
  );
}

export function describeRefusals({ refused }: ItemOf<"fix">): string[] {
  if (!refused) return [];
  if (refused.total === 0) return ["No logged request would have been refused."];
  const named = refused.items
    .slice(0, 3)
    .map(({ user, request, count: times }) => `${user} asked to ${formatRequest(request)}, ${count(times, "time")}`);
  return [`It would have refused ${count(refused.total, "kind", "kinds")} of logged request: ${named.join("; ")}.`];
}

export function describeReach({ reachedBy }: Plan["remaining"]["items"][number]): string {
  return reachedBy?.length ? `${whoAmong(reachedBy, reachedBy.length)} can take this account.` : "";
}

export const REMAINING_TITLES = {
  stuck: "Still open",
  "add-on": "Held by add-ons, by design",
  administrator: "Administrators",
} as const;

export function notesOnPlan({ log, minimal, remaining }: Plan): string[] {
  return [
    ...(log
      ? [periodOf(log)]
      : remaining.items.some(({ type }) => type === "add-on")
        ? ["Add-ons keep all their rules. With --audit-log, the plan can take away those that they never use."]
        : []),
    ...(minimal ? [] : ["The source is too large to search once without each edit, so an edit may be needless."]),
  ];
}

/** Everything after the commands is a comment, so that running the script undoes nothing. */
export function scriptOf({ commands, undo }: Pick<Plan, "commands" | "undo">): string[] {
  return commands.length === 0
    ? []
    : ["set -e", ...commands, "", "# To undo all of it, run these:", ...undo.map((each) => `# ${each}`)];
}
