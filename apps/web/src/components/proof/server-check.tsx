import type { ServerVerdict } from "@rolegraph/questions";
import { formatRequest, isUrlRequest, joinResource, type Identity, type Request } from "@rolegraph/rbac";
import { useQuery } from "@tanstack/react-query";
import { ServerCog } from "lucide-react";
import type { ReactNode } from "react";
import { contextUrl } from "../../data/http.ts";
import { getJson } from "../../data/request.ts";
import { useCluster, useSource } from "../../data/source.ts";
import { Button } from "../../ui/controls.tsx";
import { ErrorNotice, Notice } from "../../ui/states.tsx";

/** Offers the API server's own verdict, where there is an API server. */
export function ServerCheck({ identity, request }: { identity: Identity; request: Request }): ReactNode {
  const cluster = useCluster();
  const { status } = useSource();
  const target = isUrlRequest(request)
    ? { url: request.path }
    : { apiGroup: request.group, resource: joinResource(request), name: request.name, namespace: request.namespace };
  const url = contextUrl(cluster ?? "", "review", {
    user: identity.user,
    group: identity.groups,
    verb: request.verb,
    ...target,
  });
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["review", url],
    queryFn: async () => ({ ...(await getJson<ServerVerdict>(url)), revision: status?.revision }),
    enabled: false,
    gcTime: 0,
  });
  if (cluster === undefined) return null;
  return (
    <div className="stack tight">
      <div>
        <Button disabled={isFetching} onClick={() => void refetch()}>
          <ServerCog size={14} aria-hidden /> Check with the API server
        </Button>
      </div>
      <div role="status">
        <ErrorNotice error={error} />
        {data && !error && (
          <Notice tone={data.agrees ? "good" : "warning"}>
            <b>The API server says {data.allowed ? "yes" : "no"}</b> to {formatRequest(request)}. {data.explanation}
            {data.revision !== status?.revision && " The cluster has changed since."}
            {data.reason && <p className="muted small">{data.reason}</p>}
          </Notice>
        )}
      </div>
    </div>
  );
}
