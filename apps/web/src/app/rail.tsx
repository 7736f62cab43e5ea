import { type Address, PANEL_PARAMS, paramsOf, type ScreenName, SOURCE_PARAMS } from "@rolegraph/links";
import { groupBy } from "@rolegraph/rbac";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useSource } from "../data/source.ts";
import { useAnswer } from "../data/use-answer.ts";
import { useViewer } from "../data/use-viewer.ts";
import { type Destination, useAddress } from "../routing/address.ts";
import { toSource } from "../routing/destinations.ts";
import { Link } from "../ui/link.tsx";
import { type Screen, screenCalled, SCREENS } from "./screens.ts";

/** So long after the source is read, the first screen has all that it needs. */
const PRELOAD_AFTER_MS = 2000;

export function NavigationRail(): ReactNode {
  const address = useAddress();
  const [source, viewer] = [useSource(), useViewer()];
  const { key } = source;
  const current = screenCalled(address.screen)?.name;
  // Coming back to a screen shows what was last open there.
  const [last, setLast] = useState<ReadonlyMap<string, Address>>(new Map());
  if (last.get(`${key}/${current ?? ""}`) !== address) setLast(new Map(last).set(`${key}/${current ?? ""}`, address));

  const rail = useRef<HTMLElement>(null);
  useEffect(() => {
    // scrollIntoView would also move the place from which Tab starts.
    const link = rail.current?.querySelector<HTMLElement>("[aria-current]");
    rail.current?.scrollTo({ left: (link?.offsetLeft ?? 0) - rail.current.clientWidth / 2 });
  }, [current]);

  const isRead = useAnswer("summary", {}).data !== undefined;
  useEffect(() => {
    if (!isRead) return;
    const timer = window.setTimeout(() => SCREENS.forEach(({ view }) => view.preload?.()), PRELOAD_AFTER_MS);
    return () => window.clearTimeout(timer);
  }, [isRead]);

  const targetOf = (screen: ScreenName): Destination => {
    if (screen === "manifests") {
      const view = [...last].findLast(([name]) => name.endsWith("/manifests"))?.[1];
      const { file, role, namespace } = view ? paramsOf(view) : {};
      return toSource(screen, { source: "manifests", file, role, namespace });
    }
    if (screen === "me") return { screen };
    const view = last.get(`${key}/${screen}`)?.params ?? new URLSearchParams();
    const kept = [...view.keys()].filter((name) => !SOURCE_PARAMS.includes(name) && !PANEL_PARAMS.includes(name));
    return { screen, params: Object.fromEntries(kept.map((name) => [name, view.getAll(name)])) };
  };
  const family = screenCalled(address.screen)?.under ?? current;
  const isListed = ({ name, needsViewer, isOffered, under }: Screen): boolean =>
    name === current ||
    ((!needsViewer || viewer !== undefined) && (isOffered?.(source) ?? true) && (under ?? family) === family);
  return (
    <nav ref={rail} className="rail" aria-label="Screens">
      {[...groupBy(SCREENS.filter(isListed), ({ purpose }) => purpose)].map(([purpose, screens]) => (
        <div key={purpose ?? ""} role={purpose && "group"} aria-label={purpose}>
          {purpose && (
            <span className="eyebrow" aria-hidden>
              {purpose}
            </span>
          )}
          {screens.map(({ name, title, icon: Icon, view, under }) => (
            <Link
              key={name}
              className={under && "under"}
              to={targetOf(name)}
              current={name === current}
              onPointerEnter={view.preload}
            >
              <Icon size={15} strokeWidth={1.9} aria-hidden />
              {title}
            </Link>
          ))}
        </div>
      ))}
    </nav>
  );
}
