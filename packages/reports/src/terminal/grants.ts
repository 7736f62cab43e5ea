import {
  type DenialHint,
  formatRef,
  formatRoute,
  formatRule,
  formatPlace,
  type Grant,
  RULE_STATUS_NOTES,
} from "@rolegraph/rbac";
import { type Line, tone } from "./lines.ts";

export function grantLines(grant: Grant): Line[] {
  const { subject, role, chains, moreChains, origin, rule } = grant;
  const note = RULE_STATUS_NOTES[origin.standing];
  return [
    [
      `  ${formatRef(subject)}: ${formatRoute(grant)}`,
      tone("dim", grant.binding.source ? `  ${formatPlace(grant.binding.source)}` : ""),
    ],
    ...chains.slice(1).map((chain) => tone("dim", `    also ${[role.name, ...chain].join(" ← ")}`)),
    ...(moreChains ? [tone("dim", "    and by more chains")] : []),
    [`    ${formatRule(rule)}`, tone("dim", origin.source ? `  ${formatPlace(origin.source)}` : "")],
    ...(note ? [tone("yellow", `    ${note}`)] : []),
  ];
}

export function hintLines(misses: readonly DenialHint[]): Line[] {
  return misses.map(({ message, source }) => [
    "  ",
    tone("yellow", "Nearly"),
    `: ${message}`,
    tone("dim", source ? `  ${formatPlace(source)}` : ""),
  ]);
}
