/** What the answers on a screen could not see. Each part reports it here, and the screen says it once. */
import { formatGap, type Gap, hidingGaps } from "@rolegraph/rbac";
import { useEffect, useId, useMemo } from "react";
import { Store, useStore } from "../routing/store.ts";

const reported = new Store<ReadonlyMap<string, readonly Gap[]>>(new Map());

/** For as long as the component is shown. Gives whether anything may be hidden. */
export function useReportedGaps(unread: readonly Gap[]): boolean {
  const id = useId();
  const text = JSON.stringify(hidingGaps(unread));
  useEffect(() => {
    if (text === "[]") return;
    reported.set(new Map(reported.get()).set(id, JSON.parse(text) as Gap[]));
    return () => reported.set(new Map([...reported.get()].filter(([key]) => key !== id)));
  }, [id, text]);
  return text !== "[]";
}

/** Goes with a list or a count that may lack something. */
export function Unread({ gaps }: { gaps: readonly Gap[] }): null {
  useReportedGaps(gaps);
  return null;
}

/** `own` and all that the screen's parts have reported, each once. */
export function useGapsOfScreen(own: readonly Gap[] | undefined): readonly Gap[] {
  const parts = useStore(reported);
  return useMemo(() => {
    const all = [...(own ?? []), ...[...parts.values()].flat()];
    return [...new Map(all.map((gap) => [formatGap(gap), gap])).values()];
  }, [own, parts]);
}
