import type { ContextStatus } from "@rolegraph/sources";
import { useEffect, useState } from "react";
import { apiUrl, contextUrl } from "./http.ts";
import { auditProgress } from "./progress.ts";
import { request } from "./request.ts";

const RECONNECT_MS = 2000;

/** Follows a context by server-sent events. Undefined until the first arrives. */
export function useContextStatus(context: string | undefined): ContextStatus | undefined {
  const [known, setKnown] = useState<{ context: string; status: ContextStatus }>();

  useEffect(() => {
    if (context === undefined) return;
    let events: EventSource | undefined;
    let timer: number | undefined;
    const disconnect = (): void => {
      events?.close();
      window.clearTimeout(timer);
    };
    const connect = (): void => {
      disconnect();
      // A browser gives one host six connections, which tabs in the background would use up.
      if (document.hidden) return;
      events = new EventSource(contextUrl(context, "events"));
      events.onmessage = ({ data }: MessageEvent<string>) => {
        const { progress, ...status } = JSON.parse(data) as ContextStatus;
        const next = { context, status };
        auditProgress.set(progress);
        setKnown((last) => (JSON.stringify(last) === JSON.stringify(next) ? last : next));
      };
      events.onerror = () => {
        disconnect();
        timer = window.setTimeout(connect, RECONNECT_MS);
        // An event stream hides its status code. A plain request tells an ended sign-in from an outage.
        request(apiUrl("contexts")).catch(() => undefined);
        const stale = {
          since: new Date().toISOString(),
          detail: "The connection to the Rolegraph server is lost.",
          hint: "Check that it is still running.",
        };
        setKnown((last) => (last?.context === context ? { context, status: { stale, ...last.status } } : last));
      };
    };
    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      disconnect();
      document.removeEventListener("visibilitychange", connect);
    };
  }, [context]);

  return known?.context === context ? known?.status : undefined;
}
