import type { AnswerOf, ItemOf } from "@rolegraph/questions";
import { count, formatRef, keyOf, type Route } from "@rolegraph/rbac";
import { Eye, ScrollText } from "lucide-react";
import { Fragment, type ReactNode, useState } from "react";
import { Answered } from "../../components/answered.tsx";
import { FindingItem, keyOfFinding } from "../../components/findings/finding.tsx";
import { Problems } from "../../components/problems.tsx";
import { RoleGraph } from "../../components/role-graph/role-graph.tsx";
import { RolePanels } from "../../components/role-graph/role-panels.tsx";
import { useSource } from "../../data/source.ts";
import { readUsage, useUsage } from "../../data/usage.ts";
import { useAnswer, usePagedAnswer } from "../../data/use-answer.ts";
import { usePolicy } from "../../data/use-policy.ts";
import { inWorker } from "../../data/worker-client.ts";
import { type Destination, navigate, useParams } from "../../routing/address.ts";
import { toRole, toSubject, withParams } from "../../routing/destinations.ts";
import { Button, CopyButton } from "../../ui/controls.tsx";
import { FileButton } from "../../ui/file-button.tsx";
import { Folded, More } from "../../ui/folded.tsx";
import { ButtonLink, TextLink } from "../../ui/link.tsx";
import { Ref } from "../../ui/ref.tsx";
import { RuleList } from "../../ui/rule-list.tsx";
import { Notice } from "../../ui/states.tsx";
import { CheckChanges } from "./check-changes.tsx";
import { GateVerdict } from "./gate-verdict.tsx";
import { ReplayedLog } from "./replay.tsx";
import { RiskChanges } from "./risk-changes.tsx";

const MEMBERS_SHOWN = 8;
const ROLES_SHOWN = 60;
const HINTS_SHOWN = 3;

function afterwards(target: Destination): Destination {
  return withParams(target, { after: true });
}

function firstAffected(
  [group]: readonly ItemOf<"diff-groups">[],
  roles: AnswerOf<"diff-groups">["roles"],
): Destination {
  const [member] = group?.members ?? [];
  if (member) return toSubject(member.subject, member.namespace ?? "");
  const role = roles.find(({ gained }) => gained.length > 0);
  return role ? toRole(role) : { screen: "overview" };
}

function Routes({ routes }: { routes: readonly Route[] }): ReactNode {
  return routes.map(({ binding, role, chains: [chain = []] }, index) => (
    <span key={index} className="muted small">
      {binding.name} → <TextLink to={afterwards(toRole(role))}>{role.name}</TextLink>
      {chain.map((name) => (
        <Fragment key={name}> ← {name}</Fragment>
      ))}
    </span>
  ));
}

function Group({ group, onMore }: { group: ItemOf<"diff-groups">; onMore: () => void }): ReactNode {
  const { members, memberCount, gained, lost } = group;
  return (
    <li className="card">
      <ul className="members">
        {members.map(({ subject, namespace, gainedBy, lostBy }) => (
          <li key={`${keyOf(subject)}/${namespace ?? ""}`}>
            <span>
              <Ref to={subject} target={afterwards(toSubject(subject, namespace ?? ""))} />{" "}
              {namespace === undefined ? (
                <span className="badge warning">Cluster-wide</span>
              ) : (
                <span className="muted">in {namespace}</span>
              )}
            </span>
            <span className="stack" style={{ gap: 0 }}>
              <Routes routes={[...gainedBy, ...lostBy]} />
            </span>
          </li>
        ))}
        {memberCount > members.length && (
          <li>
            <More hidden={memberCount - members.length} onClick={onMore} />
          </li>
        )}
      </ul>
      <RuleList rules={gained} mark="gained" />
      <RuleList rules={lost} mark="lost" />
    </li>
  );
}

