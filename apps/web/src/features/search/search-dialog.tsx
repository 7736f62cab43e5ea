import { Unread } from "../../ui/unread.tsx";
import type { ItemOf } from "@rolegraph/questions";
import { keyOf, qualifiedName, subjectOfUser } from "@rolegraph/rbac";
import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { useSource } from "../../data/source.ts";
import { askSource, useAnswer } from "../../data/use-answer.ts";
import { navigate, type Destination } from "../../routing/address.ts";
import { toObject, toSubject } from "../../routing/destinations.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { KindIcon } from "../../ui/ref.tsx";
import "./search.css";

const SHOWN = 30;

function targetOf(hit: ItemOf<"search">): Destination {
  if (hit.runsAs) return toSubject(hit.runsAs);
  return hit.kind === "Resource" ? { screen: "who-can", params: { verb: "get", resource: hit.name } } : toObject(hit);
}

function captionOf({ kind, runsAs }: ItemOf<"search">): string {
  return runsAs ? `${kind}, runs as ${runsAs.name}` : kind === "Resource" ? "Who can get it" : kind;
}

export function SearchDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [q, setQ] = useState("");
  const source = useSource();
  // Until the user moves, the best hit is chosen, whichever item the list mounted first.
  const [chosen, setChosen] = useState("");
  const moved = useRef(false);
  const { data, error, isPlaceholderData } = useAnswer("search", { q, limit: SHOWN });
  const hits = data?.items ?? [];
  const typed = subjectOfUser(q.trim());
  const typedUser = q.trim() !== "" && data !== undefined;
  const values = [...hits.map((_, index) => `hit-${index}`), "user"];
  const go = (target: Destination): void => {
    onClose();
    navigate(target);
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    moved.current = /^(Arrow(Up|Down)|Home|End)$/.test(event.key);
    if (event.key !== "Enter" || (data && !isPlaceholderData)) return;
    // The results on show belong to an earlier text.
    event.preventDefault();
    askSource(source, "search", { q, limit: 1 }).then(
      ({ items: [best] }) => go(best ? targetOf(best) : toSubject(typed)),
      onClose,
    );
  };

  return (
    <Dialog title="Search" bare onClose={onClose}>
      <Command
        className="search-box"
        label="Search everything"
        shouldFilter={false}
        loop
        value={values.includes(chosen) ? chosen : values[0]}
        onValueChange={(value) => moved.current && setChosen(value)}
        onKeyDown={onKeyDown}
        onPointerMoveCapture={() => (moved.current = true)}
      >
        <div className="row">
          <Search size={16} className="muted" aria-hidden />
          <Command.Input
            value={q}
            onValueChange={(text) => {
              setQ(text);
              setChosen("");
            }}
            placeholder="Search roles, subjects, workloads, bindings and resources"
          />
        </div>
        <Command.List aria-busy={isPlaceholderData}>
          {hits.map((hit, index) => (
            <Command.Item key={keyOf(hit)} className="option" value={values[index]} onSelect={() => go(targetOf(hit))}>
              <KindIcon kind={hit.kind} />
              <span className="grow clip">{qualifiedName(hit)}</span>
              <span className="muted small">{captionOf(hit)}</span>
            </Command.Item>
          ))}
          {typedUser && (
            <Command.Item className="option" value="user" onSelect={() => go(toSubject(typed))}>
              <KindIcon kind={typed.kind} />
              <span className="grow clip">
                See what {typed.kind === "User" ? "a user" : "an account"} called "{qualifiedName(typed)}" may do
              </span>
            </Command.Item>
          )}
        </Command.List>
        <Unread gaps={data?.unread ?? []} />
        <p className="muted small">
          {error?.message ??
            (data && data.total > SHOWN
              ? `The first ${SHOWN} of ${data.total}. Type more to narrow them.`
              : "↑ ↓ to move, Enter to open, Esc to close")}
        </p>
      </Command>
    </Dialog>
  );
}
