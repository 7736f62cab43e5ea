/** The address of this tab, and the ways to change it. */
import {
  formatAddress,
  paramsOf,
  parseAddress,
  SOURCE_PARAMS,
  type Address,
  type ParamName,
  type ScreenName,
  type ViewParams,
} from "@rolegraph/links";
import { useSyncExternalStore } from "react";
import { Store } from "./store.ts";

/** Undefined and false remove a parameter. */
export type ParamChanges<Screen extends ScreenName = ScreenName> = Partial<ViewParams<Screen>>;

/** With a screen, the view starts afresh and only the source is kept. Without one, the view is changed in place. */
export type Destination =
  | { readonly screen?: undefined; readonly params?: ParamChanges }
  | { [Screen in ScreenName]: { readonly screen: Screen; readonly params?: ParamChanges<Screen> } }[ScreenName];

export function resolve(from: Address, { screen, params: changes = {} }: Destination): Address {
  const params = new URLSearchParams(
    [...from.params].filter(([key]) => (screen === undefined ? key !== "link" : SOURCE_PARAMS.includes(key))),
  );
  for (const [key, value] of Object.entries(changes)) {
    params.delete(key);
    for (const each of [value ?? []].flat()) if (each !== false) params.append(key, each === true ? "1" : each);
  }
  return { screen: screen ?? from.screen, params };
}

const address = new Store(parseAddress(window.location.hash));
const refresh = (): void => address.set(parseAddress(window.location.hash));
window.addEventListener("hashchange", refresh);

export const currentAddress = address.get;

/** `replace` is for changes that Back should skip, such as each letter of a filter. */
export function navigate(target: Destination, mode: "push" | "replace" = "push"): void {
  const hash = formatAddress(resolve(currentAddress(), target));
  if (hash === window.location.hash) return;
  window.history[mode === "push" ? "pushState" : "replaceState"](null, "", hash);
  refresh();
}

export function useAddress(): Address {
  return useSyncExternalStore(address.subscribe, currentAddress);
}

export function useParams(): ViewParams {
  return paramsOf(useAddress());
}

/** Draws the component again only when this one parameter changes. */
export function useParam<Name extends ParamName>(name: Name): ViewParams[Name] {
  return useSyncExternalStore(address.subscribe, () => paramsOf(currentAddress())[name]);
}
