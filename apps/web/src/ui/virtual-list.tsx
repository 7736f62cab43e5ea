import { useVirtualizer } from "@tanstack/react-virtual";
import {
  memo,
  useDeferredValue,
  useEffect,
  useRef,
  type KeyboardEvent,
  type KeyboardEventHandler,
  type ReactNode,
} from "react";

interface Props<Item> {
  readonly label: string;
  readonly items: readonly Item[];
  /** Of all pages. While there are more than `loaded`, nearing the end calls `onMore`. */
  readonly total?: number;
  readonly loaded?: number;
  readonly onMore?: () => void;
  /** A first guess: rows are measured once they are drawn. */
  readonly rowHeight: number;
  /** With `grid` or `table`, `header` and each item must draw their own rows. */
  readonly role?: "list" | "grid" | "table";
  readonly header?: ReactNode;
  readonly className?: string;
  /** The list scrolls to its top when this changes. */
  readonly resetKey?: string;
  readonly onKeyDown?: KeyboardEventHandler<HTMLDivElement>;
  readonly children: (item: Item, index: number, items: readonly Item[]) => ReactNode;
}

interface RowProps {
  readonly draw: Props<unknown>["children"];
  readonly items: readonly unknown[];
  readonly index: number;
}

/** Measuring and scrolling draw the list again, but not the rows that it has already. */
const Row = memo(function Row({ draw, items, index }: RowProps): ReactNode {
  return draw(items[index], index, items);
});

/** Draws only the rows that are in view. */
export function VirtualList<Item>(props: Props<Item>): ReactNode {
  const { label, items, total = 0, loaded = items.length, onMore, rowHeight } = props;
  const { role = "list", header, className = "", resetKey, onKeyDown, children } = props;
  const scroller = useRef<HTMLDivElement>(null);
  // oxlint-disable-next-line react/incompatible-library -- the React compiler is not used
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 4,
  });
  // The first rows are drawn in slices, which leave the page free to respond.
  const rows = useDeferredValue(true, false) ? virtualizer.getVirtualItems() : [];
  const wantsMore = total > loaded && (rows.at(-1)?.index ?? 0) >= items.length - 20;
  useEffect(() => {
    if (wantsMore) onMore?.();
  });
  useEffect(() => {
    scroller.current?.scrollTo({ top: 0 });
  }, [resetKey]);

  return (
    <div ref={scroller} className={`scroll ${className}`} role={role} aria-label={label} onKeyDown={onKeyDown}>
      {header}
      <div
        role={role === "list" ? "presentation" : "rowgroup"}
        style={{ height: virtualizer.getTotalSize(), paddingTop: rows[0]?.start }}
      >
        {rows.map(({ index }) => (
          <div
            key={index}
            ref={virtualizer.measureElement}
            data-index={index}
            role={role === "list" ? "listitem" : "presentation"}
            style={{ display: "flow-root" }}
          >
            <Row draw={children as RowProps["draw"]} items={items} index={index} />
          </div>
        ))}
      </div>
    </div>
  );
}

/** For a list with one link a row: the arrows move within it, and Tab leaves it however long it is. */
export function asOneTabStop(event: KeyboardEvent<HTMLElement>): void {
  const links = [...event.currentTarget.querySelectorAll("a")];
  if (event.key === "Tab") return links.at(event.shiftKey ? 0 : -1)?.focus({ preventScroll: true });
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  links[links.findIndex((link) => link === event.target) + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
}

/** The heading that belongs above an item, if it starts a section. */
export function sectionStart<Item>(
  items: readonly Item[],
  index: number,
  sectionOf: (item: Item) => string,
): string | undefined {
  const [previous, item] = [items[index - 1], items[index]];
  const section = item === undefined ? undefined : sectionOf(item);
  return previous !== undefined && sectionOf(previous) === section ? undefined : section;
}
