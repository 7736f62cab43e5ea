import { qualifiedName, type Subject, subjectOfIdentity, subjectOfUser } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { useAnswer } from "../data/use-answer.ts";
import { navigate, type ParamChanges } from "../routing/address.ts";
import { paramsOfSubject } from "../routing/destinations.ts";
import { CompletingField } from "../ui/completing-field.tsx";
import { useIdentity } from "./identity-fields.tsx";

export function spellSubject(subject: Subject): string {
  return `${subject.kind}/${qualifiedName(subject)}`;
}

function useSubjects(typed: string | undefined): readonly string[] {
  const asked = typed === undefined ? undefined : { q: typed.replace(/^(User|Group|ServiceAccount)\//, ""), limit: 12 };
  return useAnswer("subjects", asked).data?.items.map(({ subject }) => spellSubject(subject)) ?? [];
}

/** A text without a kind is a user's name. */
function subjectSpelled(text: string): Subject {
  const [, kind, name = text] = /^(User|Group|ServiceAccount)\/(.*)/s.exec(text) ?? [];
  return kind === "Group"
    ? { kind, name }
    : subjectOfUser(kind === "ServiceAccount" ? `system:serviceaccount:${name.replace("/", ":")}` : name);
}

/** The subject that the address names, if any. */
export function useSubject(): Subject | undefined {
  const who = useIdentity();
  return who && subjectOfIdentity({ user: who.user, groups: who.group });
}

/** One subject, kept in the address. A new one also makes the changes in `resets`. */
export function SubjectField({
  label,
  placeholder,
  resets,
}: {
  label: string;
  placeholder: string;
  resets?: ParamChanges;
}): ReactNode {
  const subject = useSubject();
  const commit = (text: string): void =>
    navigate({
      params: { ...resets, ...(text === "" ? { user: undefined, group: [] } : paramsOfSubject(subjectSpelled(text))) },
    });
  return (
    <div className="inline-field wide">
      <CompletingField
        label={label}
        placeholder={placeholder}
        value={subject ? spellSubject(subject) : ""}
        useOptions={useSubjects}
        onCommit={commit}
      />
    </div>
  );
}
