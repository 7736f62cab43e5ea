import type { ReactNode } from "react";
import { useSource } from "../../data/source.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { Store, useStore } from "../../routing/store.ts";
import { Button } from "../../ui/controls.tsx";

/** Beyond so many roles and bindings a plan takes seconds, and would keep the other audits waiting. */
const PLANNED_UNASKED = 5000;
const askedFor = new Store<string | undefined>(undefined);

/** Whether to plan fixes for this source: it is small, or the user has asked. */
export function useIsPlanWanted(): boolean {
  const { key } = useSource();
  const { roles = Infinity, bindings = 0 } = useAnswer("summary", {}).data?.counts ?? {};
  return useStore(askedFor) === key || roles + bindings <= PLANNED_UNASKED;
}

export function AskToPlan(): ReactNode {
  const { key } = useSource();
  return (
    <p className="pad">
      <Button onClick={() => askedFor.set(key)}>Plan the fixes</Button>{" "}
      <span className="muted">On a cluster of this size, that takes some seconds.</span>
    </p>
  );
}
