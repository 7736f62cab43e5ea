/** The access review as a table, and as a page to print and sign. */
import { type AnswerOf, type ItemOf, type ParamsOf } from "@rolegraph/questions";
import {
  capitalized,
  count,
  formatRef,
  groupBy,
  joinWords,
  partialWarning,
  qualifiedName,
  type Severity,
} from "@rolegraph/rbac";
import { element, escapeMarkup, printablePage } from "./printable.ts";
import type { Table } from "./tables.ts";

type Review = AnswerOf<"access-review">;
type Row = Review["items"][number];

export const RISK_LEVELS: Readonly<Record<Severity, string>> = { error: "High", warning: "Medium", note: "Low" };

const UNLISTED = "in no member list";

export function noteOnSubject({
  unlisted,
  accessPolicies = [],
}: Pick<ItemOf<"subjects">, "unlisted" | "accessPolicies">): string {
  return [...(unlisted ? [UNLISTED] : []), ...accessPolicies.map(({ name }) => `${name}, outside RBAC`)].join("; ");
}

export function noteOnRow({ subject, unlisted, membersUnknown, outsideRbac }: Row): string {
  if (subject.kind === "Group") return membersUnknown ? "members unknown" : "filled by Kubernetes";
  return unlisted ? UNLISTED : outsideRbac ? "outside RBAC" : "";
}

export function throughOfRow({ groups, direct }: Row): string {
  return [...groups, ...(direct && groups.length > 0 ? ["and directly"] : [])].join(", ");
}

export function lastUseOfRow({ lastUse }: Row): string {
  return lastUse === "never"
    ? "not in the log"
    : (lastUse?.replace(/^(\d{4}-\d\d-\d\d)T(\d\d:\d\d).*Z$/, "$1 $2 UTC") ?? "");
}

/** The heading that a row stands under. */
export function sectionOfRow({ subject, namespace, through }: Row, by: Review["by"]): string {
  if (by === "namespace") return namespace ?? "Cluster-wide";
  if (by === "group") return subject.kind === "Group" ? subject.name : (through ?? "Through no group");
  return subject.kind === "User" ? subject.name : formatRef(subject);
}

/** What a reviewer should know before the rows. */
export function remarksOnReview({ hasMembers, unlisted, membersUnknown, notes }: Review): string[] {
  return [
    ...(unlisted.length > 0
      ? [`Bindings name ${count(unlisted.length, "user")} whom no member list has: ${joinWords(unlisted, 8)}.`]
      : []),
    ...(membersUnknown.length > 0
      ? [
          `${hasMembers ? "The" : "No member list is given, so the"} members of ${count(membersUnknown.length, "group")} are unknown: ${joinWords(membersUnknown, 8)}.`,
        ]
      : []),
    ...notes,
  ];
}

export function reviewTable({ items, log }: Review): Table {
  const hasLog = log !== undefined || items.some(({ lastUse }) => lastUse !== undefined);
  return {
    header: [
      "Kind",
      "Subject",
      "Namespace",
      "Role",
      "Through",
      "Allows",
      "Risk",
      "Risks",
      ...(hasLog ? ["Last use"] : []),
      "Bindings",
      "Note",
    ],
    rows: items.map((row) => [
      ...[
        row.subject.kind,
        qualifiedName(row.subject),
        row.namespace ?? "cluster-wide",
        `${row.role.kind} ${row.role.name}`,
        throughOfRow(row),
      ],
      ...[
        row.allows,
        row.risk ? RISK_LEVELS[row.risk] : "",
        row.risks.join("; "),
        ...(hasLog ? [lastUseOfRow(row)] : []),
      ],
      ...[row.bindings.map(formatRef).join("; "), noteOnRow(row)],
    ]),
  };
}

/** One file without scripts. `about` are lines for the heading, such as the source and the log's period. */
export function reviewPage(review: Review, about: readonly string[]): string {
  const { by, items } = review;
  const columns: ([string, (row: Row) => string] | false)[] = [
    by !== "person" && ["Person", (row) => escapeMarkup(sectionOfRow(row, "person"))],
    by !== "namespace" && ["Namespace", (row) => escapeMarkup(row.namespace ?? "cluster-wide")],
    ["Role", (row) => element("b", row.role.name) + element("small", noteOnRow(row), "warning")],
    ["Through", (row) => escapeMarkup(throughOfRow(row))],
    ["Allows", (row) => escapeMarkup(row.allows)],
    [
      "Risk",
      (row) =>
        row.risk ? element("b", RISK_LEVELS[row.risk], row.risk) + element("small", joinWords(row.risks, 1)) : "",
    ],
    items.some(({ lastUse }) => lastUse !== undefined) && ["Last use", (row) => escapeMarkup(lastUseOfRow(row))],
    ["Decision", () => "☐ Keep ☐ Remove"],
  ];
  const shown = columns.filter((column) => column !== false);
  const sections = [...groupBy(items, (row) => sectionOfRow(row, by))].map(([title, rows]) =>
    [
      `<tbody><tr><th colspan="${shown.length}" scope="rowgroup">${escapeMarkup(title)}</th></tr>`,
      ...rows.map((row) => `<tr>${shown.map(([, cell]) => `<td>${cell(row)}</td>`).join("")}</tr>`),
      "</tbody>",
    ].join("\n"),
  );
  const remarks = [partialWarning(review) ?? [], remarksOnReview(review)].flat();
  const header = shown.map(([title]) => title);
  return printablePage(
    `Access review, by ${by}`,
    [...about, `${count(items.length, "row")}.`],
    remarks,
    header,
    sections,
  );
}

/** A page that is signed must say what it leaves out. */
export function filtersOfReview({
  q,
  namespace,
  user,
  group = [],
  unlisted,
  accounts,
}: ParamsOf<"access-review">): string[] {
  const filters = [
    user !== undefined && `the user ${user}`,
    group.length > 0 && `the groups ${[group].flat().join(", ")}`,
    namespace !== undefined && `the namespaces ${namespace}, and what holds cluster-wide`,
    q !== undefined && `rows with "${q}"`,
    unlisted === true && "users in no member list",
  ].filter((each) => each !== false);
  return [
    ...(filters.length > 0 ? [`Filtered to ${filters.join("; ")}.`] : []),
    ...(accounts ? [] : ["Service accounts are left out."]),
  ];
}

/** The line that says what a review is of. */
export function aboutReview(source: string | undefined, takenAt: string | undefined): string {
  return `${source === undefined ? "Manifests" : capitalized(`source: ${source}`)}, as of ${(takenAt ?? new Date().toISOString()).slice(0, 10)}.`;
}
