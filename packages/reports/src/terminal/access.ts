import type { AnswerOf } from "@rolegraph/questions";
import { formatResource, joinWords, type MatrixCell, noneRead, unique } from "@rolegraph/rbac";
import { type Line, table, tone } from "./lines.ts";

function verbsText(cells: readonly MatrixCell[]): string {
  if (cells.some(({ verb, state }) => verb === "*" && state !== "named")) return "*";
  return cells
    .map(({ verb, names }) => (names ? `${verb}[${names.map((name) => name || '""').join(" ")}]` : verb))
    .join(", ");
}

export function accessLines(title: string, { items: rows, unread }: AnswerOf<"access">): Line[] {
  const cells = rows.map(({ url, group = "", resource = "", verbs, grants = [] }) => {
    const sources = unique(
      grants.map(({ role, origin }) => (role.name === origin.name ? role.name : `${role.name} ← ${origin.name}`)),
    );
    return [
      url ?? formatResource(group, resource),
      verbsText(verbs),
      tone("dim", joinWords(sources, 2) || "system:masters"),
    ];
  });
  return [
    tone("bold", title),
    ...(rows.length > 0 ? table(["RESOURCE", "VERBS", "FROM"], cells) : [noneRead("Nothing.", "permission", unread)]),
    "",
  ];
}
