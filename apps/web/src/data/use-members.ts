import { MEMBERS_WITHHELD } from "@rolegraph/links";
import type { Source } from "@rolegraph/sources";
import { useMemo } from "react";
import { useParam } from "../routing/address.ts";
import { useStore } from "../routing/store.ts";
import { membersDraft } from "./drafts.ts";
import { useSettled } from "./use-settled.ts";

/** The source with the member lists of this tab or else of the link. They are laid over the source in the worker, and go to no server. */
export function useMembersOver(base: Source, key: string): Source {
  const draft = useSettled(useStore(membersDraft), 200);
  const data = useParam("members");
  return useMemo((): Source => {
    const { files, source, userPrefix, groupPrefix } = draft;
    if (files.length > 0 && source === key) return { kind: "members", base, input: { files }, userPrefix, groupPrefix };
    return data === undefined
      ? base
      : { kind: "shared-members", base, data: data === MEMBERS_WITHHELD ? undefined : data };
  }, [base, key, draft, data]);
}
