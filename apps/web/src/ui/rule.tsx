import { formatGroup, quoted, type PolicyRule } from "@rolegraph/rbac";
import type { ReactNode } from "react";
import { Breakable } from "./breakable.tsx";

const READING = new Set(["get", "list", "watch"]);

/** `star` is for where no column heading tells what it stands for. */
export function Verbs({ verbs, star = "*" }: { verbs: readonly string[]; star?: string }): ReactNode {
  return (
    <span className="tokens">
      {verbs.map((verb, index) => (
        <span key={index} className={`token ${verb === "*" ? "wild" : READING.has(verb) ? "" : "write"}`}>
          {verb === "*" ? star : verb}
        </span>
      ))}
    </span>
  );
}

function Words({ words, limit = Infinity }: { words: readonly string[]; limit?: number }): ReactNode {
  if (words.includes("*")) return <span className="token wild">*</span>;
  const more = words.length - limit;
  return (
    <span title={more > 0 ? words.join(", ") : undefined}>
      <Breakable text={words.slice(0, limit).join(", ")} />
      {more > 0 && ` and ${more} more`}
    </span>
  );
}

export function Groups({ rule }: { rule: PolicyRule }): ReactNode {
  return rule.nonResourceURLs ? "URL" : <Words words={(rule.apiGroups ?? []).map(formatGroup)} />;
}

/** `limit` is for a row that opens to show all. */
export function Resources({ rule, limit }: { rule: PolicyRule; limit?: number }): ReactNode {
  return (
    <>
      <Words words={rule.nonResourceURLs ?? rule.resources ?? []} limit={limit} />
      {rule.resourceNames && (
        <span className="muted">
          {" "}
          named <Words words={quoted(rule.resourceNames)} limit={limit} />
        </span>
      )}
    </>
  );
}

/** Resources and groups where no column heading tells what a star stands for. */
export function Target({ rule }: { rule: PolicyRule }): ReactNode {
  const star = (words: string): ReactNode => <span className="token wild">{words}</span>;
  if (rule.nonResourceURLs?.includes("*")) return star("every URL");
  return (
    <>
      {rule.resources?.includes("*") && !rule.resourceNames ? star("every resource") : <Resources rule={rule} />}{" "}
      <span className="muted">· {rule.apiGroups?.includes("*") ? star("every group") : <Groups rule={rule} />}</span>
    </>
  );
}

/** A rule in one narrow block. */
export function Rule({ rule }: { rule: PolicyRule }): ReactNode {
  return (
    <div className="stack tight" style={{ gap: 3, overflowWrap: "anywhere" }}>
      <div>
        <Target rule={rule} />
      </div>
      <Verbs verbs={rule.verbs} star="every verb" />
    </div>
  );
}
