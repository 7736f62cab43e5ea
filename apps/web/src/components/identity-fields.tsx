import type { ViewParams } from "@rolegraph/links";
import { unique } from "@rolegraph/rbac";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { useNothing } from "../data/completions.ts";
import { navigate, useParams } from "../routing/address.ts";
import { CompletingField } from "../ui/completing-field.tsx";

export type Who = Pick<ViewParams, "user" | "group">;

/** The user and groups in the address, if it names any. */
export function useIdentity(): Who | undefined {
  const { user, group } = useParams();
  return user !== undefined || group.length > 0 ? { user, group } : undefined;
}

export function GroupsField(): ReactNode {
  const groups = useIdentity()?.group ?? [];
  const setGroups = (group: readonly string[]): void => navigate({ params: { group } });
  return (
    <>
      {/* A group's name may hold any character, as CN=ops,OU=x does, so groups are added one at a time. */}
      <CompletingField
        label="In group"
        placeholder={groups.length > 0 ? "Add another" : "A group name"}
        value=""
        useOptions={useNothing}
        onCommit={(name) => setGroups(unique([...groups, name]))}
      />
      {groups.length > 0 && (
        <div className="row wrap chosen-groups">
          {groups.map((name) => (
            <button
              key={name}
              className="badge accent"
              aria-label={`Remove the group ${name}`}
              onClick={() => setGroups(groups.filter((each) => each !== name))}
            >
              {name} <X size={12} aria-hidden />
            </button>
          ))}
        </div>
      )}
    </>
  );
}
