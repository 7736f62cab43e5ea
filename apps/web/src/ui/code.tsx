import { useEffect, useRef, type ReactNode } from "react";
import { CopyButton } from "./controls.tsx";

interface Props {
  readonly text: string;
  readonly label: string;
  readonly wrapped?: boolean;
  /** Stands at the end of a line, and is not copied. */
  readonly noteOf?: (index: number) => string | undefined;
  readonly markOf?: (line: string, index: number) => "marked" | "added" | "removed" | undefined;
}

const MAX_LINES = 2000;

/** YAML to read and copy. The first marked line is scrolled into view. */
export function Code({ text, label, wrapped, markOf, noteOf }: Props): ReactNode {
  const block = useRef<HTMLPreElement>(null);
  const lines = text.trimEnd().split("\n");
  const firstMarked = lines.findIndex((line, index) => markOf?.(line, index) === "marked");
  useEffect(() => {
    block.current?.children[firstMarked]?.scrollIntoView({ block: "center", inline: "start" });
  }, [firstMarked]);

  return (
    <div className="code-block">
      <pre ref={block} className={wrapped ? "code wrapped" : "code"} tabIndex={0} role="group" aria-label={label}>
        {lines.slice(0, MAX_LINES).map((line, index) => {
          const key = /^[-+ ]*[\w./-]+:(?= |$)/.exec(line)?.[0] ?? "";
          // The rest of a wrapped line stays under its own key, so that it cannot pass for another level.
          const indent = `${line.search(/[^- ]|$/) + 2}ch`;
          return (
            <span
              key={index}
              className={markOf?.(line, index)}
              data-note={noteOf?.(index)}
              style={wrapped ? { textIndent: `-${indent}`, paddingLeft: `calc(12px + ${indent})` } : undefined}
            >
              <span className="key">{key}</span>
              {line.slice(key.length)}
              {"\n"}
            </span>
          );
        })}
        {lines.length > MAX_LINES && <span className="key">… Copy it to get the rest.</span>}
      </pre>
      <CopyButton text={text} label={`Copy ${label}`} />
    </div>
  );
}
