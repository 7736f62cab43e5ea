import { paramsOfSubject } from "../../routing/destinations.ts";
import { subjectIn } from "../../components/subject-field.tsx";
import type { Identity } from "@rolegraph/rbac";
import { useMutation } from "@tanstack/react-query";
import { CircleUser, Keyboard } from "lucide-react";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { contextUrl } from "../../data/http.ts";
import { getJson } from "../../data/request.ts";
import { useCluster, useSource } from "../../data/source.ts";
import { navigate, useParams } from "../../routing/address.ts";
import { Button, TextField } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice, Notice } from "../../ui/states.tsx";

function open({ user, groups }: Identity): void {
  navigate({ screen: "subjects", params: { user, group: groups } });
}

function IdentityDialog({ onClose }: { onClose: () => void }): ReactNode {
  const params = useParams();
  const [user, setUser] = useState(params.user ?? "");
  const [lines, setLines] = useState(params.group.join("\n"));
  const groups = lines
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const source = useSource();
  const show = useMutation({
    async mutationFn() {
      const who = user.trim() === "" ? undefined : paramsOfSubject(await subjectIn(source, user.trim()));
      onClose();
      open({ user: who?.user, groups: [...(who?.group ?? []), ...groups] });
    },
  });
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    show.mutate();
  };
  return (
    <Dialog title="See anyone's access" onClose={onClose}>
      <form className="stack" onSubmit={submit}>
        <p className="muted">
          Kubernetes keeps no list of users or of their groups. Type them as your identity provider sends them.
        </p>
        <TextField
          label="User name"
          autoFocus
          spellCheck={false}
          value={user}
          onChange={({ target }) => setUser(target.value)}
        />
        <label className="field">
          <span>Groups, one a line</span>
          <textarea
            className="input"
            rows={4}
            spellCheck={false}
            value={lines}
            onChange={({ target }) => setLines(target.value)}
          />
        </label>
        <ErrorNotice error={show.error} />
        <div>
          <button className="button primary" disabled={user.trim() === "" && groups.length === 0}>
            Show access
          </button>
        </div>
      </form>
    </Dialog>
  );
}

/** Ways to a subject that no binding names. */
export function IdentityButtons(): ReactNode {
  const cluster = useCluster();
  const [typing, setTyping] = useState(false);
  const me = useMutation({
    mutationFn: (context: string) => getJson<Identity>(contextUrl(context, "me")),
    onSuccess: open,
  });
  return (
    <>
      <div className="row">
        <Button style={{ flex: 1 }} onClick={() => setTyping(true)}>
          <Keyboard size={14} aria-hidden /> Type a user
        </Button>
        {cluster !== undefined && (
          <Button onClick={() => me.mutate(cluster)}>
            <CircleUser size={14} aria-hidden /> Me
          </Button>
        )}
      </div>
      {me.error && <Notice tone="error">{me.error.message}</Notice>}
      {typing && <IdentityDialog onClose={() => setTyping(false)} />}
    </>
  );
}