function Graph({ roles }: { roles: AnswerOf<"diff-groups">["roles"] }): ReactNode {
  const names = roles
    .filter(({ addedFeeders, removedFeeders }) => addedFeeders.length + removedFeeders.length > 0)
    .map(({ name }) => name);
  const { role: chosen, feeder } = useParams();
  const role = names.find((name) => name === chosen) ?? names[0];
  const { data } = useAnswer("aggregation", role === undefined ? undefined : { role });
  if (role === undefined) return null;
  return (
    <section className="card changed-graph" aria-label="Changed feeders">
      <label className="toolbar">
        <b>Feeders of</b>
        <select className="input" value={role} onChange={({ target }) => navigate({ params: { role: target.value } })}>
          {names.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
      {data && (
        <>
          <RoleGraph aggregation={data} selected={feeder} />
          <RolePanels aggregation={data} />
        </>
      )}
    </section>
  );
}

export function ChangeProblems(): ReactNode {
  const problems = useAnswer("summary", {}).data?.changeProblems ?? [];
  return <Problems problems={problems.filter(({ severity }) => severity !== "note")} limit={10} />;
}

export function DiffView(): ReactNode {
  const { description } = useSource();
  const [policy, { usage }] = [usePolicy(), useUsage()];
  const [members, setMembers] = useState(MEMBERS_SHOWN);
  const [query, more] = usePagedAnswer("diff-groups", { members }, 20);
  return (
    <Answered query={query} what="Comparing">
      {({ sentence, items, total, roles, outcomes, hints, unread }) => (
        <div className="scroll pad stack">
          <GateVerdict />
          <h2 className="lead-sentence" aria-live="polite">
            {sentence}
          </h2>
          {hints.length > 0 && (
            <div className="card clipped" role="group" aria-label="Why the change may give less than was meant">
              <Folded first={HINTS_SHOWN}>
                {hints.map((hint) => (
                  <FindingItem key={keyOfFinding(hint)} finding={{ ...hint, fix: undefined }} />
                ))}
              </Folded>
            </div>
          )}
          <div className="row wrap">
            <ButtonLink to={afterwards(firstAffected(items, roles))}>
              <Eye size={14} aria-hidden /> Explore the state after
            </ButtonLink>
            <CopyButton
              className="button"
              label="Copy as Markdown"
              text={() =>
                inWorker((api, id) =>
                  api.commentOn(id(description), window.location.href.replace(/#.*/s, ""), policy, usage),
                )
              }
            />
            <FileButton
              icon={ScrollText}
              label="Replay an audit log"
              title="See which logged requests this change would refuse. The log stays in this tab."
              onChoose={readUsage}
            />
          </div>
          <CheckChanges />
          <ReplayedLog unread={unread} />
          <ChangeProblems />
          {outcomes
            .filter(({ reason }) => reason)
            .map((each) => (
              <Notice key={keyOf(each)} tone="warning">
                {formatRef(each)} is {each.outcome}. {each.reason}
              </Notice>
            ))}
          {total > 0 && (
            <ul className="stack" aria-label="Subjects who gain or lose">
              {items.map((group, index) => (
                <Group key={index} group={group} onMore={() => setMembers(members * 10)} />
              ))}
            </ul>
          )}
          {total > items.length && (
            <div>
              <Button onClick={more}>Show more of the {total} groups</Button>
            </div>
          )}
          <RiskChanges />
          <Graph roles={roles} />
          {roles.length > 0 && <h3>{count(roles.length, "role changes", "roles change")}</h3>}
          <Folded first={ROLES_SHOWN}>
            {roles.map((role) => (
              <details key={keyOf(role)} className="card role-change">
                <summary>
                  {formatRef(role)}{" "}
                  {role.gained.length > 0 && <span className="badge good">+{count(role.gained.length, "rule")}</span>}{" "}
                  {role.lost.length > 0 && <span className="badge error">−{count(role.lost.length, "rule")}</span>}
                </summary>
                <RuleList rules={role.gained} mark="gained" />
                <RuleList rules={role.lost} mark="lost" />
              </details>
            ))}
          </Folded>
        </div>
      )}
    </Answered>
  );
}
