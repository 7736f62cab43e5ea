import { hidingGaps, SEVERITIES, type Gap, type Severity } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { Segments } from "./link.tsx";
import { SeverityIcon } from "./states.tsx";

const TITLES = { error: "Errors", warning: "Warnings", note: "Notes" };

interface Props {
  readonly answer: { readonly counts: Readonly<Record<Severity, number>>; readonly unread: readonly Gap[] } | undefined;
  readonly titles?: Readonly<Record<Severity, string>>;
}

export function SeverityChoice({ answer, titles = TITLES }: Props): ReactNode {
  const choices = SEVERITIES.map((value) => ({
    value,
    label: `${titles[value]} ${answer ? shortCount(answer.counts[value], answer.unread, "") : ""}`,
    icon: <SeverityIcon severity={value} label="" size={13} />,
  }));
  return <Segments label="Severity" param="severity" choices={[{ value: undefined, label: "All" }, ...choices]} />;
}

/** A count for a tab or a badge: "3+", or `none`, while more may be unread. */
export function shortCount(amount: number, unread: readonly Gap[], none = "none seen"): string {
  return hidingGaps(unread).length === 0 ? String(amount) : amount === 0 ? none : `${amount}+`;
}
