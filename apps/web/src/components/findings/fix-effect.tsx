import { count, formatRef, keyOf, type PolicyRule } from "@rolegraph/rbac";
import type { Source } from "@rolegraph/sources";
import { type ReactNode, useMemo } from "react";
import { useSource } from "../../data/source.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { idOf } from "../../data/worker-client.ts";
import { RuleList } from "../../ui/rule-list.tsx";
import { Notice } from "../../ui/states.tsx";
import { Answered } from "../answered.tsx";

const SHOWN = 5;

interface Affected {
  readonly key: string;
  readonly title: string;
  readonly gained: readonly PolicyRule[];
  readonly lost: readonly PolicyRule[];
}

function AffectedList({ first, total, noun }: { first: readonly Affected[]; total: number; noun: string }): ReactNode {
  return (
    <ul className="stack tight">
      {first.map(({ key, title, gained, lost }) => (
        <li key={key}>
          <b className="small">{title}</b>
          <RuleList rules={gained} mark="gained" />
          <RuleList rules={lost} mark="lost" />
        </li>
      ))}
      {total > first.length && <li className="muted small">and {count(total - first.length, `more ${noun}`)}</li>}
    </ul>
  );
}

/** Who gains and loses what, if `fixed` takes the place of the source. Where nobody does yet, which roles do. */
export function FixEffect({ fixed }: { fixed: Source }): ReactNode {
  const shown = useSource();
  const source = useMemo(
    () => ({ ...shown, key: `${shown.key}/fix/${idOf(fixed)}`, answeredBy: undefined, description: fixed }),
    [shown, fixed],
  );
  const query = useAnswer("diff", { limit: SHOWN }, source);
  return (
    <Answered query={query} what="Working out who gains and loses">
      {({ sentence, items, total, roles }) => (
        <section className="stack tight" aria-label="What the fix changes">
          <Notice tone={[...items, ...roles].some(({ gained }) => gained.length > 0) ? "warning" : "note"}>
            {sentence}
          </Notice>
          {total > 0 ? (
            <AffectedList
              noun="subject"
              total={total}
              first={items.map(({ subject, namespace, gained, lost }) => ({
                key: `${keyOf(subject)}/${namespace ?? ""}`,
                title: `${formatRef(subject)}, ${namespace === undefined ? "cluster-wide" : `in ${namespace}`}`,
                gained,
                lost,
              }))}
            />
          ) : (
            <AffectedList
              noun="role"
              total={roles.length}
              first={roles.slice(0, SHOWN).map((role) => ({ ...role, key: keyOf(role), title: formatRef(role) }))}
            />
          )}
        </section>
      )}
    </Answered>
  );
}
