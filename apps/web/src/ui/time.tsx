import type { ReactNode } from "react";

const FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** In the reader's own zone. A text that is no time stays as it is. */
export function localTime(time: string): string {
  return Number.isNaN(Date.parse(time)) ? time : FORMAT.format(new Date(time));
}

export function Time({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={at}>
      {localTime(at)}
    </time>
  );
}
