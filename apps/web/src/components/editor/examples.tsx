import type { ReactNode } from "react";
import type { Draft } from "../../data/draft.ts";
import type { FileDraft } from "../../data/file-draft.ts";
import { Button } from "../../ui/controls.tsx";
import { addFiles } from "./add-files.ts";

interface Props<Value extends FileDraft> {
  readonly draft: Draft<Value>;
  readonly examples: readonly { readonly title: string; readonly text: string }[];
  readonly name?: string;
}

export function Examples<Value extends FileDraft>({ draft, examples, name = "example.yaml" }: Props<Value>): ReactNode {
  return examples.map(({ title, text }) => (
    <Button key={title} onClick={() => addFiles(draft, [{ name, text }])}>
      {title}
    </Button>
  ));
}
