import type { PolicyTexts } from "@rolegraph/questions";
import { useMemo } from "react";
import { useParam } from "../routing/address.ts";
import { useStore } from "../routing/store.ts";
import { POLICY_FILE, policyDraft, typingPause } from "./drafts.ts";
import { sizeOf } from "./file-draft.ts";
import { useSettled } from "./use-settled.ts";

/** The policy files in force: the link's, else those in this tab's editor. Undefined without any. */
export function usePolicy(): PolicyTexts | undefined {
  const { files: typed } = useStore(policyDraft);
  const files = useSettled(typed, typingPause(sizeOf(typed)));
  const shared = useParam("policy");
  return useMemo(() => {
    const filled = (shared === undefined ? files : [{ name: POLICY_FILE, text: shared }]).filter(({ text }) =>
      /\S/.test(text),
    );
    return filled.length > 0
      ? { policy: filled.map(({ text }) => text), file: filled.map(({ name }) => name) }
      : undefined;
  }, [files, shared]);
}
