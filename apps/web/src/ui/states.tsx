import { useReportedGaps } from "./unread.tsx";
import { describeError, type Gap, type Severity } from "@rolegraph/rbac";
import {
  CircleAlert,
  CircleCheck,
  EyeOff,
  Info,
  LoaderCircle,
  Scissors,
  TriangleAlert,
  type LucideIcon,
} from "lucide-react";
import { Component, useEffect, useState, type ReactNode } from "react";
import { Button } from "./controls.tsx";

export interface EmptyProps {
  readonly icon: LucideIcon;
  readonly title: string;
  readonly children?: ReactNode;
  readonly actions?: ReactNode;
}

export function Empty({ icon: Icon, title, children, actions }: EmptyProps): ReactNode {
  return (
    <div className="state">
      <Icon size={20} aria-hidden />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {actions && <div className="row wrap">{actions}</div>}
    </div>
  );
}

interface LoadingProps {
  readonly what?: string;
  /** From 0 to 1, if it is known. */
  readonly fraction?: number;
  readonly onCancel?: () => void;
}

export function Loading({ what = "Loading", fraction, onCancel }: LoadingProps): ReactNode {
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
      {fraction !== undefined && <progress value={fraction} aria-label={what} />}
      {onCancel && <Button onClick={onCancel}>Cancel</Button>}
    </div>
  );
}

interface FailedProps {
  readonly error: unknown;
  readonly retry?: () => void;
  readonly children?: ReactNode;
}

export function Failed({ error, retry, children }: FailedProps): ReactNode {
  const { message, hint, kind } = describeError(error);
  // A slice that cannot answer has not failed, and trying again changes nothing.
  if (kind === "outside-slice")
    return (
      <Empty icon={Scissors} title={message}>
        {hint}
      </Empty>
    );
  return (
    <div className="state" role="alert">
      <CircleAlert size={20} aria-hidden />
      <strong>{message}</strong>
      <p>{hint}</p>
      <div className="row wrap">
        {retry && <Button onClick={retry}>Try again</Button>}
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

interface SeverityIconProps {
  readonly severity: Severity;
  readonly label?: string;
  readonly size?: number;
}

/** An empty label is for an icon beside words that say the same. */
export function SeverityIcon({ severity, label = severity, size = 15 }: SeverityIconProps): ReactNode {
  const Icon = TONE_ICONS[severity];
  return (
    <Icon
      size={size}
      color={SEVERITY_COLOURS[severity]}
      {...(label ? { role: "img", "aria-label": label } : { "aria-hidden": true })}
    />
  );
}

export function Notice({
  tone = "note",
  icon: Icon = TONE_ICONS[tone],
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}): ReactNode {
  return (
    <div className={`notice ${tone}`}>
      <Icon size={14} aria-hidden />
      <div className="grow">{children}</div>
    </div>
  );
}

export function ErrorNotice({ error }: { error: Error | null }): ReactNode {
  return error && <Notice tone="error">{`${error.message} ${describeError(error).hint}`}</Notice>;
}

interface NothingProps extends EmptyProps {
  /** What there is none of, such as "finding". */
  readonly noun: string;
  readonly unread: readonly Gap[];
}

/** An empty answer. `title` and `children` claim that there is none, so they show only if nothing unread could hold one. */
export function Nothing({ noun, unread, ...claim }: NothingProps): ReactNode {
  return useReportedGaps(unread) ? (
    <Empty icon={EyeOff} title={`No ${noun} among what could be read`} />
  ) : (
    <Empty {...claim} />
  );
}

export function Warnings({ texts }: { texts: readonly string[] }): ReactNode {
  return texts.map((text) => (
    <Notice key={text} tone="warning">
      {text}
    </Notice>
  ));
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
