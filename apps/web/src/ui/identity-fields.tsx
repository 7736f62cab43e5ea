import type { ReactNode } from "react";
import { navigate, useAddress } from "../app/address.ts";
import { useNothing, useUsers } from "../data/completions.ts";
import { CompletingField, ParamField } from "./completing-field.tsx";

/** The user and groups in the address, if it names any. */
export function useIdentity(): { user?: string; group: string[] } | undefined {
  const { params } = useAddress();
  return params.has("user") || params.has("group")
    ? { user: params.get("user") ?? undefined, group: params.getAll("group") }
    : undefined;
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
