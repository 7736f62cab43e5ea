/** The access review as a table, and as a page to print and sign. */
import type { AnswerOf, ItemOf } from "@rolegraph/questions";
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

export function reviewTable({ items }: Review): Table {
  const hasLog = items.some(({ lastUse }) => lastUse !== undefined);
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

const STYLE = `
@page { size: landscape; margin: 14mm }
body { max-width: 1200px; margin: 32px auto; padding: 0 16px; font: 12px/1.45 Inter, system-ui, sans-serif; color: #181c25 }
h1 { margin: 0; font-size: 22px } p { margin: 4px 0 } small, .muted, thead { color: #596273 } small { display: block; min-width: 130px }
table { width: 100%; margin-top: 18px; border-collapse: collapse }
th, td { padding: 5px 10px 5px 0; border-bottom: 1px solid #e3e6eb; text-align: left; vertical-align: top; overflow-wrap: break-word }
tbody th { padding-top: 16px; border-color: #181c25; font-size: 13px } tr { break-inside: avoid } tr:has(th) { break-after: avoid }
.remark { padding: 4px 10px; border-left: 3px solid #8f5200; background: #fff5e0 }
.error { color: #ba2230 } .warning { color: #8f5200 } td:last-child { white-space: nowrap }
footer { display: flex; gap: 40px; margin-top: 56px; break-inside: avoid } footer span { flex: 1; border-top: 1px solid #181c25 }
@media print { body { max-width: none; margin: 0; padding: 0 } }`;

export function escapeMarkup(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF\u202A-\u202E\u2066-\u2069]/gu, " ")
    .replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** One file without scripts. `about` are lines for the heading, such as the source and the log's period. */
export function reviewPage(review: Review, about: readonly string[]): string {
  const { by, items } = review;
  const element = (name: string, text: string, className?: string): string =>
    `<${name}${className ? ` class="${className}"` : ""}>${escapeMarkup(text)}</${name}>`;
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
  return [
    '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`,
    `<title>Access review</title>\n<style>${STYLE}\n</style>\n<h1>Access review, by ${by}</h1>`,
    ...[...about, `${count(items.length, "row")}.`].map((line) => element("p", line, "muted")),
    ...remarks.map((remark) => element("p", remark, "remark")),
    `<table>\n<thead><tr>${shown.map(([title]) => element("th", title)).join("")}</tr></thead>`,
    ...sections,
    "</table>\n<footer><span>Reviewed by</span><span>Date</span><span>Signature</span></footer>\n</html>\n",
  ].join("\n");
}

/** The line that says what a review is of. */
export function aboutReview(source: string | undefined, takenAt: string | undefined): string {
  return `${source === undefined ? "Manifests" : capitalized(`source: ${source}`)}, as of ${(takenAt ?? new Date().toISOString()).slice(0, 10)}.`;
}
