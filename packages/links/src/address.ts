/** The whole address lives in the fragment, `#/SCREEN?PARAMS`, so no name in it ever reaches a server. */

export interface Address {
  readonly screen: string;
  readonly params: URLSearchParams;
}

/** Parameters that carry packed data. They are long, so they go after the readable part. */
export const PAYLOADS: readonly string[] = ["change", "versus", "policy", "baseline", "members", "data"];

/** The value of `members` in a link whose sender had a member list, and kept it. */
export const MEMBERS_WITHHELD = "withheld";

/** The checksum and the source go first, so that no cut leaves a view that would open on the reader's own source. */
const LEADING = ["link", "source", "context", "cluster", "stored"];

/** Chat programs and some proxies cut longer links. */
export const SHORT_LINK_CHARS = 2000;

export function parseAddress(hash: string): Address {
  const [, screen = "", query = ""] = /^#?\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  // Mail programs escape a link's ampersands as HTML. A value's own are percent-encoded, so none is mistaken.
  return { screen, params: new URLSearchParams(query.replace(/&(?:amp(?:;|%3B))+/gi, "&")) };
}

export function formatAddress({ screen, params }: Address): string {
  const rank = (key: string): number =>
    LEADING.includes(key) ? LEADING.indexOf(key) - LEADING.length : PAYLOADS.indexOf(key) + 1;
  const pairs = [...params].sort(([a], [b]) => rank(a) - rank(b));
  // What encodeURIComponent leaves alone would end a Markdown link, or a word in a shell.
  const encode = (text: string): string =>
    encodeURIComponent(text)
      .replace(/%3A/g, ":")
      .replace(/%2F/g, "/")
      .replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
  const query = pairs.map(([key, value]) => `${encode(key)}=${encode(value)}`).join("&");
  return `#/${screen.replace(/[^\w-]/g, "")}${query && `?${query}`}`;
}

/** The view on `source`, in the place of any source that it names. */
export function withLinkSource(view: Address, source: Readonly<Record<string, string>>): Address {
  const params = new URLSearchParams(view.params);
  for (const key of ["source", "context", "cluster", "stored", "data"]) params.delete(key);
  for (const [key, value] of Object.entries(source)) params.set(key, value);
  return { ...view, params };
}

/** The explorer in one file, which opens `view` on `data`. `template` is the build's standalone.html, or such a file. */
export function standalonePage(template: string, view: Address, data: string): string {
  const params = new URLSearchParams(
    [...view.params].filter(([key]) => !["link", "context", "cluster", "data"].includes(key)),
  );
  params.set("source", "link");
  params.set("stored", "file");
  // Neither text can hold a quote or a bracket: the one is percent-encoded and the other base64url.
  const meta = `<meta name="rolegraph" content="${data}" data-view="${formatAddress({ ...view, params }).replaceAll("&", "&amp;")}">`;
  return template.replace(/<meta name="rolegraph"[^>]*>/, () => meta);
}

/** Whether a link leads to the machine of whoever opens it. */
export function isLocalLink(url: string): boolean {
  return /^https?:\/\/(localhost|127(\.\d+){3}|\[::1\])(:\d+)?\//.test(url);
}
