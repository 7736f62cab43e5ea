import type { ObjectRef } from "@rolegraph/rbac";
import { useMutation } from "@tanstack/react-query";
import { Scissors } from "lucide-react";
import type { ReactNode } from "react";
import { useSource } from "../../data/source.ts";
import { tryCut } from "../../data/try-cut.ts";
import { Button } from "../../ui/controls.tsx";
import { ErrorNotice } from "../../ui/states.tsx";

interface Props {
  readonly object: ObjectRef;
  readonly index?: number;
}

/** Proposes in Changes to delete the object, or its rule at `index`. */
export function CutButton({ object, index }: Props): ReactNode {
  const { description, unchanged } = useSource();
  const { mutate, error, isPending } = useMutation({ mutationFn: () => tryCut(description, object, index) });
  // The cut is of the state after a change, and would be proposed for the state before it.
  if (unchanged ?? object.authorizer) return null;
  return (
    <>
      <ErrorNotice error={error} />
      <Button
        disabled={isPending}
        aria-label={`Try the cut: ${index === undefined ? "" : `rule ${index + 1} of `}${object.name}`}
        title="See in Changes who would lose what"
        onClick={() => mutate()}
      >
        <Scissors size={13} aria-hidden /> Try
      </Button>
    </>
  );
}
