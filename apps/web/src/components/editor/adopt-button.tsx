import { joinNames } from "@rolegraph/rbac";
import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { type Draft } from "../../data/draft.ts";
import { type FileDraft, isBlank } from "../../data/file-draft.ts";
import { navigate, type Destination } from "../../routing/address.ts";
import { Button } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/states.tsx";

interface Props<Value extends FileDraft> {
  readonly draft: Draft<Value>;
  readonly make: () => Partial<Value> | Promise<Partial<Value>>;
  /** Where the draft is edited. */
  readonly then: Destination;
  readonly className?: string;
  readonly children: ReactNode;
}

/** Makes what a link holds the user's own draft. It asks first if that would replace their text. */
export function AdoptButton<Value extends FileDraft>({
  draft,
  make,
  then,
  className = "button",
  children,
}: Props<Value>): ReactNode {
  const [asking, setAsking] = useState(false);
  const { mutate, error, isPending } = useMutation({
    mutationFn: async () => {
      draft.update(await make(), "copy from a link");
      navigate(then);
    },
    onSettled: () => setAsking(false),
  });
  return (
    <>
      <button
        className={className}
        disabled={isPending}
        onClick={() => (isBlank(draft.get()) ? mutate() : setAsking(true))}
      >
        {children}
      </button>
      <ErrorNotice error={error} />
      {asking && (
        <Dialog title="Replace your draft?" onClose={() => setAsking(false)}>
          <p>The editor holds {joinNames(draft.get().files, 3)}. Undo in the editor brings your draft back.</p>
          <div className="row">
            <button className="button primary" onClick={() => mutate()}>
              Replace my draft
            </button>
            <Button onClick={() => setAsking(false)}>Keep my draft</Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
