import { describeError, type Severity } from "@rolegraph/rbac";
import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert, type LucideIcon } from "lucide-react";
import { Component, useEffect, useState, type ReactNode } from "react";

export function Empty({
  icon: Icon,
  title,
  children,
  actions,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  actions?: ReactNode;
}): ReactNode {
  return (
    <div className="state">
      <Icon size={20} aria-hidden />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {actions && <div className="row wrap">{actions}</div>}
    </div>
  );
}

export function Loading({ what = "Loading", onCancel }: { what?: string; onCancel?: () => void }): ReactNode {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const timer = window.setInterval(() => setSeconds((before) => before + 1), 1000);
    return () => window.clearInterval(timer);
  }, []);
  return (
    <div className="state loading" role="status">
      <LoaderCircle size={18} aria-hidden />
      <p>
        {what}… {seconds > 1 && <span aria-hidden>{seconds} s</span>}
      </p>
      {onCancel && (
        <button className="button" onClick={onCancel}>
          Cancel
        </button>
      )}
    </div>
  );
}

export function Failed({
  error,
  retry,
  children,
}: {
  error: unknown;
  retry?: () => void;
  children?: ReactNode;
}): ReactNode {
  const { message, hint } = describeError(error);
  return (
    <div className="state" role="alert">
      <CircleAlert size={20} aria-hidden />
      <strong>{message}</strong>
      <p>{hint}</p>
      <div className="row wrap">
        {retry && (
          <button className="button" onClick={retry}>
            Try again
          </button>
        )}
        {children}
      </div>
    </div>
  );
}

export type Tone = Severity | "good";

const TONE_ICONS: Readonly<Record<Tone, LucideIcon>> = {
  error: CircleAlert,
  warning: TriangleAlert,
  note: Info,
  good: CircleCheck,
};

const SEVERITY_COLOURS = { error: "var(--bad)", warning: "var(--warn)", note: "var(--muted)" };

/** An empty label is for an icon beside words that say the same. */
export function SeverityIcon({
  severity,
  label = severity,
  size = 15,
}: {
  severity: Severity;
  label?: string;
  size?: number;
}): ReactNode {
  const Icon = TONE_ICONS[severity];
  return (
    <Icon
      size={size}
      color={SEVERITY_COLOURS[severity]}
      {...(label ? { role: "img", "aria-label": label } : { "aria-hidden": true })}
    />
  );
}

export function Notice({ tone = "note", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  const Icon = TONE_ICONS[tone];
  return (
    <div className={`notice ${tone}`}>
      <Icon size={14} aria-hidden />
      <div className="grow">{children}</div>
    </div>
  );
}

/** Keeps a fault in one screen from blanking the page. */
export class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override render(): ReactNode {
    return this.state.error === undefined ? (
      this.props.children
    ) : (
      <Failed error={this.state.error} retry={() => window.location.reload()} />
    );
  }
}
