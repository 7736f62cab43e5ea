import type { ParamName } from "@rolegraph/links";
import { useCombobox } from "downshift";
import { useState, type KeyboardEvent, type ReactNode, type SyntheticEvent } from "react";
import { navigate, useParam } from "../routing/address.ts";

interface Props {
  readonly label: string;
  readonly value: string;
  readonly placeholder?: string;
  /** A hook that gives the completions for what is typed; undefined while the list is closed. */
  readonly useOptions: (typed: string | undefined) => readonly string[];
  /** Called on Enter, on leaving the field, and on choosing a completion. Any text is allowed. */
  readonly onCommit: (value: string) => void;
  /** Why the last text was not taken. It stays in the field. */
  readonly fault?: string;
}

export function CompletingField({ label, value, placeholder, useOptions, onCommit, fault }: Props): ReactNode {
  const [typed, setTyped] = useState<string>();
  const [isOpen, setOpen] = useState(false);
  const [committed, setCommitted] = useState("");
  const items = [...useOptions(isOpen ? (typed ?? "") : undefined)];
  const { InputBlur } = useCombobox.stateChangeTypes;
  const commit = (text: string | undefined): void => {
    if (text !== undefined && (text.trim() !== value || fault)) onCommit(text.trim());
    if (text !== undefined) setCommitted(text);
    setTyped(undefined);
    setOpen(false);
  };
  const { highlightedIndex, getLabelProps, getInputProps, getMenuProps, getItemProps } = useCombobox({
    items,
    isOpen: isOpen && items.length > 0,
    selectedItem: null,
    inputValue: typed ?? (fault ? committed : value),
    onIsOpenChange: (changes) => setOpen(changes.isOpen),
    // A completion that is only pointed at is not chosen by leaving the field.
    onSelectedItemChange: ({ type, selectedItem }) => type !== InputBlur && commit(selectedItem ?? undefined),
  });
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (key === "Escape") commit(undefined);
    else if (key === "Enter" && highlightedIndex < 0) commit(typed);
  };
  const onChange = ({ currentTarget }: SyntheticEvent<HTMLInputElement>): void => setTyped(currentTarget.value);
  return (
    <div className="field">
      <label {...getLabelProps()}>{label}</label>
      <input
        className="input"
        spellCheck={false}
        {...getInputProps({ placeholder, onKeyDown, onChange, onBlur: () => commit(typed) })}
      />
      {fault && !isOpen && (
        <p className="popup small" role="alert">
          {fault}
        </p>
      )}
      <ul
        className="popup"
        hidden={!isOpen || items.length === 0}
        {...getMenuProps({ "aria-label": `${label} completions` })}
      >
        {items.map((item, index) => (
          <li
            key={item}
            className="option"
            {...getItemProps({ item, index, "aria-selected": index === highlightedIndex })}
          >
            <span className="clip">{item}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}

interface ParamFieldProps extends Omit<Props, "value" | "onCommit"> {
  readonly param: ParamName<string | undefined>;
}

/** A field that is kept in a parameter of the address. A new value is a new question, so the open row closes. */
export function ParamField({ param, ...rest }: ParamFieldProps): ReactNode {
  const commit = (value: string): void =>
    navigate({ params: { [param]: value || undefined, open: undefined, until: undefined } });
  return <CompletingField {...rest} value={useParam(param) ?? ""} onCommit={commit} />;
}
