import { Unread } from "../../ui/unread.tsx";
import { periodOf } from "@rolegraph/audit";
import type { AnswerOf, ParamsOf } from "@rolegraph/questions";
import { capitalized, countRead } from "@rolegraph/rbac";
import { aboutReview, filtersOfReview, remarksOnReview, reviewPage, tableOf } from "@rolegraph/reports";
import { ScrollText, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import { ALL_ROWS, ExportMenu, tableFormats } from "../../components/export-menu.tsx";
import { MembersButton } from "../../components/members/members-dialog.tsx";
import { NamespaceFilter } from "../../components/namespace-filter.tsx";
import { useSource } from "../../data/source.ts";
import { forgetUsage, readUsage, useUsage } from "../../data/usage.ts";
import { askSource, useAnswer, usePagedAnswer } from "../../data/use-answer.ts";
import { useParams } from "../../routing/address.ts";
import { Filter, TextButton, Toggle } from "../../ui/controls.tsx";
import { FileButton } from "../../ui/file-button.tsx";
import { Segments } from "../../ui/link.tsx";
import { ScreenHeading } from "../../ui/screen-heading.tsx";
import { Nothing, Notice, Warnings } from "../../ui/states.tsx";
import { ReviewTable } from "./review-table.tsx";

const ORDERS = [
  { value: undefined, label: "By person" },
  { value: "namespace", label: "By namespace" },
  { value: "group", label: "By group" },
] as const;

const PAGE = 80;

type Review = AnswerOf<"access-review">;

function ReviewExport({ asked }: { asked: ParamsOf<"access-review"> }): ReactNode {
  const [source, { usage }, summary] = [useSource(), useUsage(), useAnswer("summary", {}).data];
  const whole = (): Promise<Review> =>
    askSource(source, "access-review", { ...asked, limit: ALL_ROWS }, { auditLog: usage });
  const about = (): string[] => [
    aboutReview(summary?.name, summary?.takenAt),
    ...filtersOfReview(asked),
    ...(usage ? [periodOf(usage)] : []),
  ];
  const formats = [
    ...tableFormats("Review", async () => tableOf("access-review", await whole())),
    { title: "Printable page", extension: "html", make: async () => reviewPage(await whole(), about()) },
  ];
  return <ExportMenu name="access-review" formats={formats} />;
}

function LogStatus(): ReactNode {
  const { usage, progress, error } = useUsage();
  if (error !== undefined) return <Notice tone="error">{error}</Notice>;
  if (usage)
    return (
      <Notice tone={usage.skipped > 0 ? "warning" : "note"}>
        {periodOf(usage)} {usage.problems[0]} <TextButton onClick={forgetUsage}>Forget the log</TextButton>
      </Notice>
    );
  return (
    progress !== undefined && (
      <Notice>
        Reading the log <progress value={progress} aria-label="Reading the log" />
      </Notice>
    )
  );
}

export function ReviewScreen(): ReactNode {
  const { q, namespace, by, accounts, unlisted } = useParams();
  const { usage } = useUsage();
  const asked = { q, namespace, by: by === "subject" ? undefined : by, accounts, unlisted };
  const [query, more] = usePagedAnswer("access-review", asked, PAGE, undefined, usage);
  const { data } = query;
  return (
    <div className="pane">
      <ScreenHeading
        title="Access review"
        about="One row for each person, namespace and role. Export it for the reviewers to sign."
      >
        <MembersButton primary />
        <FileButton
          icon={ScrollText}
          label="Audit log"
          title="Add the last use of each row. The log stays in this tab."
          onChoose={readUsage}
        />
        <ReviewExport asked={asked} />
      </ScreenHeading>
      <div className="toolbar">
        <Segments label="Grouping" param="by" choices={ORDERS} />
        {data && <span className="muted">{capitalized(countRead(data.total, "row", data.unread))}</span>}
        <span className="grow" />
        {(unlisted || Boolean(data?.unlisted.length)) && <Toggle param="unlisted">Only users in no list</Toggle>}
        <Toggle param="accounts">Service accounts too</Toggle>
        <NamespaceFilter />
        <Filter label="Filter rows" param="q" />
      </div>
      <div className="notices">
        <LogStatus />
        {data && <Warnings texts={remarksOnReview(data)} />}
      </div>
      <Answered query={query} what="Listing every person's roles">
        {(review) =>
          review.total === 0 ? (
            <Nothing
              icon={SearchX}
              noun="row"
              unread={review.unread}
              title={
                (q ?? namespace) !== undefined || unlisted ? "No row matches the filter" : "No person or group is bound"
              }
            >
              Service accounts are left out unless you ask for them.
            </Nothing>
          ) : (
            <>
              <ReviewTable
                review={review}
                isLogged={usage !== undefined}
                resetKey={JSON.stringify(asked)}
                onMore={more}
              />
              <Unread gaps={review.unread} />
            </>
          )
        }
      </Answered>
    </div>
  );
}
