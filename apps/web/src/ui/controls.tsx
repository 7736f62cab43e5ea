import type { ParamName } from "@rolegraph/links";
import { Check, Copy, Search } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { navigate, useParam } from "../routing/address.ts";

export function FilterInput({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (value: string) => void;
}): ReactNode {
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

export function Checkbox({
  checked,
  onChange,
  children,
}: {
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ReactNode;
}): ReactNode {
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

export function CopyButton({
  text,
  label,
  className = "button quiet icon",
}: {
  text: string | (() => Promise<string>);
  label: string;
  className?: string;
}): ReactNode {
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
