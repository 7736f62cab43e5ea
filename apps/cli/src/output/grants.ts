import { formatRef, formatRule, formatSource, STANDING_NOTES, type Grant } from "@rolegraph/rbac";
import { tone, type Line } from "./terminal.ts";

/** `RoleBinding shop/lead → ClusterRole admin ← edit ← widgets-edit` */
export function routeOf({ binding, role, chains: [shortest = []] }: Grant): string {
  return [`${formatRef(binding)} → ${formatRef(role)}`, ...shortest].join(" ← ");
}

export function grantLines(grant: Grant): Line[] {
  const { subject, role, chains, moreChains, origin, rule } = grant;
  const note = STANDING_NOTES[origin.standing];
  return [
    `  ${formatRef(subject)}: ${routeOf(grant)}`,
    ...chains.slice(1).map((chain) => tone("dim", `    also ${[role.name, ...chain].join(" ← ")}`)),
    ...(moreChains ? [tone("dim", "    and by more chains")] : []),
    [`    ${formatRule(rule)}`, tone("dim", origin.source ? `  ${formatSource(origin.source)}` : "")],
    ...(note ? [tone("yellow", `    ${note}`)] : []),
  ];
}
