import type { ParamName } from "@rolegraph/links";
import { Check, Copy, Search, type LucideIcon } from "lucide-react";
import { useEffect, useState, type ComponentProps, type ReactNode } from "react";
import { navigate, useParam } from "../routing/address.ts";

interface FilterInputProps {
  readonly label: string;
  readonly value: string;
  readonly onChange: (value: string) => void;
}

export function FilterInput({ label, value, onChange }: FilterInputProps): ReactNode {
  return (
    <div className="filter">
      <Search size={13} aria-hidden />
      <input
        className="input"
        type="search"
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </div>
  );
}

/** A filter that is kept in a parameter of the address. */
export function Filter({ label, param }: { label: string; param: "q" | "filter" }): ReactNode {
  const value = useParam(param) ?? "";
  return (
    <FilterInput
      label={label}
      value={value}
      onChange={(text) => navigate({ params: { [param]: text || undefined } }, "replace")}
    />
  );
}

interface CheckboxProps {
  readonly checked: boolean;
  readonly onChange: (checked: boolean) => void;
  readonly children: ReactNode;
}

export function Checkbox({ checked, onChange, children }: CheckboxProps): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" checked={checked} onChange={({ target }) => onChange(target.checked)} />
      {children}
    </label>
  );
}

/** A switch that is kept in a parameter of the address. */
export function Toggle({ param, children }: { param: ParamName<boolean>; children: ReactNode }): ReactNode {
  return (
    <Checkbox checked={useParam(param)} onChange={(on) => navigate({ params: { [param]: on } }, "replace")}>
      {children}
    </Checkbox>
  );
}

interface CopyButtonProps {
  readonly text: string | (() => Promise<string>);
  readonly label: string;
  readonly className?: string;
}

export function CopyButton({ text, label, className = "button quiet icon" }: CopyButtonProps): ReactNode {
  const [outcome, setOutcome] = useState<"Copied" | "Copy it by hand">();
  useEffect(() => {
    const timer = window.setTimeout(() => setOutcome(undefined), 2000);
    return () => window.clearTimeout(timer);
  }, [outcome]);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(typeof text === "string" ? text : await text());
      setOutcome("Copied");
    } catch {
      // Pages that are served without TLS have no clipboard.
      setOutcome("Copy it by hand");
    }
  };
  const compact = className.includes("icon") && outcome !== "Copy it by hand";
  return (
    <button className={compact ? className : className.replace("icon", "")} title={label} onClick={() => void copy()}>
      {outcome === "Copied" ? <Check size={14} aria-hidden /> : <Copy size={14} aria-hidden />}
      <span className={compact ? "hidden" : undefined} aria-live="polite">
        {outcome ?? label}
      </span>
    </button>
  );
}

export function IconButton({
  icon: Icon,
  label,
  ...rest
}: { icon: LucideIcon; label: string } & ComponentProps<"button">): ReactNode {
  return (
    <button className="button quiet icon" aria-label={label} title={label} {...rest}>
      <Icon size={15} aria-hidden />
    </button>
  );
}

export function Button(props: ComponentProps<"button">): ReactNode {
  return <button className="button" {...props} />;
}

/** A button that looks like a link in running text. */
export function TextButton(props: ComponentProps<"button">): ReactNode {
  return <button className="link" {...props} />;
}

export function TextField({ label, ...input }: { label: string } & ComponentProps<"input">): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      <input className="input" {...input} />
    </label>
  );
}
