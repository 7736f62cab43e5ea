import { count, Glob } from "@rolegraph/rbac";
import { Boxes, RefreshCw } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { SubjectField, useSubject } from "../../components/subject-field.tsx";
import { useClusterRoles, useNothing } from "../../data/completions.ts";
import { useSource } from "../../data/source.ts";
import { usePolicy } from "../../data/use-policy.ts";
import { useParams } from "../../routing/address.ts";
import { ParamField } from "../../ui/completing-field.tsx";
import { Button } from "../../ui/controls.tsx";
import { Segments, TextLink } from "../../ui/link.tsx";
import { ScreenHeading } from "../../ui/screen-heading.tsx";
import { Empty, Notice } from "../../ui/states.tsx";
import { FleetMatrix } from "./matrix.tsx";
import { type FleetState, useFleet } from "./use-fleet.ts";
import { RoleAcrossFleet, SubjectAcrossFleet } from "./variants.tsx";
import "./fleet.css";

const TABS = [
  { value: undefined, label: "Checks and risks" },
  { value: "subject", label: "One subject" },
  { value: "role", label: "One role" },
] as const;

function Unanswered({ failures }: Pick<FleetState, "failures">): ReactNode {
  if (failures.size === 0) return null;
  return (
    <Notice tone="warning">
      <b>This is partial: {count(failures.size, "cluster")} gave no answer.</b>
      <ul aria-label="Clusters without an answer">
        {[...failures].map(([{ name }, cause]) => (
          <li key={name}>
            <b>{name}:</b> {cause}
          </li>
        ))}
      </ul>
    </Notice>
  );
}

export function FleetScreen(): ReactNode {
  const { tab, role: typedRole, user, group, contexts: patterns } = useParams();
  const role = typedRole?.replace(/^clusterroles?\//i, "");
  const [{ contexts: all, origin }, policy, subject] = [useSource(), usePolicy(), useSubject()];
  const [round, setRound] = useState(0);
  const contexts = useMemo(() => {
    const globs = (patterns ?? "*").split(",").map((text) => new Glob(text.trim()));
    return all.filter(({ name }) => globs.some((glob) => glob.matches(name)));
  }, [all, patterns]);
  const params =
    tab === "subject"
      ? subject && { user, group }
      : tab === "role"
        ? role === undefined
          ? undefined
          : { role }
        : { ...policy };
  const { profiles, failures } = useFleet(contexts, params, round);
  const done = profiles.size + failures.size;
  return (
    <div className="pane">
      <ScreenHeading title="Fleet" about="One question of every context. Clusters with the same answer share a row.">
        <Segments label="Question" param="tab" choices={TABS} />
      </ScreenHeading>
      {origin.kind !== "server" && all.length > 0 && (
        <Notice>A fleet is the server's contexts. Pasted manifests and links are not part of it.</Notice>
      )}
      <div className="toolbar">
        {tab === "subject" && <SubjectField label="Subject" placeholder="A user, group or account" />}
        {tab === "role" && (
          <div className="inline-field wide">
            <ParamField label="ClusterRole" param="role" placeholder="edit" useOptions={useClusterRoles} />
          </div>
        )}
        {tab === undefined && (
          <span className="muted">
            Numbers are subjects.{" "}
            {!policy && (
              <>
                <TextLink to={{ screen: "checks" }}>Write checks</TextLink> to get a column for each.
              </>
            )}
          </span>
        )}
        <span className="grow" />
        <div className="inline-field">
          <ParamField
            label="Contexts"
            param="contexts"
            placeholder={`All ${all.length}, or prod-*`}
            useOptions={useNothing}
          />
        </div>
        <Button onClick={() => setRound(round + 1)}>
          <RefreshCw size={13} aria-hidden /> Read again
        </Button>
      </div>
      {contexts.length === 0 ? (
        <Empty icon={Boxes} title={all.length === 0 ? "A fleet needs a server" : "No context matches the pattern"}>
          Run <code>rolegraph</code> with a kubeconfig of several contexts, or with <code>--all-contexts -f</code> and a
          folder of snapshots.
        </Empty>
      ) : params === undefined ? (
        <Empty icon={Boxes} title={tab === "role" ? "Name a ClusterRole" : "Name a subject"}>
          {tab === "role"
            ? "See in which clusters it differs, and by which rules."
            : "See in which clusters it has access, and through which roles."}
        </Empty>
      ) : (
        <div className="scroll pad stack fleet">
          {done < contexts.length && (
            <label className="row muted" role="status">
              Read {done} of {count(contexts.length, "cluster")}…{" "}
              <progress className="grow" value={done} max={contexts.length} />
            </label>
          )}
          <Unanswered failures={failures} />
          {profiles.size > 0 &&
            (tab === "subject" && subject ? (
              <SubjectAcrossFleet profiles={profiles} subject={subject} />
            ) : tab === "role" && role !== undefined ? (
              <RoleAcrossFleet profiles={profiles} role={role} />
            ) : (
              <FleetMatrix profiles={profiles} />
            ))}
        </div>
      )}
    </div>
  );
}
