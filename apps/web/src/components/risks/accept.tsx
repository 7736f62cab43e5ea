import { keyOf, type Subject } from "@rolegraph/rbac";
import { useMutation } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { type ReactNode, useState } from "react";
import { askSource } from "../../data/use-answer.ts";
import { keepBaseline, useBaseline } from "../../data/use-baseline.ts";
import { inWorker } from "../../data/worker-client.ts";
import { TextField } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/states.tsx";

const USUAL_DAYS = 90;

const dayIn = (days: number): string => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);

/** A subject's risks of one rule, its path to one target or, with neither, all that it has. */
interface Accepting {
  readonly subject: Subject;
  readonly rule?: string;
  readonly target?: string;
  readonly namespace?: string;
}

interface Props {
  readonly what: Accepting;
  /** Completes "Accept …". */
  readonly title: string;
}

function AcceptDialog({ what, title, onClose }: Props & { onClose: () => void }): ReactNode {
  const { baseline, source } = useBaseline();
  const [[first, usual]] = useState(() => [dayIn(0), dayIn(USUAL_DAYS)]);
  const { mutate, error, isPending } = useMutation({
    mutationFn: async (form: FormData) => {
      const [reason, owner, expires] = ["reason", "owner", "expires"].map((name) => (form.get(name) as string).trim());
      const { subject, rule, target, namespace } = what;
      const asked = { subject: keyOf(subject), namespace, builtIn: true, entries: true, limit: 0 };
      const editOf = async (section: "risks" | "escalations", first: string | undefined) => {
        if ((rule ?? target) !== undefined && first === undefined) return undefined;
        const { entries = [] } = await askSource(source, section, asked);
        const accept = entries.filter(({ id }) => first === undefined || id.startsWith(`${first} `));
        const isOne = first !== undefined && accept.every(({ id }) => id === accept[0]?.id);
        return { accept, acceptance: { reason, owner, expires }, renew: isOne ? accept.map(({ id }) => id) : [] };
      };
      const edits = { risks: await editOf("risks", rule), escalations: await editOf("escalations", target) };
      keepBaseline(await inWorker((api) => api.editBaseline(baseline, edits)), "acceptance");
    },
    onSuccess: onClose,
  });
  return (
    <Dialog title={`Accept ${title}`} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          mutate(new FormData(event.currentTarget));
        }}
      >
        <p className="muted">It leaves the list, and comes back when it gets worse or the acceptance expires.</p>
        <TextField label="Reason" name="reason" required autoFocus />
        <div className="fields">
          <TextField label="Owner" name="owner" required />
          <TextField
            label="Expires after"
            name="expires"
            type="date"
            required
            min={first}
            max="9999-12-31"
            defaultValue={usual}
          />
        </div>
        <ErrorNotice error={error} />
        <div>
          <button className="button primary" disabled={isPending}>
            Add to the baseline
          </button>
        </div>
      </form>
    </Dialog>
  );
}

export function AcceptButton({ label = "Accept", ...props }: Props & { label?: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button className="button quiet why" aria-label={`Accept ${props.title}`} onClick={() => setOpen(true)}>
        <Check size={14} aria-hidden /> {label}
      </button>
      {isOpen && <AcceptDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
