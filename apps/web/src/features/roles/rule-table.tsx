import type { AnswerOf, ItemOf } from "@rolegraph/questions";
import { count, RULE_STATUS_NOTES, ruleKey, shortHash } from "@rolegraph/rbac";
import { Fragment, type ReactNode } from "react";
import { OriginLink } from "../../components/source-link.tsx";
import { toRole } from "../../routing/destinations.ts";
import { Link } from "../../ui/link.tsx";
import { Ref } from "../../ui/ref.tsx";
import { Groups, Resources, Verbs } from "../../ui/rule.tsx";
import { TableHead } from "../../ui/table-head.tsx";
import { sectionStart, VirtualList } from "../../ui/virtual-list.tsx";

const MAX_ORIGINS = 6;
const MAX_VIA = 3;
const MAX_WORDS = 24;
const RULE_STATUS_LABELS = {
  written: "",
  kept: "Own rule, kept for now",
  stored: "Stored, no feeder explains it",
  uncertain: "Own rule, in a cycle",
};

/** Names a rule by its content, so that a selection survives changes to the rules around it. */
export function ruleId({ rule }: ItemOf<"role-rules">): string {
  return shortHash(ruleKey(rule));
}

function Origin({ origin }: { origin: ItemOf<"role-rules">["origins"][number] }): ReactNode {
  const [chain = []] = origin.chains;
  const via = chain.slice(0, -1).reverse();

  const standing = origin.standing !== "written" && (
    <span className="badge warning" title={RULE_STATUS_NOTES[origin.standing]}>
      {RULE_STATUS_LABELS[origin.standing]}
    </span>
  );
  if (chain.length === 0) {
    return (
      <div>
        {standing} <OriginLink origin={origin} />
      </div>
    );
  }
  return (
    <div>
      <Ref to={origin} /> {standing}
      {via.length > 0 && (
        <span className="via muted small">
          {via.slice(0, MAX_VIA).map((name) => (
            <Fragment key={name}>
              {" "}
              → <Link to={toRole({ name })}>{name}</Link>
            </Fragment>
          ))}
          {via.length > MAX_VIA && " → …"}
        </span>
      )}
    </div>
  );
}

interface Props {
  readonly answer: AnswerOf<"role-rules">;
  readonly feeder: string | undefined;
  readonly selected: string | undefined;
  readonly onMore: () => void;
}

export function RuleTable({ answer: { items, total, only, shared }, feeder = "", selected, onMore }: Props): ReactNode {
  const sectionOf = ({ given }: ItemOf<"role-rules">): string => {
    if (given === "only") return `Only ${feeder} gives ${count(only, "rule")}`;
    return given === "shared" ? `Others also give ${count(shared, "rule")} of ${feeder}` : "From other feeders";
  };

  return (
    <VirtualList
      label="Rules"
      role="table"
      header={<TableHead className="rule-row" titles={["Resources", "API group", "Verbs", "Comes from"]} />}
      items={items}
      total={total}
      onMore={onMore}
      rowHeight={36}
      resetKey={feeder}
    >
      {(item, index) => {
        const id = ruleId(item);
        const section = only + shared > 0 && sectionStart(items, index, sectionOf);
        return (
          <>
            {section && (
              <div className="table-section" role="row">
                <span role="cell">{section}</span>
              </div>
            )}
            <div className={`rule-row ${item.given ?? ""} ${id === selected ? "selected" : ""}`} role="row">
              <span role="cell">
                <Link
                  className="select"
                  to={{ params: { rule: id === selected ? undefined : id, feeder: undefined } }}
                  current={id === selected}
                >
                  <Resources rule={item.rule} limit={id === selected ? undefined : MAX_WORDS} />
                </Link>
              </span>
              <span role="cell" className="muted">
                <Groups rule={item.rule} />
              </span>
              <span role="cell">
                <Verbs verbs={item.rule.verbs} />
              </span>
              <span role="cell" className="origins">
                {item.origins.slice(0, id === selected ? undefined : MAX_ORIGINS).map((origin, at) => (
                  <Origin key={at} origin={origin} />
                ))}
                {id !== selected && item.origins.length > MAX_ORIGINS && (
                  <span className="muted small">and {item.origins.length - MAX_ORIGINS} more: select the rule</span>
                )}
              </span>
            </div>
          </>
        );
      }}
    </VirtualList>
  );
}
