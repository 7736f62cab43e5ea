import type { AnswerOf, ItemOf } from "@rolegraph/questions";
import {
  capitalized,
  countRead,
  describeAccessPolicy,
  formatRef,
  formatRequest,
  formatRoute,
  type Grant,
  moreSubjectsRead,
  qualifiedName,
  type Subject,
  unique,
} from "@rolegraph/rbac";
import { type Line, section, type Span, table, tone } from "./lines.ts";
import { stepLines } from "./risks.ts";

function routeOf(holder: Subject, grant: Grant): string {
  return grant.subject.kind === holder.kind
    ? formatRoute(grant)
    : `${formatRef(grant.subject)} → ${formatRoute(grant)}`;
}

function indirectLines({ subject, through, steps = [] }: ItemOf<"who-can">): Line[] {
  return through === undefined
    ? [tone("bold", formatRef(subject)), ...stepLines(steps)]
    : [[tone("bold", formatRef(subject)), ` is in Group ${through}`]];
}

function rowsOf({ subject, grants, superuser, members }: ItemOf<"who-can">, ...extra: readonly string[]): Span[][] {
  const routes = [...(superuser ? ["always allowed"] : []), ...unique(grants.map((grant) => routeOf(subject, grant)))];
  const lead = [subject.kind, qualifiedName(subject) + (members ? ` (${members})` : ""), ...extra];
  return routes.map((route, index) => [...lead.map((cell) => (index === 0 ? cell : "")), tone("dim", route)]);
}

export function whoCanLines(answer: AnswerOf<"who-can">, anywhere: boolean | undefined): Line[] {
  const { items, counts, unread } = answer;
  const asked = formatRequest(answer.request).replace(/cluster-wide$/, anywhere ? "somewhere" : "$&");
  const limited = answer.limited.items.flatMap((item) => rowsOf(item, item.names.join(", ")));
  return [
    tone("bold", `${capitalized(countRead(counts.allowed, "subject", unread))} may ${asked}`),
    ...table(
      ["KIND", "SUBJECT", "THROUGH"],
      items.flatMap((item) => (item.steps ? [] : rowsOf(item))),
    ),
    ...(counts.indirect === undefined
      ? []
      : ["", tone("bold", `${capitalized(moreSubjectsRead(counts.indirect, unread))} can get there`)]),
    ...items.filter(({ steps }) => steps).flatMap(indirectLines),
    ...section(
      "Outside RBAC",
      answer.outsideRbac.map(({ user, policy }) => `${describeAccessPolicy(user, policy)}.`),
    ),
    ...section(
      "Only for certain names",
      limited.length > 0 ? table(["KIND", "SUBJECT", "NAMES", "THROUGH"], limited) : [],
    ),
  ];
}
