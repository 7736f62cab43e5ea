import { capitalized, compareSeverities, count, unique } from "@rolegraph/rbac";
import type { ContextInfo } from "@rolegraph/sources";
import { ListChecks } from "lucide-react";
import type { ReactNode } from "react";
import type { Destination } from "../../routing/address.ts";
import { Link } from "../../ui/link.tsx";
import { shortCount } from "../../ui/severity-choice.tsx";
import { Clusters, inContext } from "./clusters.tsx";
import { type FleetState, type Fold, foldEqual, type Profile } from "./use-fleet.ts";

const RISKS_SHOWN = 6;

const TONES = { holds: "good", violated: "error", unknown: "warning", invalid: "warning" };

const claimsOf = ({ risks, pathsToAdmin, checks }: Profile): string => JSON.stringify([risks, pathsToAdmin, checks]);

/** A number of subjects, as a link to `view` in the first cluster of the fold. */
function countCell({ profile, contexts: [first] }: Fold, amount: number, tone: string, view: Destination): ReactNode {
  const text = shortCount(amount, profile.unread);
  if (amount === 0 || !first) return <span className="muted">{text}</span>;
  return (
    <Link className={`badge ${tone}`} to={inContext(first, view)}>
      {text}
    </Link>
  );
}

/** Clusters against the checks of the policy file and the worst kinds of risk. */
export function FleetMatrix({ profiles }: Pick<FleetState, "profiles">): ReactNode {
  const violated = ({ profile }: Fold): number =>
    profile.checks?.filter(({ verdict }) => verdict === "violated").length ?? 0;
  const folds = foldEqual(profiles, (a, b) => claimsOf(a) === claimsOf(b)).sort(
    (a, b) => violated(b) - violated(a) || (b.profile.pathsToAdmin ?? 0) - (a.profile.pathsToAdmin ?? 0),
  );
  const kinds = folds
    .flatMap(({ profile }) => profile.risks ?? [])
    .sort((a, b) => compareSeverities(a.severity, b.severity));
  const risks = [...new Map(kinds.map(({ rule, title }) => [rule, title]))].slice(0, RISKS_SHOWN);
  const checks = unique(folds.flatMap(({ profile }) => profile.checks?.map(({ name }) => name) ?? []));
  return (
    <div className="card clipped fleet-table" tabIndex={0} role="group" aria-label="Clusters against checks and risks">
      <table>
        <thead>
          <tr>
            <th scope="col">Clusters</th>
            {checks.map((name) => (
              <th key={name} scope="col">
                <ListChecks size={12} aria-hidden /> {name}
              </th>
            ))}
            <th scope="col">Have a path to cluster-admin</th>
            {risks.map(([rule, title]) => (
              <th key={rule} scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {folds.map((fold) => (
            <tr key={fold.contexts[0]?.name}>
              <th scope="row">
                <Clusters fold={fold} view={{ screen: "overview" }} />
              </th>
              {checks.map((name) => {
                const { verdict = "unknown", violations = 0 } =
                  fold.profile.checks?.find((each) => each.name === name) ?? {};
                return (
                  <td key={name}>
                    <Link
                      className={`badge ${TONES[verdict]}`}
                      to={inContext(fold.contexts[0] as ContextInfo, { screen: "checks" })}
                    >
                      {verdict === "violated" ? count(violations, "violation") : capitalized(verdict)}
                    </Link>
                  </td>
                );
              })}
              <td>{countCell(fold, fold.profile.pathsToAdmin ?? 0, "error", { screen: "access-graph" })}</td>
              {risks.map(([rule]) => {
                const { subjects = 0, severity = "" } = fold.profile.risks?.find((each) => each.rule === rule) ?? {};
                return (
                  <td key={rule}>{countCell(fold, subjects, severity, { screen: "risks", params: { q: rule } })}</td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
