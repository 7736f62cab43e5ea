import type { ReactNode } from "react";

/** `className` lays out the columns, as it does for the rows below. */
export function TableHead({ className, titles }: { className: string; titles: readonly string[] }): ReactNode {
  return (
    <div className={`${className} table-head`} role="row">
      {titles.map((title) => (
        <span key={title} role="columnheader">
          {title}
        </span>
      ))}
    </div>
  );
}
