/** Where one subject has access, and where one role differs. */
import { compact, count, joinWords, type PolicyRule, type Subject, uncovered } from "@rolegraph/rbac";
import type { ComponentProps, ReactNode } from "react";
import { toRole, toSubject } from "../../routing/destinations.ts";
import { OrNone } from "../../ui/or-none.tsx";
import { KindIcon } from "../../ui/ref.tsx";
import { RuleList } from "../../ui/rule-list.tsx";
import { Clusters } from "./clusters.tsx";
import { type FleetState, type Fold, foldEqual, type Profile } from "./use-fleet.ts";

type FoldCardProps = ComponentProps<typeof Clusters> & { readonly badge: ReactNode; readonly children: ReactNode };

function FoldCard({ badge, children, ...clusters }: FoldCardProps): ReactNode {
  return (
    <li className="card clipped fleet-card">
      <header className="row">
        <div className="grow">
          <Clusters {...clusters} />
        </div>
        {badge}
      </header>
      {children}
    </li>
  );
}

export function SubjectAcrossFleet({
  profiles,
  subject,
}: Pick<FleetState, "profiles"> & { subject: Subject }): ReactNode {
  const claimsOf = ({ roles, superuser }: Profile): string => JSON.stringify([roles, superuser]);
  const hasAccess = ({ profile }: Fold): number => Number(Boolean(profile.roles?.length));
  return (
    <ul className="stack" aria-label={`Access of ${subject.name}`}>
      {foldEqual(profiles, (a, b) => claimsOf(a) === claimsOf(b))
        .sort((a, b) => hasAccess(b) - hasAccess(a))
        .map((fold) => (
          <FoldCard
            key={fold.contexts[0]?.name}
            fold={fold}
            view={toSubject(subject)}
            badge={fold.profile.superuser && <span className="badge error">Always allowed</span>}
          >
            <OrNone noun="binding" none="No binding gives it more than everyone has." unread={fold.profile.unread}>
              {(fold.profile.roles ?? []).map(({ role, namespaces, namespaceCount, allows }, index) => (
                <div key={index} className="fleet-role">
                  <b className="ref">
                    <KindIcon kind={role.kind} /> {role.name}
                  </b>
                  <span>
                    {namespaceCount === 0 ? (
                      <span className="badge warning">Cluster-wide</span>
                    ) : (
                      `in ${namespaceCount > 4 ? count(namespaceCount, "namespace") : joinWords(namespaces)}`
                    )}
                  </span>
                  <span className="muted small">{allows}</span>
                </div>
              ))}
            </OrNone>
          </FoldCard>
        ))}
    </ul>
  );
}

export function RoleAcrossFleet({ profiles, role }: Pick<FleetState, "profiles"> & { role: string }): ReactNode {
  const beyond = (own: Profile, other: Profile): PolicyRule[] => uncovered(own.rules ?? [], other.rules ?? []);
  const folds = foldEqual(
    profiles,
    (a, b) => a.hasRole === b.hasRole && beyond(a, b).length + beyond(b, a).length === 0,
  );
  const usual = folds.find(({ profile }) => profile.hasRole);
  return (
    <ul className="stack" aria-label={`Variants of ${role}`}>
      {folds.map((fold) => {
        const { profile } = fold;
        const badge = !profile.hasRole
          ? profile.unread.length > 0
            ? "Unknown"
            : "Missing"
          : fold !== usual
            ? "Differs"
            : folds.length > 1
              ? "The most common"
              : "The same in all";
        return (
          <FoldCard
            key={fold.contexts[0]?.name}
            fold={fold}
            view={toRole({ name: role })}
            badge={<span className={`badge ${fold === usual ? "good" : "warning"}`}>{badge}</span>}
          >
            {fold === usual && (
              <p className="pad muted">
                {count(profile.rules?.length ?? 0, "rule")}, after aggregation.
                {folds.length > 1 && " The others are shown against these."}
              </p>
            )}
            {usual && fold !== usual && profile.hasRole && (
              <>
                <RuleList rules={compact(beyond(profile, usual.profile))} mark="gained" />
                <RuleList rules={compact(beyond(usual.profile, profile))} mark="lost" />
              </>
            )}
          </FoldCard>
        );
      })}
    </ul>
  );
}
