import type { Escalation } from "@rolegraph/audit";
import type { AnswerOf } from "@rolegraph/questions";
import {
  count,
  formatGroup,
  formatRef,
  formatRequest,
  formatRoute,
  formatRule,
  formatSource,
  type Grant,
  type MatrixCell,
  partialWarning,
  qualifiedName,
  type Request,
  unique,
} from "@rolegraph/rbac";
import { controlsTable } from "./controls.ts";
import { noteOnSubject, reviewTable, RISK_LEVELS } from "./review.ts";
import type { Table } from "./tables.ts";

const routes = (grants: readonly Grant[]): string => unique(grants.map(formatRoute)).join("; ");
const words = (list: readonly string[] = []): string => list.join(", ");
const verbs = (cells: readonly MatrixCell[]): string =>
  words(cells.map(({ verb, names }) => (names ? `${verb} (only ${words(names)})` : verb)));

/** A request without a namespace may have been asked of every one. */
function requestIn(request: Request, grants?: readonly Grant[]): string {
  const isWide = grants?.some(({ binding }) => binding.namespace === undefined);
  return isWide ? formatRequest(request) : formatRequest(request).replace(/ cluster-wide$/, "");
}

function stepsInWords(steps: Escalation["steps"], withConditions: boolean): string {
  return steps
    .map(
      ({ action, gives, condition }) =>
        `${action} → ${gives}${withConditions && condition ? ` (only if: ${condition})` : ""}`,
    )
    .join("; ");
}

export type TableName =
  | "role-rules"
  | "access"
  | "who-can"
  | "lint"
  | "risks"
  | "controls"
  | "escalations"
  | "subjects"
  | "access-review"
  | "inputs"
  | "drift";

/** A folded result names only its first subjects. */
function allOf(named: readonly string[], total: number): string {
  const names = unique(named);
  return words(total > names.length ? [...names, `and ${total - names.length} more`] : names);
}

const COLUMNS: { [Name in TableName]: (answer: AnswerOf<Name>) => Table } = {
  "role-rules": ({ items }) => ({
    header: ["API groups", "Resources", "Names", "Verbs", "Comes from"],
    rows: items.map(({ rule, origins }) => [
      words(rule.apiGroups?.map(formatGroup)),
      words(rule.nonResourceURLs ?? rule.resources),
      words(rule.resourceNames),
      words(rule.verbs),
      words(origins.map(({ name }) => name)),
    ]),
  }),
  access: ({ items }) => ({
    header: ["Namespace", "API group", "Resource", "Verbs", "Comes from", "Through group"],
    rows: items.map((row) => [
      row.namespace ?? "cluster-wide",
      row.url === undefined ? formatGroup(row.group ?? "") : "",
      row.url ?? row.resource ?? "",
      verbs(row.verbs),
      words(row.from),
      words(unique(row.grants?.flatMap(({ subject }) => (subject.kind === "Group" ? subject.name : [])) ?? [])),
    ]),
  }),
  "who-can": ({ items, limited, request, equivalents }) => ({
    header: ["Kind", "Subject", "Only for names", "Through", "Request"],
    rows: [
      ...[...items.map((item) => ({ ...item, names: [] })), ...limited.items].map(
        ({ subject, names, grants, superuser, through, steps: way }) => [
          subject.kind,
          qualifiedName(subject),
          words(names),
          (through === undefined ? "" : `Group ${through}: `) +
            (superuser ? "always allowed" : way ? `indirectly: ${stepsInWords(way, true)}` : routes(grants)),
          requestIn(request, grants),
        ],
      ),
      ...equivalents.flatMap(({ verb, holders }) =>
        holders.map(({ subject, routes: own }) => [
          subject.kind,
          qualifiedName(subject),
          "",
          words(own),
          `${requestIn({ ...request, verb })}, which has the same effect`,
        ]),
      ),
    ],
  }),
  subjects: ({ items }) => ({
    header: ["Kind", "Subject", "Groups", "Members", "Bindings", "Note"],
    rows: items.map((item) => [
      item.subject.kind,
      qualifiedName(item.subject),
      words(item.groups),
      item.membersUnknown ? "members unknown" : words(item.members),
      String(item.bindingCount),
      noteOnSubject(item),
    ]),
  }),
  "access-review": reviewTable,
  inputs: ({ items }) => ({
    header: ["State", "Path", "Reason"],
    rows: items.map(({ state, path, reason = "" }) => [state, path, reason]),
  }),
  drift: ({ items }) => ({
    header: [
      "State",
      "Object",
      "Risk",
      "Notes",
      "Only in the cluster",
      "Only declared",
      "Declared at",
      "Last written with",
    ],
    rows: items.map((item) => [
      item.state,
      formatRef(item),
      item.severity ? `${RISK_LEVELS[item.severity]}: ${item.risk ?? ""}` : "",
      item.notes.join(" "),
      item.allows ?? item.gained.map(formatRule).join("; "),
      item.lost.map(formatRule).join("; "),
      item.source ? formatSource(item.source) : "",
      item.manager ?? "",
    ]),
  }),
  lint: ({ items }) => ({
    header: ["Severity", "Rule", "Object", "Message", "File", "Line"],
    rows: items.map(({ severity, rule, object, message, file = "", line }) => [
      severity,
      rule,
      formatRef(object),
      message,
      file,
      String(line ?? ""),
    ]),
  }),
  risks: ({ items }) => ({
    header: ["Severity", "Rule", "CIS", "Subject", "Message", "Through", "Repair", "All subjects"],
    rows: items.map(({ severity, rule, cis = "", subject, subjects, subjectCount, message, grants, repair }) => [
      severity,
      rule,
      cis,
      formatRef(subject),
      message,
      routes(grants),
      repair,
      allOf(
        subjects.map((each) => formatRef(each.subject)),
        subjectCount,
      ),
    ]),
  }),
  controls: controlsTable,
  escalations: ({ items }) => ({
    header: ["Subject", "Target", "Steps", "Only if"],
    rows: items.map(({ subject, subjectCount, target, steps }) => [
      formatRef(subject) + (subjectCount === undefined ? "" : ` and ${count(subjectCount - 1, "other")}`),
      target,
      stepsInWords(steps, false),
      steps.flatMap(({ condition }) => condition ?? []).join(" "),
    ]),
  }),
};

/** A partial answer says so in a last row, which stays with the file. */
export function tableOf<Name extends TableName>(name: Name, answer: AnswerOf<Name>): Table {
  const { header, rows } = COLUMNS[name](answer);
  const warning = partialWarning(answer);
  return { header, rows: warning ? [...rows, header.map((_, column) => (column === 0 ? warning : ""))] : rows };
}
