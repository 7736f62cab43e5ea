import { Unread } from "../../ui/unread.tsx";
import { actorsOf, describeUnloggedPermission, loggedGroups, periodOf, type Used } from "@rolegraph/audit";
import { count, joinWords } from "@rolegraph/rbac";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Answered } from "../../components/answered.tsx";
import type { Who } from "../../components/identity-fields.tsx";
import { forgetUsage, useUsage } from "../../data/usage.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { toPanel } from "../../routing/destinations.ts";
import { Code } from "../../ui/code.tsx";
import { IconButton } from "../../ui/controls.tsx";
import { ButtonLink, TextLink } from "../../ui/link.tsx";
import { Panel } from "../../ui/panel.tsx";
import { Notice } from "../../ui/states.tsx";

/** Undefined until a log has been read. */
export function useUsed({ user, group }: Who): readonly Used[] | undefined {
  const { usage } = useUsage();
  return usage && actorsOf(usage, user, group).flatMap(({ used }) => used);
}

export function UsageBar({ who }: { who: Who }): ReactNode {
  const { usage, progress, error } = useUsage();
  const requests = usage ? actorsOf(usage, who.user, who.group).reduce((sum, each) => sum + each.allowed, 0) : 0;
  const lacking = usage ? loggedGroups(usage, who.user).filter((group) => !who.group.includes(group)) : [];
  if (error !== undefined)
    return (
      <div className="toolbar" role="alert">
        <div className="grow">
          <Notice tone="error">{error}</Notice>
        </div>
        <IconButton icon={X} label="Dismiss" onClick={forgetUsage} />
      </div>
    );
  if (progress === undefined && !usage) return null;
  return (
    <div className="toolbar usage" role="status">
      {usage ? (
        <span className="grow">
          {periodOf(usage)} {usage.problems.slice(0, 1).map((problem) => `(${problem}) `)}This subject made{" "}
          {count(requests, "allowed request")}.{" "}
          {lacking.length > 0 && (
            <>
              It signed in as a member of {joinWords(lacking, 4)}.{" "}
              <TextLink to={{ params: { group: [...who.group, ...lacking] } }}>Show that access too</TextLink>
            </>
          )}
        </span>
      ) : (
        <label className="row grow">
          Reading the log <progress className="grow" value={progress} />
        </label>
      )}
      {usage && <ButtonLink to={toPanel("least")}>Roles for what was used</ButtonLink>}
      <button className="button quiet" onClick={forgetUsage}>
        {usage ? "Forget the log" : "Cancel"}
      </button>
    </div>
  );
}

export function GeneratedRolesPanel({ who, title }: { who: Who; title: string }): ReactNode {
  const { usage } = useUsage();
  const query = useAnswer("usage", usage && { user: who.user, group: who.group, limit: 0 }, undefined, usage);
  return (
    <Panel eyebrow="Roles for what was used by" title={title} wide>
      <div className="scroll pad stack">
        {!usage ? (
          <p>Choose an audit log first. Logs are never part of a link.</p>
        ) : (
          <Answered query={query}>
            {({ yaml, kept = [], unread }) => (
              <>
                <Unread gaps={unread} />
                <Notice tone="warning">
                  These roles allow what this log shows. They lack what is needed more rarely, and what the audit policy
                  left out. Some rules are wider than the log: generated and very many names are not listed.
                </Notice>
                {kept.length > 0 && (
                  <>
                    <h3>Permissions that leave no event</h3>
                    <ul className="stack tight" aria-label="Kept permissions">
                      {kept.map(describeUnloggedPermission).map((text) => (
                        <li key={text}>{text}</li>
                      ))}
                    </ul>
                  </>
                )}
                {yaml ? (
                  <Code text={yaml} label="the roles for what was used" />
                ) : (
                  unread.length === 0 && <p>None of the subject's logged requests needs a role.</p>
                )}
              </>
            )}
          </Answered>
        )}
      </div>
    </Panel>
  );
}
