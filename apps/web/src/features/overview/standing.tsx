import type { AnswerOf } from "@rolegraph/questions";
import { count, hidingGaps } from "@rolegraph/rbac";
import { describeClosed } from "@rolegraph/reports";
import { CircleHelp, ShieldAlert, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { FirstFixes, TO_PLAN, useFirstFixes } from "../../components/risks/first-fixes.tsx";
import type { Answering } from "../../data/use-answer.ts";
import { TextLink } from "../../ui/link.tsx";

const ICONS = { pass: ShieldCheck, fail: ShieldAlert, unknown: CircleHelp };

type Told = [tone: keyof typeof ICONS, headline: string, next: string];

function standingOf(paths: AnswerOf<"escalations">, plan: AnswerOf<"fix"> | undefined): Told {
  const reach = `${count(paths.total, "subject has", "subjects have")} a way to full control of the cluster.`;
  if (!plan)
    return [paths.total > 0 ? "fail" : "unknown", paths.total > 0 ? reach : "No way to full control was found.", ""];
  const [worst] = plan.closes;
  const stuck =
    plan.stuck > 0
      ? `${count(plan.stuck, "subject has", "subjects have")} dangerous access that no edit here can end.`
      : "";
  if (worst)
    return [
      "fail",
      `Beside administrators and add-ons, ${count(worst.count, "subject")} can ${worst.outcome}.`,
      `After ${count(plan.total, "edit")}, ${describeClosed(plan.closes)[0] ?? ""} ${stuck}`,
    ];
  if (stuck) return ["fail", stuck, ""];
  if (plan.partial || hidingGaps(plan.unread).length + plan.notes.length > 0)
    return ["unknown", "Nothing to fix was found, but not everything could be judged.", plan.notes.join(" ")];
  return ["pass", "Only administrators and add-ons can take over the cluster.", "There is nothing to fix."];
}

/** Answers "am I all right, and what do I do next". */
export function Standing({ paths }: { paths: Answering<"escalations"> }): ReactNode {
  const query = useFirstFixes();
  if (!paths.data) return null;
  const [tone, headline, next] = standingOf(paths.data, query.data);
  const Icon = ICONS[tone];
  return (
    <section className="card clipped standing" aria-label="What to fix">
      <div className={`verdict-card ${tone}`}>
        <Icon size={20} aria-hidden />
        <div className="grow">
          <h2 aria-live="polite">{headline}</h2>
          <p>
            {next} <TextLink to={TO_PLAN}>{query.data?.total === 0 ? "See who" : "Open the plan"}</TextLink>
          </p>
        </div>
      </div>
      {query.data?.total !== 0 && <FirstFixes />}
    </section>
  );
}
