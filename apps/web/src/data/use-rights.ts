/** Takes from this tab whatever a viewer may no longer read. */
import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { cancelWork } from "./cancel.ts";
import { apiUrl } from "./http.ts";
import { dropReceipts, heldReceipts } from "./receipts.ts";
import { getJson } from "./request.ts";

/** The server renews a verdict after 5.4 seconds if it is asked, so two of these pauses must fit in the rest of ten. */
const PAUSE_MS = 1500;
const TIMEOUT_MS = 3000;
/** A request that fails is tried once more. After that the rights count as lost. */
const TRIES = 2;
/** The only queries that hold nothing of a cluster. */
const KEPT_QUERIES: readonly unknown[] = ["server", "code"];

/**
 * A number that grows when the viewer's rights change, or cannot be confirmed. The answers and the workers are gone by
 * then, and whatever is drawn with the number as its key starts afresh.
 */
export function useRightsEpoch(hasViewer: boolean): number {
  const client = useQueryClient();
  const [epoch, setEpoch] = useState(0);
  useEffect(() => {
    if (!hasViewer) return;
    let [failures, isAsking] = [0, false];
    const confirm = async (): Promise<void> => {
      const receipts = heldReceipts().join(",");
      if (isAsking || document.hidden || receipts === "") return;
      isAsking = true;
      const answer = await getJson<{ isCurrent: boolean }>(
        apiUrl("rights", { receipts }),
        AbortSignal.timeout(TIMEOUT_MS),
      ).catch(() => undefined);
      [failures, isAsking] = [answer ? 0 : failures + 1, false];
      if (answer?.isCurrent ?? failures < TRIES) return;
      dropReceipts();
      client.removeQueries({ predicate: ({ queryKey }) => !KEPT_QUERIES.includes(queryKey[0]) });
      cancelWork();
      setEpoch((last) => last + 1);
    };
    const check = (): void => void confirm();
    const timer = window.setInterval(check, PAUSE_MS);
    document.addEventListener("visibilitychange", check);
    return () => {
      window.clearInterval(timer);
      document.removeEventListener("visibilitychange", check);
    };
  }, [hasViewer, client]);
  return epoch;
}
