/** The address of this tab, and the ways to change it. */
import { formatAddress, parseAddress, type Address } from "@rolegraph/questions";
import { useSyncExternalStore } from "react";

export type ParamChanges = Readonly<Record<string, string | readonly string[] | undefined>>;

/** With a screen, the view starts afresh and only the source is kept. Without one, the view is changed in place. */
export interface Destination {
  readonly screen?: string;
  readonly params?: ParamChanges;
}

export const SOURCE_PARAMS = ["context", "cluster", "source", "stored", "after", "change", "versus", "data"];

export function resolve(from: Address, { screen, params: changes = {} }: Destination): Address {
  const params = new URLSearchParams(
    [...from.params].filter(([key]) => screen === undefined || SOURCE_PARAMS.includes(key)),
  );
  for (const [key, value] of Object.entries(changes)) {
    params.delete(key);
    for (const each of [value ?? []].flat()) params.append(key, each);
  }
  return { screen: screen ?? from.screen, params };
}

const listeners = new Set<() => void>();
let current: Address | undefined;

function refresh(): void {
  current = undefined;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  if (listeners.size === 0) window.addEventListener("hashchange", refresh);
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function currentAddress(): Address {
  return (current ??= parseAddress(window.location.hash));
}

/** `replace` is for changes that Back should skip, such as each letter of a filter. */
export function navigate(target: Destination, mode: "push" | "replace" = "push"): void {
  const hash = formatAddress(resolve(currentAddress(), target));
  if (hash === window.location.hash) return;
  window.history[mode === "push" ? "pushState" : "replaceState"](null, "", hash);
  refresh();
}

export function useAddress(): Address {
  return useSyncExternalStore(subscribe, currentAddress);
}

export function useParam(name: string): string | undefined {
  return useSyncExternalStore(subscribe, () => currentAddress().params.get(name) ?? undefined);
}
