import { addMembers } from "./add-members.ts";
import { MEMBERS_PROBLEM } from "@rolegraph/manifests";
import type { AnswerOf } from "@rolegraph/questions";
import { count, formatSource } from "@rolegraph/rbac";
import { useMutation } from "@tanstack/react-query";
import { Contact, FileText, Upload, X } from "lucide-react";
import { type ChangeEvent, type ReactNode, useState } from "react";
import { membersDraft } from "../../data/drafts.ts";
import { useSource } from "../../data/source.ts";
import { useAnswer } from "../../data/use-answer.ts";
import { useStore } from "../../routing/store.ts";
import { Code } from "../../ui/code.tsx";
import { IconButton, TextField } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { FileButton } from "../../ui/file-button.tsx";
import { ErrorNotice, Notice, Warnings } from "../../ui/states.tsx";
import { chosenFiles } from "../editor/dropped-files.ts";

import "./members.css";

function PrefixField({ label, name }: { label: string; name: "userPrefix" | "groupPrefix" }): ReactNode {
  const value = useStore(membersDraft)[name];
  const onChange = ({ target }: ChangeEvent<HTMLInputElement>): void =>
    membersDraft.update({ [name]: target.value.trim() });
  return <TextField label={label} placeholder="None" spellCheck={false} value={value} onChange={onChange} />;
}

function describeMembers({ users, groups, cloudGrants }: NonNullable<AnswerOf<"summary">["members"]>): string {
  const people = `${count(users, "user")}${groups > 0 ? ` in ${count(groups, "group")}` : ""}`;
  const grants = `${count(cloudGrants, "grant")} outside RBAC`;
  return cloudGrants === 0 ? people : users === 0 ? grants : `${people}, and ${grants}`;
}

function MembersDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [{ place }, draft] = [useSource(), useStore(membersDraft)];
  const add = useMutation({ mutationFn: (chosen: File[]) => addMembers(chosenFiles(chosen), place) });
  const files = draft.source === place ? draft.files : [];
  const { members, missingExport, problems = [] } = useAnswer("summary", {}).data ?? {};
  const remarks = problems.filter(({ code }) => code === MEMBERS_PROBLEM).slice(0, 5);
  return (
    <Dialog title="Who is in which group" onClose={onClose}>
      <p className="muted">
        Kubernetes learns a person's groups at each sign-in, and keeps no list. Give one, and every answer knows the
        people.
      </p>
      <div className="drop-zone">
        <Contact size={20} aria-hidden />
        <b>Drop member lists or a cloud's export here</b>
        <p className="muted small">
          CSV with the columns <code>user</code> and <code>group</code>; SCIM, Entra ID, Okta or Keycloak as JSON;{" "}
          <code>aws-auth</code> or OpenShift Groups; EKS access entries, a GKE project's IAM policy or AKS role
          assignments. They stay in this tab.
        </p>
        <FileButton icon={Upload} label="Choose files" onChoose={add.mutate} />
      </div>
      {missingExport && (
        <div className="stack tight">
          <p className="muted small">
            This command makes the export of {missingExport.cloud}. Fill in the words in capitals.
          </p>
          <Code text={missingExport.command} label="the command" wrapped />
        </div>
      )}
      <ErrorNotice error={add.error} />
      {files.map((file) => (
        <div key={file.name} className="row">
          <FileText size={14} className="muted" aria-hidden />
          <span className="grow clip">{file.name}</span>
          <IconButton
            icon={X}
            label={`Remove ${file.name}`}
            onClick={() =>
              membersDraft.setFiles(
                files.filter((each) => each !== file),
                "removal of a member list",
              )
            }
          />
        </div>
      ))}
      {files.length > 0 && (
        <div className="stack tight">
          <div className="fields">
            <PrefixField label="User prefix" name="userPrefix" />
            <PrefixField label="Group prefix" name="groupPrefix" />
          </div>
          <p className="muted small">
            What the cluster puts before the names from CSV and directories, such as <code>oidc:</code>.
          </p>
        </div>
      )}
      {members && (
        <div role="status">
          <Notice tone="good">Answers know {describeMembers(members)}.</Notice>
        </div>
      )}
      {members?.readings.map((reading) => (
        <p key={reading} className="muted small">
          {reading}
        </p>
      ))}
      <Warnings
        texts={[
          ...(members?.notes ?? []),
          ...remarks.map(({ source, message }) => `${source ? `${formatSource(source)}: ` : ""}${message}`),
        ]}
      />
    </Dialog>
  );
}

export function MembersButton({ primary }: { primary?: boolean }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const members = useAnswer("summary", {}).data?.members;
  return (
    <>
      <button className={primary && !members ? "button primary" : "button"} onClick={() => setOpen(true)}>
        <Contact size={14} aria-hidden />{" "}
        {members
          ? `Members: ${members.users === 0 && members.cloudGrants > 0 ? count(members.cloudGrants, "grant") : count(members.users, "user")}`
          : "Add members"}
      </button>
      {isOpen && <MembersDialog onClose={() => setOpen(false)} />}
    </>
  );
}
