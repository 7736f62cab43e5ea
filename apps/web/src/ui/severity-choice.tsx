import { SEVERITIES, type Severity } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { Segments } from "./link.tsx";
import { SeverityIcon } from "./states.tsx";

const TITLES = { error: "Errors", warning: "Warnings", note: "Notes" };

export function SeverityChoice({
  counts,
  titles = TITLES,
}: {
  counts?: Readonly<Record<Severity, number>>;
  titles?: Readonly<Record<Severity, string>>;
}): ReactNode {
  const choices = SEVERITIES.map((value) => ({
    value,
    label: `${titles[value]} ${counts?.[value] ?? ""}`,
    icon: <SeverityIcon severity={value} label="" size={13} />,
  }));
  return <Segments label="Severity" param="severity" choices={[{ value: undefined, label: "All" }, ...choices]} />;
}
