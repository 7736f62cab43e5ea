import type { AnswerOf } from "@rolegraph/questions";
import { formatGap, formatRequest, formatPlace } from "@rolegraph/rbac";
import { grantLines, hintLines } from "./grants.ts";
import { type Line, tone } from "./lines.ts";

export function canILines({
  verdict,
  request,
  superuser,
  grants,
  gaps,
  nearMisses,
  memberships,
}: AnswerOf<"can-i">): Line[] {
  const asked = formatRequest(request);
  switch (verdict) {
    case "yes":
      return [
        [tone("green", "yes"), ` - ${asked}`],
        ...memberships.map(({ user, group, source }): Line => [
          `  ${user} is in Group ${group}`,
          tone("dim", source ? `  ${formatPlace(source)}` : ""),
        ]),
        ...(superuser ? ["  Group system:masters is allowed everything."] : []),
        ...grants.flatMap(grantLines),
      ];
    case "no":
      return [[tone("red", "no"), ` - no RBAC rule allows ${asked}`], ...hintLines(nearMisses)];
    case "unknown":
      return [
        [tone("yellow", "unknown"), ` - nothing that could be read allows ${asked}`],
        ...gaps.map((gap) => `  ${formatGap(gap)}`),
      ];
  }
}
