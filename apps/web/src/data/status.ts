import type { ContextStatus } from "@rolegraph/sources";
import { useEffect, useState } from "react";
import { contextUrl } from "./http.ts";
import { auditProgress } from "./progress.ts";
import { request } from "./request.ts";

const RECONNECT_MS = 2000;

/** Ends when the stream does. An EventSource would do, if it could send the header that holds the session. */
async function readEvents(url: string, signal: AbortSignal, onData: (data: string) => void): Promise<void> {
  const reader = (await request(url, { signal })).body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk?.value !== undefined; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data: ")) onData(line.slice("data: ".length));
  }
}

/** Follows a context by server-sent events. Undefined until the first arrives. */
export function useContextStatus(context: string | undefined): ContextStatus | undefined {
  const [known, setKnown] = useState<{ context: string; status: ContextStatus }>();

  useEffect(() => {
    if (context === undefined) return;
    let connection: AbortController | undefined;
    let timer: number | undefined;
    const disconnect = (): void => {
      connection?.abort();
      window.clearTimeout(timer);
    };
    const connect = (): void => {
      disconnect();
      // A browser gives one host six connections, which tabs in the background would use up.
      if (document.hidden) return;
      const { signal } = (connection = new AbortController());
      const onData = (data: string): void => {
        const { progress, ...status } = JSON.parse(data) as ContextStatus;
        const next = { context, status };
        auditProgress.set(progress);
        setKnown((last) => (JSON.stringify(last) === JSON.stringify(next) ? last : next));
      };
      const onEnd = (): void => {
        if (signal.aborted) return;
        timer = window.setTimeout(connect, RECONNECT_MS);
        const stale = {
          since: new Date().toISOString(),
          detail: "The connection to the Rolegraph server is lost.",
          hint: "Check that it is still running.",
        };
        setKnown((last) => (last?.context === context ? { context, status: { stale, ...last.status } } : last));
      };
      readEvents(contextUrl(context, "events"), signal, onData).then(onEnd, onEnd);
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
