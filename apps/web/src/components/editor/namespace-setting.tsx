import { dnsLabel } from "@rolegraph/manifests";
import { useState, type ReactNode } from "react";

interface Props {
  readonly value: string;
  /** What an empty field stands for. */
  readonly fallback: string;
  readonly onChange: (namespace: string) => void;
}

/** The namespace of objects that name none. Text that is no valid name stays in the field, and changes nothing. */
export function NamespaceSetting({ value, fallback, onChange }: Props): ReactNode {
  const [typed, setTyped] = useState<string>();
  const fault = typed ? dnsLabel(typed) : undefined;
  const type = (text: string): void => {
    setTyped(text);
    if (text === "" || !dnsLabel(text)) onChange(text);
  };
  return (
    <>
      <label className="row small muted">
        Default namespace
        <input
          className="input"
          size={9}
          placeholder={fallback}
          spellCheck={false}
          aria-invalid={fault !== undefined}
          value={typed ?? value}
          onChange={({ target }) => type(target.value)}
          onBlur={() => fault ?? setTyped(undefined)}
        />
      </label>
      {fault && (
        <p className="small" role="alert">
          A namespace {fault}. Still using {value || fallback}.
        </p>
      )}
    </>
  );
}
