import type { Request } from "@rolegraph/rbac";
import { useMutation } from "@tanstack/react-query";
import { ListChecks } from "lucide-react";
import type { ReactNode } from "react";
import { POLICY_FILE, policyDraft } from "../../data/drafts.ts";
import { useSource } from "../../data/source.ts";
import { inWorker } from "../../data/worker-client.ts";
import { navigate, useParam } from "../../routing/address.ts";
import { Button } from "../../ui/controls.tsx";
import { ErrorNotice } from "../../ui/states.tsx";
/** Adds a check that holds the request to those who may make it today, and opens it. */
export function MakeCheck({ request }: { request: Request }): ReactNode {
  const [{ description }, indirect] = [useSource(), useParam("indirect")];
  const { mutate, error, isPending } = useMutation({
    mutationFn: async () => {
      const { files } = policyDraft.get();
      const [{ name, text } = { name: POLICY_FILE, text: "" }, ...others] = files;
      const added = await inWorker((api, id) =>
        api.withCheckFor(id(description), text, request, indirect || undefined),
      );
      policyDraft.setFiles([{ name, text: added.text }, ...others], `addition of ${added.name}`);
      navigate({ screen: "checks", params: { policy: undefined, file: name, line: String(added.line) } });
    },
  });
  return (
    <>
      <ErrorNotice error={error} />
      <Button
        disabled={isPending}
        title="Add a check that fails as soon as anyone else may do this"
        onClick={() => mutate()}
      >
        <ListChecks size={14} aria-hidden /> Make it a check
      </Button>
    </>
  );
}
