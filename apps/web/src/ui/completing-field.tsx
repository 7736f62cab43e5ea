import { useId, useState, type KeyboardEvent, type ReactNode } from "react";
import { navigate, useParam } from "../app/address.ts";

interface Props {
  readonly label: string;
  readonly value: string;
  readonly placeholder?: string;
  /** A hook that gives the completions for what is typed; undefined while the list is closed. */
  readonly useOptions: (typed: string | undefined) => readonly string[];
  /** Called on Enter, on leaving the field, and on choosing a completion. Any text is allowed. */
  readonly onCommit: (value: string) => void;
}

export function CompletingField({ label, value, placeholder, useOptions, onCommit }: Props): ReactNode {
  const id = useId();
  const [typed, setTyped] = useState<string>();
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(-1);
  const options = useOptions(open ? (typed ?? "") : undefined);
  const expanded = open && options.length > 0;

  const commit = (text: string | undefined): void => {
    if (text !== undefined && text.trim() !== value) onCommit(text.trim());
    setTyped(undefined);
    setOpen(false);
    setActive(-1);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Enter") commit(options[active] ?? typed);
    else if (event.key === "Escape" && open) commit(undefined);
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      setOpen(true);
      setActive(Math.max(0, Math.min(options.length - 1, active + (event.key === "ArrowDown" ? 1 : -1))));
    } else return;
    event.preventDefault();
  };

  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        className="input"
        role="combobox"
        aria-expanded={expanded}
        aria-autocomplete="list"
        aria-controls={`${id}-options`}
        aria-activedescendant={expanded && active >= 0 ? `${id}-${active}` : undefined}
        autoComplete="off"
        spellCheck={false}
        placeholder={placeholder}
        value={typed ?? value}
        onChange={({ target }) => {
          setTyped(target.value);
          setOpen(true);
          setActive(-1);
        }}
        onClick={() => setOpen(true)}
        onBlur={() => commit(typed)}
        onKeyDown={onKeyDown}
      />
      <ul id={`${id}-options`} className="popup" role="listbox" aria-label={`${label} completions`} hidden={!expanded}>
        {options.map((option, index) => (
          <li
            key={option}
            id={`${id}-${index}`}
            className="option"
            role="option"
            aria-selected={index === active}
            onMouseMove={() => setActive(index)}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => commit(option)}
          >
            <span className="clip">{option}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}

/** A field that is kept in a parameter of the address. */
export function ParamField({
  param,
  ...rest
}: Omit<Props, "value" | "onCommit"> & { readonly param: string }): ReactNode {
  return (
    <CompletingField
      {...rest}
      value={useParam(param) ?? ""}
      onCommit={(value) => navigate({ params: { [param]: value || undefined } })}
    />
  );
}
