import { FileSearch, Search, Share2, SunMoon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { onDemand } from "../components/on-demand.tsx";
import { useServer } from "../data/http.ts";
import { signedOut } from "../data/sign-in-state.ts";
import { useSource } from "../data/source.ts";
import { SearchDialog } from "../features/search/search-dialog.tsx";
import { useParam } from "../routing/address.ts";
import { toPanel } from "../routing/destinations.ts";
import { useStore } from "../routing/store.ts";
import { IconButton } from "../ui/controls.tsx";
import { Link } from "../ui/link.tsx";
import { useWindowEvent } from "../ui/use-window-event.ts";
import icon from "./icon.svg?inline";
import { SourceMenu } from "./source-menu.tsx";
import { toggleTheme } from "./theme.ts";

const ShareDialog = onDemand(
  "share",
  async () => (await import("../features/share/share-dialog.tsx")).ShareDialog,
  true,
);

/** A page without a source, and so without navigation. */
export function BarePage({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="shell alone">
      <header className="top-bar">
        <Brand />
      </header>
      <main>{children}</main>
    </div>
  );
}

function Brand(): ReactNode {
  return (
    <span className="brand">
      <img src={icon} alt="" width={24} height={24} />
      <span>Rolegraph</span>
    </span>
  );
}

function Liveness(): ReactNode {
  const [{ origin, status }, at] = [useSource(), useParam("at")];
  if (useStore(signedOut))
    return (
      <span className="badge dot warning" role="status">
        Signed out
      </span>
    );
  if (origin.kind === "manifests" || origin.kind === "link")
    return <span className="badge wide-only">Analysed in this browser</span>;
  if (origin.kind !== "server" || origin.context.kind !== "cluster" || at !== undefined) return null;
  const [tone, text] = !status
    ? ["", "Not connected"]
    : status.stale
      ? ["warning", "Stale"]
      : ["good", status.polled ? "Polling" : "Live"];
  return (
    <span
      className={`badge dot ${tone}`}
      role="status"
      title={status?.polled ? "Watching is forbidden, so changes arrive within 30 seconds." : undefined}
    >
      {text}
    </span>
  );
}

function InputsButton(): ReactNode {
  const { origin } = useSource();
  return (
    origin.kind === "server" &&
    origin.context.kind === "files" && (
      <Link className="button quiet" to={toPanel("inputs")} aria-label="Inputs">
        <FileSearch size={14} aria-hidden /> <span className="wide-only">Inputs</span>
      </Link>
    )
  );
}

export function TopBar(): ReactNode {
  const [dialog, setDialog] = useState<"search" | "share">();
  const user = useServer().data?.viewer?.user;
  const close = (): void => setDialog(undefined);
  useWindowEvent("keydown", (event) => {
    if (event.key !== "k" || !(event.metaKey || event.ctrlKey)) return;
    event.preventDefault();
    setDialog("search");
  });

  return (
    <header className="top-bar">
      <button className="button skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip to content
      </button>
      <Brand />
      <SourceMenu />
      <Liveness />
      <InputsButton />
      <span className="grow" />
      <button className="button search" aria-label="Search" onClick={() => setDialog("search")}>
        <Search size={14} aria-hidden />
        <span className="grow clip wide-only">Search roles, subjects, workloads</span>
        <kbd className="wide-only">{/Mac|iP/.test(navigator.userAgent) ? "⌘K" : "Ctrl K"}</kbd>
      </button>
      {user !== undefined && (
        <span className="badge wide-only clip" title="Answers hold what this user may read.">
          {user}
        </span>
      )}
      <IconButton icon={SunMoon} label="Switch between light and dark" onClick={toggleTheme} />
      <button className="button primary" onClick={() => setDialog("share")}>
        <Share2 size={14} aria-hidden /> Share
      </button>
      {dialog === "search" && <SearchDialog onClose={close} />}
      {dialog === "share" && <ShareDialog onClose={close} />}
    </header>
  );
}
