import {
  formatRef,
  formatRoute,
  formatRule,
  formatSource,
  STANDING_NOTES,
  type Almost,
  type Grant,
} from "@rolegraph/rbac";
import { tone, type Line } from "./terminal.ts";

export function grantLines(grant: Grant): Line[] {
  const { subject, role, chains, moreChains, origin, rule } = grant;
  const note = STANDING_NOTES[origin.standing];
  return [
    `  ${formatRef(subject)}: ${formatRoute(grant)}`,
    ...chains.slice(1).map((chain) => tone("dim", `    also ${[role.name, ...chain].join(" ← ")}`)),
    ...(moreChains ? [tone("dim", "    and by more chains")] : []),
    [`    ${formatRule(rule)}`, tone("dim", origin.source ? `  ${formatSource(origin.source)}` : "")],
    ...(note ? [tone("yellow", `    ${note}`)] : []),
  ];
}

export function almostLines(misses: readonly Almost[]): Line[] {
  return misses.map(({ message, source }) => [
    "  ",
    tone("yellow", "Nearly"),
    `: ${message}`,
    tone("dim", source ? `  ${formatSource(source)}` : ""),
  ]);
}
