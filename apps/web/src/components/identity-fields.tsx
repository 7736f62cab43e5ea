import type { ViewParams } from "@rolegraph/links";
import type { ReactNode } from "react";
import { useNothing, useUsers } from "../data/completions.ts";
import { navigate, useParams } from "../routing/address.ts";
import { CompletingField, ParamField } from "../ui/completing-field.tsx";

export type Who = Pick<ViewParams, "user" | "group">;

/** The user and groups in the address, if it names any. */
export function useIdentity(): Who | undefined {
  const { user, group } = useParams();
  return user !== undefined || group.length > 0 ? { user, group } : undefined;
}

export function IdentityFields({ label }: { label: string }): ReactNode {
  const groups = useIdentity()?.group ?? [];
  const setGroups = (text: string): void => navigate({ params: { group: text.split(/,\s+/).filter(Boolean) } });
  return (
    <>
      <ParamField label={label} placeholder="A user name" param="user" useOptions={useUsers} />
      <CompletingField
        label="In groups"
        placeholder="developers, on-call"
        value={groups.join(", ")}
        useOptions={useNothing}
        onCommit={setGroups}
      />
    </>
  );
}
