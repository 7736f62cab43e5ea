import { X } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { navigate } from "../routing/address.ts";
import { CLOSE_PANEL } from "../routing/destinations.ts";
import { Link } from "./link.tsx";

interface PanelProps {
  readonly eyebrow: string;
  readonly title: string;
  readonly wide?: boolean;
  readonly children: ReactNode;
}

/** Details beside a screen, which makes room for them. On a phone they cover the screen. */
export function Panel({ eyebrow, title, wide, children }: PanelProps): ReactNode {
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    const closeOnEscape = ({ key, defaultPrevented }: KeyboardEvent): void => {
      if (key === "Escape" && !defaultPrevented) navigate(CLOSE_PANEL);
    };
    panel.current?.focus({ preventScroll: true });
    window.addEventListener("keydown", closeOnEscape);
    return () => {
      window.removeEventListener("keydown", closeOnEscape);
      if (opener instanceof HTMLElement && document.activeElement === document.body)
        opener.focus({ preventScroll: true });
    };
  }, []);

  return (
    <section ref={panel} className={wide ? "panel wide" : "panel"} aria-label={`${eyebrow}: ${title}`} tabIndex={-1}>
      <header>
        <div className="grow">
          <div className="eyebrow">{eyebrow}</div>
          <h2>{title}</h2>
        </div>
        <Link className="button quiet icon" to={CLOSE_PANEL} aria-label="Close panel">
          <X size={15} aria-hidden />
        </Link>
      </header>
      {children}
    </section>
  );
}
