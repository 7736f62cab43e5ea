import type { ReactNode } from "react";
import { useResources, useVerbs } from "../data/completions.ts";
import { CompletingField } from "../ui/completing-field.tsx";

export interface TypedRequest {
  readonly verb?: string;
  /** As kubectl takes it, with a subresource after a slash, or a URL. */
  readonly resource?: string;
}

interface Props {
  readonly value: TypedRequest;
  /** What an empty field stands for, if anything. */
  readonly any?: string;
  readonly onChange: (request: TypedRequest) => void;
}

const WHOLE =
  /^(?:(?:kubectl|rolegraph)\s+)?(?:(?:auth\s+)?(?:can-i|who-can)\s+)?(\S+)\s+(\S+)(?:\s+--subresource[= ](\S+))?$/;

/** Either field also takes a whole request, as in "get pods --subresource log". */
export function RequestFields({ value, any, onChange }: Props): ReactNode {
  const commit =
    (part: keyof TypedRequest) =>
    (text: string): void => {
      const [, verb, resource = "", subresource] = WHOLE.exec(text) ?? [];
      onChange(
        verb
          ? { verb, resource: subresource ? `${resource}/${subresource}` : resource }
          : { ...value, [part]: text || undefined },
      );
    };
  return (
    <>
      <CompletingField
        label="Verb"
        placeholder={any}
        value={value.verb ?? ""}
        useOptions={useVerbs}
        onCommit={commit("verb")}
      />
      <CompletingField
        label="Resource or URL"
        placeholder={any ?? "secrets, pods/exec, /metrics"}
        value={value.resource ?? ""}
        useOptions={useResources}
        onCommit={commit("resource")}
      />
    </>
  );
}
