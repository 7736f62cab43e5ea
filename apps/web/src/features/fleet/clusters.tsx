import { partialWarning } from "@rolegraph/rbac";
import type { ContextInfo } from "@rolegraph/sources";
import { Server } from "lucide-react";
import type { ReactNode } from "react";
import { paramsOfContext } from "../../data/requested-source.ts";
import type { Destination } from "../../routing/address.ts";
import { toSource, withParams } from "../../routing/destinations.ts";
import { Folded } from "../../ui/folded.tsx";
import { Link } from "../../ui/link.tsx";
import type { Fold } from "./use-fleet.ts";

const FIRST_SHOWN = 4;

export function inContext(context: ContextInfo, view: Destination): Destination {
  return withParams(view, { ...toSource("overview", paramsOfContext(context)).params, ...view.params });
}

/** The names of a fold, each a link to `view` in that cluster. */
export function Clusters({ fold: { contexts, profile }, view }: { fold: Fold; view: Destination }): ReactNode {
  return (
    <div className="row wrap clusters">
      <Folded first={FIRST_SHOWN}>
        {contexts.map((context) => (
          <Link key={context.name} className="ref" to={inContext(context, view)}>
            <Server size={14} color="var(--accent)" aria-hidden />
            <span>{context.name}</span>
          </Link>
        ))}
      </Folded>
      {profile.partial && (
        <span className="badge warning" title={partialWarning(profile)}>
          Partial
        </span>
      )}
    </div>
  );
}
