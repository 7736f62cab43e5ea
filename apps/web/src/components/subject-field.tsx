import { type AnswerSource, useSource } from "../data/source.ts";
import { useMutation } from "@tanstack/react-query";
import {
  describeError,
  nameInTyped,
  qualifiedName,
  type Subject,
  subjectOfIdentity,
  subjectTyped,
} from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { askSource, useAnswer } from "../data/use-answer.ts";
import { navigate, type ParamChanges } from "../routing/address.ts";
import { paramsOfSubject } from "../routing/destinations.ts";
import { CompletingField } from "../ui/completing-field.tsx";
import { useIdentity } from "./identity-fields.tsx";

const NAMESAKES = 2000;

export function spellSubject(subject: Subject): string {
  return `${subject.kind}/${qualifiedName(subject)}`;
}

function useSubjects(typed: string | undefined): readonly string[] {
  const asked = typed === undefined ? undefined : { q: nameInTyped(typed), limit: 12 };
  return useAnswer("subjects", asked).data?.items.map(({ subject }) => spellSubject(subject)) ?? [];
}

/** A source that cannot list its subjects, as one that is down, leaves only the spelling to go by. */
export async function subjectIn(source: AnswerSource, text: string): Promise<Subject> {
  const listed = await askSource(source, "subjects", { q: nameInTyped(text), limit: NAMESAKES }).catch(() => undefined);
  return subjectTyped(text, listed?.items.map(({ subject }) => subject) ?? []);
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
  stacked,
}: {
  label: string;
  placeholder: string;
  resets?: ParamChanges;
  /** The label stands above the field. */
  stacked?: boolean;
}): ReactNode {
  const subject = useSubject();
  const source = useSource();
  const { mutate, error } = useMutation({
    async mutationFn(text: string) {
      const who = text === "" ? { user: undefined, group: [] } : paramsOfSubject(await subjectIn(source, text));
      navigate({ params: { ...resets, ...who } });
    },
  });
  return (
    <div className={stacked ? undefined : "inline-field wide"}>
      <CompletingField
        label={label}
        placeholder={placeholder}
        value={subject ? spellSubject(subject) : ""}
        useOptions={useSubjects}
        onCommit={mutate}
        fault={error ? `${error.message} ${describeError(error).hint}` : undefined}
      />
    </div>
  );
}
