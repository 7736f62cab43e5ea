import { useQuery } from "@tanstack/react-query";
import { createElement, type ComponentType, type ReactNode } from "react";
import { Answered } from "./answered.tsx";

export type OnDemand<Props> = ComponentType<Props> & { readonly preload: () => void };

/** A component whose code is fetched when it is first wanted. Suspense would hold it back for 300 ms. */
export function onDemand<Props extends object>(
  name: string,
  load: () => Promise<ComponentType<Props>>,
  quiet = false,
): OnDemand<Props> {
  let loaded: { view: ComponentType<Props> } | undefined;
  const fetchCode = async (): Promise<NonNullable<typeof loaded>> => (loaded = { view: await load() });
  function Loader(props: Props): ReactNode {
    const query = useQuery({ queryKey: ["code", name], queryFn: fetchCode, initialData: loaded, gcTime: Infinity });
    if (quiet && query.isPending) return null;
    return <Answered query={query}>{({ view }) => createElement(view, props)}</Answered>;
  }
  // A failure shows when the component is wanted.
  return Object.assign(Loader, { preload: () => void fetchCode().catch(() => undefined) });
}
